"""Numbers about a link that are worked out on request."""

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from ..bridge.displacement import own_basis, parent_frame
from ..bridge.solids import measure
from ..bridge.timeline import metres_per_unit
from ..properties.access import role_of
from ..properties.link import AXES
from .session import Session, read_by_drivers, sessions


def sessions_for(obj: Object) -> list[Session]:
    """All of them, beginning with that of the scene in which the object is most likely meant."""
    if obj.is_evaluated:  # for a driver, on any thread, where there is no context
        first = Session.last_to_pose
    else:
        first = sessions.get(bpy.context.scene.session_uid) if bpy.context.scene else None
    return sorted(sessions.values(), key=lambda session: session is not first)


def _readout(obj: Object, name: str) -> float | None:
    if obj.is_evaluated:
        read_by_drivers.add(obj.original.session_uid)
    found = (session.readout(obj.original, name) for session in sessions_for(obj))
    return next((value for value in found if value is not None), None)


def has_reading(obj: Object) -> bool:
    return _readout(obj, "length") is not None


def reading(obj: Object, name: str) -> float:
    return _readout(obj, name) or 0.0


def inertia_of(obj: Object, axis: Vector | None = None) -> float:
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


def end_inertias(obj: Object) -> list[float]:
    """The mass of each end that moves, or for a torsion link its moment of inertia."""
    link, found = obj.springworks.link, []
    axis = AXES.get(link.axis, link.custom_axis) if link.kind == "TORSION" else None
    for end in (link.object_a, link.object_b):
        while end is not None and role_of(end) != "DYNAMIC":
            end = end.parent
        found += [inertia_of(end, axis)] if end else []
    return [value for value in found if 0 < value < np.inf] or [1.0]


def moved_inertia(obj: Object) -> float:
    """The reduced mass or moment, which sets a link's natural frequency."""
    return 1 / sum(1 / value for value in end_inertias(obj))
