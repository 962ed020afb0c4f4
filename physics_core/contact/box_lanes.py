"""The narrow phase for several pairs of hard boxes at once, each in a lane of vector code.

Such code takes both ways at each branch. That is much quicker than guessing the way, which in a
heap differs from each pair to the next.
"""

import math

from ..kernels.primitives import (
    Array,
    Vector,
    kernel,
    law,
    number,
    quaternion,
    summing_kernel,
    unsigned,
    vector,
)
from ..laws.vectors import add, put_quaternion, put_vector, scale
from ..model.contact_tables import (
    BOX,
    BOX_LANE,
    BOX_LANES,
    BOX_POINTS,
    FOUND,
    MOST_POINTS,
    NEAR,
    SHAPE,
    SHAPE_INDEX,
    Shapes,
)
from .box_axes import parting_of
from .boxes import (
    UNSURE,
    Facing,
    corner_under_face,
    facing_of,
    is_new,
    point_on_a,
    side_over_frame,
)
from .convex import Convex, turned_axes
from .manifolds import note_point
from .motion import approach_of, can_meet, note_gap
from .narrow_phase import SLOP, Approach


@law
def _is_hard_box(shapes: Shapes, s: int) -> bool:
    is_box = number(shapes.index, SHAPE_INDEX.kind, s) == BOX
    return is_box and number(shapes.shape, SHAPE.stiffness, s) == math.inf


@law
def _put_box(rows: Array, i: int, end: int, shape: Array, s: int) -> None:
    put_vector(rows, BOX_LANE.centre + 3 * end, i, vector(shape, SHAPE.centre, s))
    put_quaternion(rows, BOX_LANE.turn + 4 * end, i, quaternion(shape, SHAPE.turn, s))
    put_vector(rows, BOX_LANE.half + 3 * end, i, vector(shape, SHAPE.half, s))


@law
def _box_in(rows: Array, i: int, end: int) -> Convex:
    x, y, z = turned_axes(quaternion(rows, BOX_LANE.turn + 4 * end, i))
    centre, half = (
        vector(rows, BOX_LANE.centre + 3 * end, i),
        vector(rows, BOX_LANE.half + 3 * end, i),
    )
    return Convex(BOX, centre, x, y, z, half, 0.0, (0, 0), (0, 0))


@summing_kernel
def _part(batches: Array) -> None:
    rows = batches[0]["rows"]
    for i in range(BOX_LANES):
        travel = vector(rows, BOX_LANE.travel, i)
        approach = Approach(travel, rows[BOX_LANE.margin, i], rows[BOX_LANE.size, i])
        parting = parting_of(_box_in(rows, i, 0), _box_in(rows, i, 1), approach)
        rows[BOX_LANE.gap, i], rows[BOX_LANE.deepest, i] = parting.gap, parting.deepest
        rows[BOX_LANE.is_final, i], rows[BOX_LANE.is_unsure, i] = (
            parting.is_final,
            parting.is_unsure,
        )
        rows[BOX_LANE.crosses, i] = parting.crosses
        put_vector(rows, BOX_LANE.normal, i, parting.normal)
        put_vector(rows, BOX_LANE.crossing, i, parting.point)


@law
def _put_point(rows: Array, i: int, k: int, facing: Facing, place: Vector) -> None:
    gap, row = place[2], BOX_LANE.points + 4 * k
    counts = (rows[BOX_LANE.deepest, i] <= gap) & (gap < rows[BOX_LANE.margin, i])
    put_vector(rows, row, i, point_on_a(facing, place))
    rows[row + 3, i] = gap if counts else math.inf


@law
def _put_side(rows: Array, i: int, k: int, facing: Facing, u: Vector, v: Vector) -> None:
    enters, leaves = side_over_frame(facing, u, v)
    _put_point(rows, i, k, facing, enters)
    _put_point(rows, i, k + 1, facing, leaves)


