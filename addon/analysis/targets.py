"""Where a target's keys put it."""

import math
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ..bridge import evaluation
from ..bridge.animation import drivers_of, strips_of
from ..bridge.dependencies import Node, Part, posing_constraints
from ..bridge.sampling import open_stage, route_of
from ..bridge.timeline import end_of, start_of
from ..compat import curves_of
from ..problems import Refusal

MOST_KEYS = 2000  # of more, an even choice is compared


class Measurement(NamedTuple):
    frames: np.ndarray
    axes: list[int]  # of the world, along which it says anything
    positions: np.ndarray  # (frames, axes), in Blender units
    keys: int


def measurement_of(scene: Scene, target: Object) -> Measurement:
    """At its keys. A target that a parent, a constraint or a driver moves may have none."""
    data, start = target.animation_data, start_of(scene)
    curves = [c for c in curves_of(data) if c.data_path == "location"] if data else []
    curves = sorted((c for c in curves if not c.mute), key=lambda curve: curve.array_index)
    is_moved = bool(target.parent or posing_constraints(target) or drivers_of(target))
    is_moved |= bool(data and strips_of(data))
    keyed = {
        key.co.x for curve in curves for key in (*curve.keyframe_points, *curve.sampled_points)
    }
    if is_moved and not keyed:
        keyed = set(range(math.ceil(start), end_of(scene) + 1))
    frames = np.array(sorted(frame for frame in keyed if frame >= start - 1e-4), dtype=float)
    keys = len(frames)
    if keys < 3:
        raise Refusal(
            f'Target "{target.name}" has {keys} location keys from the start frame on, and a fit '
            "needs at least 3. Key it, or use Import Motion."
        )
    frames = frames[np.linspace(0, keys - 1, min(keys, MOST_KEYS)).round().astype(int)]
    if not is_moved:
        axes = [curve.array_index for curve in curves]
        positions = [[curve.evaluate(frame) for curve in curves] for frame in frames.tolist()]
        return Measurement(frames, axes, positions + np.array(target.delta_location)[axes], keys)
    node = Node(target, Part.TRANSFORM)
    with open_stage(scene, [node], route_of(scene, node)) as go:
        rows = [evaluation.read(node, go(frame)) for frame in frames.tolist()]
    return Measurement(frames, [0, 1, 2], np.reshape(rows, (-1, 3, 4))[:, :, 3], keys)
