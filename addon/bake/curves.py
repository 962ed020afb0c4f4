"""Makes and copies F-curves."""

import numpy as np
from bpy.types import FCurve, bpy_struct

from ..bridge.digests import KEY_FIELDS, bulk, editable_fields
from ..compat import Channels

_LINEAR = 1  # the number of that interpolation
_COPIED = (
    *KEY_FIELDS,
    *((name, 1, np.int32) for name in ("handle_left_type", "handle_right_type", "type")),
)


def fill(curve: FCurve, frames: np.ndarray, values: np.ndarray) -> None:
    """Give an empty curve linear keys."""
    points, keys = np.empty((len(frames), 2), np.float32), curve.keyframe_points
    points[:, 0], points[:, 1] = frames, values
    keys.add(len(frames))
    keys.foreach_set("interpolation", np.full(len(frames), _LINEAR, np.int32))
    keys.foreach_set("co", points.ravel())
    curve.update()


def _copy_fields(source: bpy_struct, target: bpy_struct) -> None:
    for field in editable_fields(type(source)):
        if field not in ("group", "data_path", "array_index"):
            setattr(target, field, getattr(source, field))


def copy_curve(source: FCurve, channels: Channels, path: str = "") -> None:
    curve = channels.new(
        path or source.data_path, source.array_index, source.group.name if source.group else ""
    )
    _copy_fields(source, curve)
    if source.group and curve.group and source.group.mute:
        curve.group.mute = True
    if source.sampled_points:
        fill(curve, *bulk(source.sampled_points, "co", 2).T)
    elif source.keyframe_points:
        curve.keyframe_points.add(len(source.keyframe_points))
        for field in _COPIED:
            curve.keyframe_points.foreach_set(
                field[0], bulk(source.keyframe_points, *field).ravel()
            )
    for modifier in source.modifiers:
        twin = curve.modifiers.new(modifier.type)
        for _ in range(2):  # a frame range clamps its start to its end, and its end to its start
            _copy_fields(modifier, twin)
        for point in getattr(modifier, "control_points", ()):
            _copy_fields(point, twin.control_points.add(point.frame))  # pyright: ignore[reportAttributeAccessIssue]
