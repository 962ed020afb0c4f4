"""Picks the few points that stand for all the contact of a shape with a mesh."""

import numpy as np

from ..kernels.primitives import Array
from .arrays import Pairs, Points, cross, direction_of, dot, firsts_of, inwards

MOST_CONCAVE_POINTS = 32
_BINS = 16.0  # normals that round alike at this scale share a patch
_CODE = np.array([1.0, 64.0, 4096.0])
_LEVEL = 2e-3  # rad: points that rise less above the lowest count as touching
_ANGLES = np.append(np.arange(6) * np.pi / 3, (np.arange(4) + 0.5) * np.pi / 2) + 0.1
_OUT = np.vstack([np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), [0.0, 0.0]])
_LOOKS_AHEAD = np.append(np.arange(10) >= 6, False)[:, None]
_ASIDE = np.array([[0.6], [0.64], [0.48]])
_MOST_DEEP = 256


def _some(points: Points, kept: Array) -> Points:
    return Points(*(rows.take(kept, -1) for rows in points))


def without_detours(points: Points, depth: Array) -> Points:
    """Leave out a deep overlap that has a shorter way out beside it, as on a ledge or a fin."""
    deep = (points.gap < -0.1 * depth[points.pair]).nonzero()[0]
    if not len(deep):
        return points
    is_kept = np.ones(len(points.gap), dtype=bool)
    for first in range(0, len(deep), _MOST_DEEP):
        own = deep[first : first + _MOST_DEEP]
        gap, apart = points.gap[own, None], [p[:, own, None] - p[:, None] for p in points[1:3]]
        is_beside = np.minimum(*(dot(way, way) for way in apart)) < (2.0 * gap) ** 2
        differs = dot(points.normal[:, own, None], points.normal[:, None]) < 0.5
        is_shorter = (points.gap > 0.5 * gap) & (points.pair[own, None] == points.pair)
        is_kept[own] = ~(is_beside & differs & is_shorter).any(axis=1)
    return _some(points, is_kept.nonzero()[0])


def reduced(points: Points, pairs: Pairs) -> Points:
    return _some(points, outstanding(points, pairs))


def outstanding(points: Points, pairs: Pairs, bins: float = _BINS) -> Array:
    """Of each patch, the deepest point and those that stand out on every side, sorted by pair."""
    near = (points.gap < pairs.margin[points.pair]).nonzero()[0]
    if not len(near):
        return near
    pair = points.pair[near]
    facing = np.rint(bins * inwards(pairs.a.axes.take(pair, 2), points.normal.take(near, 1)))
    patch = pair * 64.0**3 + _CODE.dot(facing)
    order = np.lexsort((points.gap[near], patch))
    points, patch, facing = _some(points, near[order]), patch[order], facing.take(order, 1)
    pair, firsts, count = points.pair, firsts_of(patch), len(order)
    u = direction_of(cross(facing, _ASIDE))
    place = inwards(pairs.a.axes.take(pair, 2), points.on_a - pairs.a.centre.take(pair, 1))
    slope = _LEVEL + _LOOKS_AHEAD * (2.0 * pairs.margin / pairs.size)[pair]
    scores = _OUT.dot([dot(place, u), dot(place, cross(facing, u)) / bins]) - points.gap / slope
    scores = np.rint(scores * (1e4 / pairs.size[pair]))  # so that rounding picks no twin points
    best = np.maximum.reduceat(scores, firsts, axis=1).repeat(np.diff(firsts, append=count), axis=1)
    kept = np.unique(
        np.minimum.reduceat(np.where(scores == best, np.arange(count), count), firsts, axis=1)
    )
    kept = kept[np.lexsort((points.gap[kept], pair[kept]))]
    rank = np.arange(len(kept)) - np.searchsorted(pair[kept], pair[kept])
    return near[order[kept[rank < MOST_CONCAVE_POINTS]]]
