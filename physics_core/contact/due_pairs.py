"""Goes through the listed pairs in turn, and leaves out those that cannot touch in this step."""

from ..kernels.primitives import kernel, law, unsigned
from ..model.contact_tables import BOX_LANES, NEAR, SHAPE, Shapes
from ..model.tables import Work
from .box_lanes import lane_points, touch_lanes
from .boxes import UNSURE
from .manifolds import find_points, is_ball_on_wall
from .motion import FEW_PAIRS, approach_of, can_meet, gap_of_bounds, note_gap, wind_odometers


@law
def _list_unknown(shapes: Shapes) -> int:
    """Those whose shapes have gone as far as the gap that they last had."""
    near, horizon, count = shapes.near, shapes.shape[SHAPE.horizon], 0
    for p in range(near.shape[1]):
        a, b, shapes.due[unsigned(count)] = unsigned(near[NEAR.a, p]), unsigned(near[NEAR.b, p]), p
        count += not shapes.clear[p] > horizon[a] + horizon[b]
    return count


@kernel
def list_due(shapes: Shapes) -> int:
    """Fill `Shapes.due` with columns of `Shapes.near`. Returns their count."""
    near, due, count = shapes.near, shapes.due, 0
    if near.shape[1] <= FEW_PAIRS:
        for p in range(near.shape[1]):
            due[p] = p
        return near.shape[1]
    wind_odometers(shapes.shape)
    for n in range(_list_unknown(shapes)):
        due[unsigned(count)] = p = unsigned(due[n])
        a, b = near[NEAR.a, p], near[NEAR.b, p]
        if is_ball_on_wall(shapes, p):
            count += 1
        elif can_meet(shapes.shape, a, b):
            (approach, sensed), gap = approach_of(shapes, a, b), gap_of_bounds(shapes, a, b)
            note_gap(shapes, p, gap - sensed, approach.size)
            count += not gap > approach.margin
    return count


@law
def find_due_points(shapes: Shapes, work: Work, n: int, count: int, first: int) -> int:
    """`find_points` for entry `n` of the `count` that are due. They must be asked for in turn.

    Whether boxes are taken in lanes must not hang on the list, as that changes the rounding.
    """
    p, lane, stop = shapes.due[n], n % BOX_LANES, UNSURE
    if shapes.shape.shape[1] > BOX_LANES:
        if lane == 0:
            touch_lanes(shapes, shapes.due[n : min(n + BOX_LANES, count)])
        stop = lane_points(shapes, lane, p, first)
    return find_points(shapes, work, p, first) if stop == UNSURE else stop
