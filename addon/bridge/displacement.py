"""Lends an object's delta channels to the simulation, and gives them back as they were.

What the user had is kept on the object itself, so that it is right after undo, in a duplicate and
in an autosave.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Euler, Matrix, Quaternion, Vector

from ..properties.access import has_settings, is_baked, is_baked_body
from .animation import DELTA_PATHS, POSE_PATHS, rotation_path


def is_displaced(obj: Object) -> bool:
    return has_settings(obj) and obj.springworks.displacement.is_displaced


def as_quaternion(mode: str, value: Sequence[float]) -> Quaternion:
    if mode == "AXIS_ANGLE":
        return Quaternion(value[1:], value[0])
    return (
        Quaternion(value).normalized()
        if mode == "QUATERNION"
        else Euler(value, mode).to_quaternion()
    )  # pyright: ignore[reportArgumentType]


def from_quaternion(mode: str, turn: Quaternion) -> Any:
    if mode == "AXIS_ANGLE":
        return (turn.angle, *turn.axis)
    return turn if mode == "QUATERNION" else turn.to_euler(mode)  # pyright: ignore


def _put_aside(obj: Object) -> tuple[str, Any] | None:
    """The mode and value of the user's rotation, if its channel is in other use."""
    settings = obj.springworks
    if is_baked_body(obj):
        mode = settings.bake.rotation_mode
        return mode, getattr(settings.bake, rotation_path(mode))
    kept = settings.displacement
    if kept.is_displaced and kept.has_axis_angle:
        retyped = obj.rotation_axis_angle[:] != kept.shown_axis_angle[:]
        if obj.rotation_mode != "AXIS_ANGLE" or not retyped:
            return "AXIS_ANGLE", kept.rotation_axis_angle
    return None


def own_value(obj: Object, path: str) -> Any:
    """A transform channel as the user set it, whatever the simulation or a bake has put there."""
    if not has_settings(obj):
        return getattr(obj, path)
    settings = obj.springworks
    if path in DELTA_PATHS and settings.displacement.is_displaced:
        return getattr(settings.displacement, path)
    if path == rotation_path(obj.rotation_mode) and (aside := _put_aside(obj)):
        same = aside[0] == obj.rotation_mode
        return aside[1] if same else from_quaternion(obj.rotation_mode, as_quaternion(*aside))
    return getattr(settings.bake if path in POSE_PATHS and is_baked_body(obj) else obj, path)


def own_bone_value(bone: PoseBone, path: str) -> Any:
    """A channel of a pose bone as the user set it, whatever a bake has put there."""
    kept = bone.springworks.bake if is_baked(bone) else None
    is_kept = kept and (path in POSE_PATHS or path in kept.channels.split("\n"))
    return getattr(kept if is_kept else bone, path)


def own_deltas(body: Object) -> tuple[float, ...]:
    """The user's own shift, and then the turn as a quaternion."""
    mode, kept = body.rotation_mode, body.springworks.displacement
    deltas, turn = kept if kept.is_displaced else body, Quaternion()
    if mode != "AXIS_ANGLE":
        turn = as_quaternion(mode, getattr(deltas, f"delta_{rotation_path(mode)}")[:])
    return deltas.delta_location[:] + turn[:]


def own_basis(obj: Object) -> Matrix:
    """A body's is rounded alike whether or not it is displaced, or a pile would fall otherwise."""
    if not has_settings(obj):
        return obj.matrix_basis.copy()
    settings, mode = obj.springworks, obj.rotation_mode
    kept, is_body = settings.displacement, settings.body.role == "DYNAMIC"
    if not (is_body or kept.is_displaced):
        return obj.matrix_basis.copy()
    deltas, path = kept if kept.is_displaced else obj, rotation_path(mode)
    if kept.has_axis_angle or (is_body and settings.bake.is_baked):
        location, rotation = own_value(obj, "location"), own_value(obj, path)
    else:
        location, rotation = obj.location, getattr(obj, path)
    turn = as_quaternion(mode, rotation)
    if mode != "AXIS_ANGLE":
        turn = as_quaternion(mode, getattr(deltas, f"delta_{path}")[:]) @ turn
    place: Any = Vector(location[:]) + Vector(deltas.delta_location[:])
    return Matrix.LocRotScale(place, turn, obj.scale * obj.delta_scale)  # pyright: ignore


def as_array(matrix: Matrix) -> np.ndarray:
    """Several times as quick as leaving it to NumPy."""
    numbers = (*matrix[0][:], *matrix[1][:], *matrix[2][:], *matrix[3][:])
    return np.array(numbers).reshape(4, 4)


def as_arrays(matrices: Sequence[Matrix]) -> np.ndarray:
    rows = chain.from_iterable(matrices)
    numbers = np.fromiter(chain.from_iterable(map(Vector.to_tuple, rows)), np.float64)
    return numbers.reshape(-1, 4, 4)


def parent_frame(obj: Object, basis_of: Callable[[Object], Matrix] = own_basis) -> Matrix:
    """The matrix that an object's channels are relative to, for plain parenting."""
    parent = obj.parent
    if parent is None:
        return Matrix()
    return parent_frame(parent, basis_of) @ basis_of(parent) @ obj.matrix_parent_inverse


def displace(obj: Object) -> None:
    """Call before writing a pose."""
    kept = obj.springworks.displacement
    if kept.is_displaced and not kept.has_axis_angle and obj.rotation_mode != "AXIS_ANGLE":
        return
    restore(obj)
    for path in DELTA_PATHS:
        value = getattr(obj, path)[:]
        if getattr(kept, path)[:] != value:  # Blender copies all that is stored, at every frame
            setattr(kept, path, value)
    if kept.has_axis_angle != (obj.rotation_mode == "AXIS_ANGLE"):
        kept.has_axis_angle = not kept.has_axis_angle
    if kept.has_axis_angle:
        kept.rotation_axis_angle = kept.shown_axis_angle = obj.rotation_axis_angle
    kept.is_displaced = True


def restore(obj: Object) -> None:
    if not is_displaced(obj):
        return
    kept, path = obj.springworks.displacement, rotation_path(obj.rotation_mode)
    if kept.has_axis_angle:
        setattr(obj, path, tuple(own_value(obj, path)))
    for delta in DELTA_PATHS:
        setattr(obj, delta, getattr(kept, delta))
    kept.is_displaced = False


class Pause:
    """Puts objects at their start pose until `resume`."""

    def __init__(self, objects: Iterable[Object]) -> None:
        self._shown = []
        for obj in filter(is_displaced, objects):
            paths = (*DELTA_PATHS, "rotation_axis_angle")
            self._shown.append((obj, {path: getattr(obj, path)[:] for path in paths}))
            restore(obj)

    def resume(self) -> None:
        for obj, values in self._shown:
            displace(obj)
            for path, value in values.items():
                setattr(obj, path, value)
            obj.springworks.displacement.shown_axis_angle = obj.rotation_axis_angle
