"""Keyed settings in double precision, for those whose acceleration sets a force.

Blender evaluates F-curves in single precision. Differentiated twice within a frame, that rounding
is as large as the motion, and a servo or a winch would report it as its load.
"""

from __future__ import annotations

import numpy as np
from bpy.types import FCurve, FModifierCycles, PropertyGroup

from ..compat import curves_of
from ..engine import pc
from .dependencies import Node, Part
from .digests import bulk
from .fitting import FRACTIONS
from .sampling import key_of
from .values import Array, Values

_ROUNDING = 2e-5  # of the values' size: a greater difference from the samples has another cause
_HALVINGS = 52


def _bezier(points: Array, u: Array) -> Array:
    v = 1 - u
    return v**3 * points[0] + 3 * u * v * (v * points[1] + u * points[2]) + u**3 * points[3]


def _evaluate(curve: FCurve, frames: Array) -> Array:
    """Of Bézier and linear keys, which may be cyclic or go on straight."""
    keys, left, right = (
        bulk(curve.keyframe_points, name, 2).astype(float)
        for name in ("co", "handle_left", "handle_right")
    )
    is_straight = np.array([key.interpolation == "LINEAR" for key in curve.keyframe_points])[:-1]
    thirds = np.diff(keys, axis=0)[is_straight] / 3
    right[:-1][is_straight] = keys[:-1][is_straight] + thirds
    left[1:][is_straight] = keys[1:][is_straight] - thirds
    (period, rise), lift = keys[-1] - keys[0], 0.0
    if cycles := [one for one in curve.modifiers if isinstance(one, FModifierCycles)]:
        rounds = np.floor((frames - keys[0, 0]) / period)
        frames = frames - rounds * period
        lift = rounds * rise * (cycles[0].mode_after == "REPEAT_OFFSET")
    n = (np.searchsorted(keys[:, 0], frames) - 1).clip(0, len(keys) - 2)
    times, heights = np.moveaxis(np.array([keys[n], right[n], left[n + 1], keys[n + 1]]), -1, 0)
    u = np.zeros_like(frames)
    for step in 0.5 ** np.arange(1, _HALVINGS + 1):
        u += step * (_bezier(times, u + step) <= frames)
    found = _bezier(heights, u) + lift
    if curve.extrapolation == "LINEAR":
        for side, key, handle in (
            (np.minimum, keys[0], right[0]),
            (np.maximum, keys[-1], left[-1]),
        ):
            run, climb = handle - key
            found += side(frames - key[0], 0.0) * climb / (run or np.inf)
    return found


def read_exactly(
    values: Values, group: PropertyGroup, name: str, factor: float = 1.0
) -> float | pc.Track:
    """As `Values.varying`. Where anything but its own keys moves a setting, the samples stand."""
    owner, path = group.id_data, group.path_from_id(name)
    curves = curves_of(owner.animation_data) if owner.animation_data else ()
    curve = next((c for c in curves if c.data_path == path and len(c.keyframe_points) > 1), None)
    if curve is None or not values.is_animated(group, name):
        return values.varying(group, name, factor)
    frames, rows = values.samples.pieces(key_of(Node(owner, Part.PROPERTY, path)))
    with np.errstate(all="ignore"):
        exact = _evaluate(curve, frames[:-1, None] + FRACTIONS * np.diff(frames)[:, None])[
            ..., None
        ]
        size = np.abs(bulk(curve.keyframe_points, "co", 2)[:, 1]).max() + np.abs(rows)
        agrees = (np.abs(exact - rows) <= _ROUNDING * size).all(axis=1, keepdims=True)
    exact = np.where(rows == 0, 0.0, exact)  # a length must not come out just below 0
    return pc.Track(
        *values.timeline.pieces(frames, np.where(agrees, exact, rows) * factor), "pieces"
    )
