"""What a joint carries at the frame last shown."""

from typing import Any

from bpy.types import Object

from .readings import sessions_for


def reaction(obj: Object, name: str) -> Any:
    """Its `"force"` or its `"torque"` on end B."""
    uid = obj.original.session_uid
    for session in sessions_for(obj):
        if session.shown and session.cache is not None and uid in session.cache.joint_numbers:
            both = session.shown.reactions[session.cache.joint_numbers[uid]].tolist()
            return both[:3] if name == "force" else both[3:]
    return (0.0, 0.0, 0.0)
