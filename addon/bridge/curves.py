"""Copying an F-curve with all that shapes it."""

from bpy.types import ID, FCurve, bpy_struct

from .. import compat
from .digests import editable_fields


def _copy_fields(source: bpy_struct, target: bpy_struct) -> None:
    for field in editable_fields(type(source)):
        if field not in ("group", "data_path"):
            setattr(target, field, getattr(source, field))


def copy_curve(owner: ID, source: FCurve, path: str) -> None:
    """Into the owner's action, as the curve of `path`."""
    group = source.group.name if source.group else ""
    curve = compat.new_curve(owner, path, source.array_index, group)
    _copy_fields(source, curve)
    curve.keyframe_points.add(len(source.keyframe_points))
    for old, new in zip(source.keyframe_points, curve.keyframe_points, strict=True):
        _copy_fields(old, new)
    for modifier in source.modifiers:
        _copy_fields(modifier, curve.modifiers.new(modifier.type))
