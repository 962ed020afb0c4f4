"""The loop form of the broad phase's search: sweep and prune, and then each ball against a box.

`Candidates` in `broad_phase.py` has the array form.
"""

from collections.abc import Callable

import numpy as np

from ..kernels.primitives import Array, law, number, unsigned, vector
from ..laws.vectors import dot, larger, norm, subtract
from ..model.contact_tables import PLANE, SHAPE, SHAPE_INDEX
from .arrays import Placed
from .sweep_and_prune import widest_axis

Search = Callable[[Array, Array, Array, Array, Array, Array, Array, Array], int]
"""`search_in_loops`, compiled."""

_RADIUS = 3  # the row of the balls' table after the centre
_PAIRS_PER_SHAPE = 16  # that there is room for at first


@law
def _reaches(shape: Array, index: Array, a: int, b: int, reach: float) -> bool:
    """Whether the centre of A is that near to the box around B."""
    offset = subtract(vector(shape, SHAPE.centre, a), vector(shape, SHAPE.centre, b))
    x = dot(offset, vector(shape, SHAPE.axes, b))
    y = dot(offset, vector(shape, SHAPE.axes + 3, b))
    z = dot(offset, vector(shape, SHAPE.axes + 6, b))
    beyond = subtract((abs(x), abs(y), abs(z)), vector(shape, SHAPE.half, b))
    outside = norm((larger(beyond[0], 0.0), larger(beyond[1], 0.0), larger(beyond[2], 0.0)))
    is_plane = number(index, SHAPE_INDEX.kind, b) == PLANE
    return (z if is_plane else outside - number(shape, SHAPE.radius, b)) <= reach


@law
def _list_meeting(balls: Array, i: int, stop: int, met: Array) -> int:
    """Of the balls after one and before `stop`, those that meet it. Returns their count."""
    centre, radius, count = vector(balls, 0, i), number(balls, _RADIUS, i), 0
    for j in range(i + 1, stop):
        offset, reach = subtract(vector(balls, 0, j), centre), number(balls, _RADIUS, j) + radius
        met[unsigned(j)] = dot(offset, offset) <= reach * reach
    for j in range(i + 1, stop):
        meets = met[unsigned(j)]
        met[unsigned(count)] = j
        count += meets
    return count


def search_in_loops(
    shape: Array,
    index: Array,
    skin: Array,
    rank: Array,
    balls: Array,
    sweep: Array,
    met: Array,
    found: Array,
) -> int:
    """Returns the count of pairs. Those that `found` has no room for are only counted.

    `sweep` has each ball's shape, and the first ball whose shadow starts beyond its own.
    """
    count, last = 0, found.shape[1] - 1
    for i in range(balls.shape[1]):
        for k in range(_list_meeting(balls, i, sweep[1, i], met)):
            one, other = unsigned(sweep[0, i]), unsigned(sweep[0, unsigned(met[k])])
            a, b = (one, other) if rank[one] < rank[other] else (other, one)
            place, is_body = unsigned(min(count, last)), number(index, SHAPE_INDEX.mover, a) >= 0
            found[0, place], found[1, place] = a, b
            reach = number(shape, SHAPE.bound, a) + skin[a] + skin[b]
            count += is_body & _reaches(shape, index, a, b, reach)
    return count


def pairs_in_reach(search: Search, shapes: Placed, skin: Array, rank: Array) -> Array:
    """(2, pairs): A is a body's shape, and has the lower rank."""
    reach, along = shapes.bound + skin, shapes.centre[widest_axis(shapes.centre)]
    order = np.argsort(along - reach)
    stops = np.searchsorted((along - reach)[order], (along + reach)[order], "right")
    sweep = np.array([order, stops])
    balls, met = np.vstack([shapes.centre, reach]).take(order, 1), np.empty_like(order)
    count = _PAIRS_PER_SHAPE * len(order)
    while True:
        found = np.empty((2, count + 1), np.int64)
        count = search(shapes.shape, shapes.index, skin, rank, balls, sweep, met, found)
        if count < found.shape[1]:
            return found[:, :count]
