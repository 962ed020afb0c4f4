"""Numbers about a link, a joint or a body that are worked out on request."""

from contextlib import suppress
from weakref import WeakKeyDictionary

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Vector

from ..bridge.displacement import own_basis, parent_frame
from ..bridge.evaluation import is_stepping, on_main_thread
from ..bridge.masses import estimated_mass
from ..bridge.plan import Plan
from ..bridge.solids import measure
from ..bridge.timeline import metres_per_unit
from ..engine import embedding, pc
from ..problems import Refusal
from ..properties.access import is_joint, role_of
from ..properties.link import AXES
from ..properties.loads import LOADS
from . import loads
from .gauges import zero
from .session import Session, read_by_drivers, session_of, sessions


def sessions_for(obj: Object) -> list[Session]:
    """All of them, beginning with that of the scene in which the object is most likely meant."""
    if obj.is_evaluated:  # for a driver, on any thread, where there is no context
        first = Session.last_to_pose
    else:
        first = sessions.get(bpy.context.scene.session_uid) if bpy.context.scene else None
    return sorted(sessions.values(), key=lambda session: session is not first)


def _readout(obj: Object, name: str) -> float | list[float] | None:
    if obj.is_evaluated:
        read_by_drivers.add(obj.original.session_uid)
    found = (session.readout(obj.original, name) for session in sessions_for(obj))
    return next((value for value in found if value is not None), None)


def has_reading(obj: Object, name: str = "length") -> bool:
    return _readout(obj, name) is not None


def _baked_load(obj: Object, name: str) -> float | list[float] | None:
    """A scene that is all baked is not simulated as it plays, but a script can wait for that."""
    scene = bpy.context.scene
    session = sessions.get(scene.session_uid) if scene and _is_for_a_script(obj) else None
    if session is None or session.plan is None or not scene.springworks.enabled:
        return None
    with suppress(Refusal):  # the Problems panel has it
        session.frame(scene, frame := scene.frame_current_final)
        assert session.cache is not None
        return loads.read(session.plan, session.cache, frame, obj, name)


def reading(obj: Object, name: str) -> float | list[float]:
    value = _readout(obj, name)
    if value is None and name in LOADS:
        value = _baked_load(obj, name)
    return value or zero(name)


def inertia_of(obj: Object, axis: Vector | None = None) -> float:
    """A body's mass or, given a world axis, its moment of inertia about that at the start."""
    body, mass = obj.springworks.body, estimated_mass(bpy.context.scene, obj)
    if axis is None:
        return mass
    world = np.array(parent_frame(obj) @ own_basis(obj))[:3, :3]
    sizes = np.linalg.norm(world, axis=0)
    own_axis = np.array(axis) @ world / np.maximum(sizes * np.linalg.norm(axis), 1e-30)
    if body.use_inertia:
        return float(own_axis**2 @ body.inertia)
    solid = measure(obj.data if obj.type == "MESH" else None)
    tensor = solid.inertia(mass, np.diag(sizes * metres_per_unit(bpy.context.scene)))
    return float(own_axis @ tensor @ own_axis)


def end_inertias(obj: Object) -> list[float]:
    """The mass of each end that moves, or for a torsion link its moment of inertia."""
    link, found = obj.springworks.link, []
    axis = Vector(AXES.get(link.axis) or link.custom_axis) if link.kind == "TORSION" else None
    for end in (link.object_a, link.object_b):
        while end is not None and role_of(end) != "DYNAMIC":
            end = end.parent
        found += [inertia_of(end, axis)] if end else []
    return [value for value in found if 0 < value < np.inf] or [1.0]


def reduced_inertia(obj: Object) -> float:
    """The reduced mass or moment of a link's ends, as if they were free and held at the centre."""
    return 1 / sum(1 / value for value in end_inertias(obj))


def _is_plain(obj: Object, scene: Scene) -> bool:
    """Whether nothing but its ends' own masses resists a link."""
    link = obj.springworks.link
    ends = [end for end in (link.object_a, link.object_b) if end is not None]
    bodies = [end.springworks.body for end in ends if role_of(end) == "DYNAMIC"]
    if link.kind == "TORSION" or link.use_point_a or link.use_point_b or link.bone_a or link.bone_b:
        return False
    if any(end.parent for end in ends) or any(any(body.lock_location) for body in bodies):
        return False
    return not any(map(is_joint, scene.objects))


def _is_for_a_script(obj: Object) -> bool:
    """A script's edits may be unread. A panel's never are, and reading must not run as it draws."""
    if obj.is_evaluated or not on_main_thread() or is_stepping():
        return False
    return bpy.context.area is None or bpy.context.area.type in ("TEXT_EDITOR", "CONSOLE")


_moved: WeakKeyDictionary[Plan, dict[Object, float]] = WeakKeyDictionary()


def moved_inertia(obj: Object) -> float:
    """The mass or moment that a link moves through joints and levers, which sets its frequency."""
    scene = bpy.context.scene
    if scene is None or _is_plain(obj, scene):
        return reduced_inertia(obj)
    if _is_for_a_script(obj):
        session_of(scene).refresh(scene)
    obj = obj.original
    plan = next((s.plan for s in sessions_for(obj) if s.plan and obj in s.plan.links), None)
    if plan is None:
        return reduced_inertia(obj)
    known = _moved.setdefault(plan, {})
    if obj not in known:
        try:
            with np.errstate(all="ignore"):
                known[obj] = embedding.Equations(plan.scene).moved_mass(plan.links[obj])
        except pc.SceneError:  # the Problems panel has it
            known[obj] = np.nan
    return known[obj] if 0 < known[obj] < np.inf else reduced_inertia(obj)