@summing_kernel
def _clip(batches: Array) -> None:
    rows = batches[0]["rows"]
    for i in range(BOX_LANES):
        normal, slop = vector(rows, BOX_LANE.normal, i), SLOP * rows[BOX_LANE.size, i]
        facing = facing_of(_box_in(rows, i, 0), _box_in(rows, i, 1), normal, slop)
        u, v, back_u, back_v = facing.u, facing.v, scale(facing.u, -1.0), scale(facing.v, -1.0)
        _put_side(rows, i, 0, facing, u, v)
        _put_side(rows, i, 2, facing, v, back_u)
        _put_side(rows, i, 4, facing, back_u, back_v)
        _put_side(rows, i, 6, facing, back_v, u)
        _put_point(rows, i, 8, facing, corner_under_face(facing, 1.0, 1.0))
        _put_point(rows, i, 9, facing, corner_under_face(facing, -1.0, 1.0))
        _put_point(rows, i, 10, facing, corner_under_face(facing, -1.0, -1.0))
        _put_point(rows, i, 11, facing, corner_under_face(facing, 1.0, -1.0))


@kernel
def _touch(batches: Array) -> None:
    """It is compiled on demand, which would unroll a loop here before it could be vectorised."""
    _part(batches)
    _clip(batches)


@kernel
def touch_lanes(shapes: Shapes, pairs: Array) -> None:
    """Of a few columns of `Shapes.near`, work out those that are of two hard boxes."""
    batch, shape, any_used = shapes.boxes[0], shapes.shape, False
    rows = batch["rows"]
    for i in range(len(pairs)):
        a, b = shapes.near[NEAR.a, unsigned(pairs[i])], shapes.near[NEAR.b, unsigned(pairs[i])]
        is_used = can_meet(shape, a, b) and _is_hard_box(shapes, a) and _is_hard_box(shapes, b)
        batch["is_used"][i], any_used = is_used, any_used or is_used
        if is_used:
            approach, rows[BOX_LANE.sensed, i] = approach_of(shapes, a, b)
            rows[BOX_LANE.margin, i], rows[BOX_LANE.size, i] = approach.margin, approach.size
            put_vector(rows, BOX_LANE.travel, i, approach.travel)
            _put_box(rows, i, 0, shape, a)
            _put_box(rows, i, 1, shape, b)
    if any_used:
        _touch(shapes.boxes)


@law
def _note(shapes: Shapes, k: int, p: int, point: Vector, normal: Vector, gap: float) -> None:
    note_point(shapes, unsigned(k), p, (point, add(point, scale(normal, gap))), normal, gap)


@kernel
def lane_points(shapes: Shapes, lane: int, p: int, first: int) -> int:
    """Like `find_points`, for a pair that `touch_lanes` was given. `UNSURE` if it left it open."""
    batch, i = shapes.boxes[0], unsigned(lane)
    if not batch["is_used"][i]:
        return UNSURE
    rows, chosen, count = batch["rows"], batch["chosen"], 0
    gap, normal, size = (
        rows[BOX_LANE.gap, i],
        vector(rows, BOX_LANE.normal, i),
        rows[BOX_LANE.size, i],
    )
    note_gap(shapes, unsigned(p), gap - rows[BOX_LANE.sensed, i], size)
    if gap > rows[BOX_LANE.margin, i]:
        return first
    if rows[BOX_LANE.is_unsure, i]:
        return UNSURE
    for k in range(BOX_POINTS):
        chosen[unsigned(count)] = row = BOX_LANE.points + 4 * k
        count += rows[row + 3, i] < math.inf
    stop, least = first, math.inf
    for k in range(count):
        x, y, z, own = quaternion(rows, chosen[k], i)
        if is_new(shapes.found, FOUND.on_a, (first, stop), (x, y, z), SLOP * size):
            if stop == first + MOST_POINTS:
                return UNSURE
            _note(shapes, stop, p, (x, y, z), normal, own)
            stop, least = stop + 1, min(least, own)
    if rows[BOX_LANE.is_final, i] or least <= gap + SLOP * size:
        return stop
    if not rows[BOX_LANE.crosses, i] or stop == first + MOST_POINTS:
        return UNSURE
    _note(shapes, stop, p, vector(rows, BOX_LANE.crossing, i), normal, gap)
    return stop + 1
