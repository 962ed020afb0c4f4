"""Which of many points to join. Each function returns pairs of their numbers."""

import numpy as np
from mathutils.kdtree import KDTree

from ..bridge.values import Array

Pairs = list[tuple[int, int]]
_TIE = 1e-4  # distances that differ by less than this share are equal


def to_first(points: Array) -> Pairs:
    return [(0, other) for other in range(1, len(points))]


def _grown(points: Array, sides: int) -> tuple[float, Pairs]:
    """A chain from the first point, whose one or two tips take the nearest point that is left."""
    left, tips, pairs, total = np.arange(1, len(points)), [0] * sides, [], 0.0
    while len(left):
        gaps = points[left] - points[tips, None]
        squares = np.einsum("ijk,ijk->ij", gaps, gaps)
        side, nearest = divmod(int(squares.argmin()), len(left))
        pairs.append((tips[side], int(left[nearest])))
        total += squares[side, nearest] ** 0.5
        tips[side], left = pairs[-1][1], np.delete(left, nearest)
    return total, pairs


def chain(points: Array) -> Pairs:
    """From the first point. It is an end of the chain, unless it lies well inside it."""
    (one_way, from_end), (both_ways, from_inside) = _grown(points, 1), _grown(points, 2)
    return from_inside if both_ways < (1 - _TIE) * one_way else from_end


def nearest(points: Array, count: int) -> Pairs:
    """Each point with its nearest few, and any just as near, so that a grid comes out even."""
    tree = KDTree(len(points))
    for number, point in enumerate(points):
        tree.insert(point, number)
    tree.balance()
    pairs = set()
    for number, point in enumerate(points):
        around = [hit for hit in tree.find_n(point, count + 12) if hit[1] != number]
        reach = around[:count][-1][2] * (1 + _TIE)
        pairs |= {(min(number, i), max(number, i)) for _, i, gap in around if gap <= reach}
    return sorted(pairs)
