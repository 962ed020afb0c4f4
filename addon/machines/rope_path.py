"""The way of a rope, which runs anticlockwise about the axis of each wheel."""

from typing import NamedTuple

import numpy as np

from ..bridge.values import Array
from .spots import Wheels, arcs, unit

_STRAIGHT = 1e-6  # rad: a bend this small shows no side


class Path(NamedTuple):
    spans: Array  # the length from each wheel to the next; NaN where they overlap
    wraps: Array  # the angle on each wheel
    points: Array
    length: float


def _dot(a: Array, b: Array) -> Array:
    return np.sum(a * b, axis=-1)


def outer_sides(wheels: Wheels) -> Array:
    """1 or −1: the sign of each axis with which the rope passes away from the neighbours."""
    ways = unit(np.diff(wheels.centres, axis=0))
    bends = _dot(np.cross(ways[:-1], ways[1:]), wheels.axes[1:-1])
    return np.array([1.0, *np.where(bends < -_STRAIGHT, -1.0, 1.0), 1.0])


def path_of(wheels: Wheels, near: Array | None = None) -> Path:
    """Each wrap is under a turn or, given earlier ones, within half a turn of those."""
    centres, axes, radii = wheels
    ways, steps = np.diff(centres, axis=0), np.diff(axes * radii[:, None], axis=0)
    with np.errstate(invalid="ignore"):
        spans = np.sqrt(_dot(ways, ways) - _dot(steps, steps))
    headings = unit(spans[:, None] * ways + np.cross(ways, steps))
    first = unit(np.cross(np.vstack([headings[:1], headings]), axes))
    last = unit(np.cross(np.vstack([headings, headings[-1:]]), axes))
    wraps = np.arctan2(_dot(np.cross(first, last), axes), _dot(first, last))
    least = -_STRAIGHT if near is None else near - np.pi
    wraps = least + (wraps - least) % (2 * np.pi)
    points = arcs(centres, axes, first * radii[:, None], wraps).reshape(-1, 3)
    return Path(spans, wraps, points, float(spans.sum() + radii @ wraps))
