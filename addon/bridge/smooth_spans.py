"""Samples a costly input less often between its keys, where it is one smooth curve."""

import math
from bisect import bisect_right
from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from .animation import keyed_curves, strips_of
from .dependencies import Node, Part, acting_on, drivers_among
from .digests import bulk, by_owner
from .fitting import slack_of

Value = Callable[[float], np.ndarray]

_LONGEST, _SHORTEST = 16, 3  # frames
_DEGREES = (4, 8, 16, 32)  # each has the nodes of the one before
_MOST_PER_FRAME = 2.7  # samples, where fitting frame by frame takes 4 or more
_SHAPED = 3  # from this interpolation on, a key's curve may bounce


def corners_of(nodes: list[Node]) -> list[int] | None:
    """The whole frames next to every key of costly nodes, unless time has another way in."""
    if not any(node.part is Part.BONE for node in nodes):
        return None
    if any(node.part is Part.GEOMETRY for node in nodes):
        return None
    for driver in (curve.driver for curve in drivers_among(nodes)):
        is_open = "frame" in driver.expression or not driver.is_simple_expression
        if driver.type == "SCRIPTED" and is_open:
            return None
    frames = [np.zeros((0, 1))]
    for owner, own in by_owner(nodes).items():
        if (data := getattr(owner, "animation_data", None)) and strips_of(data):
            return None
        for curve in acting_on(own, keyed_curves(owner)):
            kinds = bulk(curve.keyframe_points, "interpolation", 1, np.int32)
            if curve.modifiers or curve.sampled_points or (kinds >= _SHAPED).any():
                return None
            frames.append(bulk(curve.keyframe_points, "co", 2)[:, :1])
    keys = np.concatenate(frames)
    return np.union1d(np.floor(keys), np.ceil(keys)).astype(int).tolist()


def span_end(corners: list[int], frame: int) -> int:
    following = bisect_right(corners, frame)
    return min([frame + _LONGEST, *corners[following : following + 1]])


def smoothed(
    value: Value, first: int, stop: int, is_setting: np.ndarray, noise: np.ndarray
) -> Value:
    """A Chebyshev series in place of `value`, if one of few terms is as good as the samples."""
    length = stop - first
    for degree in _DEGREES if length >= _SHORTEST else ():
        if degree > _MOST_PER_FRAME * length:
            break
        nodes = [
            first + length * (1 - math.cos(math.pi * k / degree)) / 2 for k in range(degree + 1)
        ]
        frames = np.array(nodes, np.float32).astype(float)  # Blender's time has no more digits
        rows = np.array([value(frame) for frame in frames.tolist()])
        if not np.isfinite(rows).all() or len(np.unique(frames)) <= degree:
            break
        terms = chebyshev.chebfit(2 * (frames - first) / length - 1, rows - rows[0], degree)
        # Few samples could miss a brief event, so they are believed only of what stands still.
        tail = terms if degree < length / 2 else terms[-max(degree // 4, 2) :]
        if (np.abs(tail).sum(axis=0) <= slack_of(rows, is_setting, noise) / 2).all():
            return lambda f: rows[0] + chebyshev.chebval(2 * (f - first) / length - 1, terms)
    return value
