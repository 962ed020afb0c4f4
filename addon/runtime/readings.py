"""Numbers about a link that are worked out on request."""

from typing import Any

import bpy
import numpy as np

from ..bridge.displacement import own_basis, parent_frame
from ..bridge.solids import measure
from ..bridge.timeline import metres_per_unit
from ..properties.access import role_of
from ..properties.link import AXES
from .session import sessions


def _session_showing(obj: Any) -> Any:
    scene = bpy.context.scene
    current = sessions.get(scene.session_uid) if scene else None
    for session in filter(None, (current, *sessions.values())):
        if session.shown and obj.session_uid in session.link_numbers:
            return session
    return None


def has_reading(obj: Any) -> bool:
    return _session_showing(obj) is not None


def reading(obj: Any, name: str) -> float:
    """A link's length, in Blender units or radians, or its tension, at the frame last shown."""
    session = _session_showing(obj.original)
    if session is None:
        return 0.0
    length, tension = session.shown.readings[
        session.link_numbers[obj.original.session_uid]
    ].tolist()
    unit = 1.0 if obj.springworks.link.kind == "TORSION" else session.plan.timeline.metres_per_unit
    return tension if name == "tension" else length / unit


def inertia_of(obj: Any, axis: Any = None) -> float:
    """A body's mass or, given a world axis, its moment of inertia about that at the start."""
    body = obj.springworks.body
    if axis is None:
        return body.mass
    world = np.array(parent_frame(obj) @ own_basis(obj))[:3, :3]
    sizes = np.linalg.norm(world, axis=0)
    own_axis = np.array(axis) @ world / np.maximum(sizes * np.linalg.norm(axis), 1e-30)
    if body.use_inertia:
        return float(own_axis**2 @ body.inertia)
    solid = measure(obj.data if obj.type == "MESH" else None)
    tensor = solid.inertia(body.mass, np.diag(sizes * metres_per_unit(bpy.context.scene)))
    return float(own_axis @ tensor @ own_axis)


def end_inertias(obj: Any) -> list[float]:
    """The mass of each end that moves, or for a torsion link its moment of inertia."""
    link, found = obj.springworks.link, []
    axis = AXES.get(link.axis, link.custom_axis) if link.kind == "TORSION" else None
    for end in (link.object_a, link.object_b):
        while end is not None and role_of(end) != "DYNAMIC":
            end = end.parent
        found += [inertia_of(end, axis)] if end else []
    return [value for value in found if 0 < value < np.inf] or [1.0]


def moved_inertia(obj: Any) -> float:
    """The reduced mass or moment, which sets a link's natural frequency."""
    return 1 / sum(1 / value for value in end_inertias(obj))
