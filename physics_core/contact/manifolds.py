"""The points of contact of one listed pair. Soft ones that the step resolves act at once."""

import numpy as np

from ..kernels.primitives import Vector, kernel, law, number, vector
from ..laws import contacts
from ..laws.vectors import add, direction_of, norm, put_vector, scale, subtract
from ..model.contact_tables import (
    BOX,
    CONCAVE,
    FOUND,
    MOST_POINTS,
    NEAR,
    PATCH,
    PLANE,
    ROUND,
    SHAPE,
    SHAPE_INDEX,
    WALLS,
    Shapes,
)
from ..model.tables import Work
from .boxes import UNSURE, touch_boxes
from .convex import Convex, convex_of
from .gjk import separation
from .motion import approach_of, can_meet, gap_of_balls, note_gap
from .narrow_phase import Approach, touch, touch_triangle
from .soft import pair_stiffness, press, sense, way_to_wall

_KERNEL = 0.05  # of a soft ball's radius is hard against a wall, so that none is pressed through


@law
def note_point(
    shapes: Shapes, k: int, p: int, points: tuple[Vector, Vector], normal: Vector, gap: float
) -> None:
    found = shapes.found
    put_vector(found, FOUND.on_a, k, points[0])
    put_vector(found, FOUND.on_b, k, points[1])
    put_vector(found, FOUND.normal, k, normal)
    found[FOUND.pair, k], found[FOUND.gap, k] = p, gap
    found[FOUND.hard, k], found[FOUND.softness, k] = 1.0, 0.0


@law
def _press_apart(shapes: Shapes, work: Work, a: int, b: int, point: Vector, force: Vector) -> None:
    press(work.node, work.wrench, shapes.index[SHAPE_INDEX.node, a], point, scale(force, -1.0))
    press(work.node, work.wrench, shapes.index[SHAPE_INDEX.node, b], point, force)


@kernel
def _ball_on_wall(shapes: Shapes, work: Work, p: int, first: int, margin: float) -> int:
    shape, a, b = shapes.shape, shapes.near[NEAR.a, p], shapes.near[NEAR.b, p]
    centre, radius = vector(shape, SHAPE.centre, a), number(shape, SHAPE.radius, a)
    walls = convex_of(shape, shapes.index, b)
    faces, way = way_to_wall(centre, walls, shapes.near[NEAR.part, p], shapes.geometry)
    gap, stiffness = norm(way) - radius, pair_stiffness(shape, a, b)
    if not faces or gap > margin + number(shape, SHAPE.sensing, a) * radius:
        return first
    normal = direction_of(way)
    sense(shape, shapes.sensed, a, b, normal, gap, stiffness)
    if gap < 0.0:
        _press_apart(shapes, work, a, b, centre, scale(normal, contacts.soft_push(gap, stiffness)))
    gap += (1.0 - _KERNEL) * radius
    if gap > margin:
        return first
    note_point(shapes, first, p, (centre, centre), normal, gap)
    shapes.found[FOUND.hard, first] = 0.0
    return first + 1


@kernel
def _soften(shapes: Shapes, work: Work, p: int, first: int, stop: int) -> int:
    """The points of a soft pair share its stiffness."""
    found, a, b = shapes.found, shapes.near[NEAR.a, p], shapes.near[NEAR.b, p]
    stiffness, deepest, sunk = pair_stiffness(shapes.shape, a, b), first, 0
    for k in range(first, stop):
        deepest = k if found[FOUND.gap, k] < found[FOUND.gap, deepest] else deepest
        sunk += found[FOUND.gap, k] < 0.0
        found[FOUND.hard, k], found[FOUND.softness, k] = 0.0, (stop - first) / stiffness
    normal, gap = vector(found, FOUND.normal, deepest), number(found, FOUND.gap, deepest)
    sense(shapes.shape, shapes.sensed, a, b, normal, gap, stiffness)
    if not shapes.near[NEAR.springy, p]:
        return stop
    for k in range(first, stop if sunk else first):
        push = contacts.soft_push(number(found, FOUND.gap, k), stiffness / sunk)
        force = scale(vector(found, FOUND.normal, k), push)
        _press_apart(shapes, work, a, b, vector(found, FOUND.on_a, k), force)
    return first


@law
def _note_patch(shapes: Shapes, p: int, first: int, count: int, normal: Vector) -> int:
    patch, kept, deepest = shapes.patch, min(count, MOST_POINTS), 0
    for k in range(count if kept < count else 0):
        deepest = k if patch[PATCH.gap, k] < patch[PATCH.gap, deepest] else deepest
    for n in range(kept):
        k = n if kept == count else (deepest + n * count // kept) % count
        point, gap = vector(patch, PATCH.point, k), number(patch, PATCH.gap, k)
        on_b = subtract(add(point, scale(normal, gap)), vector(patch, PATCH.slide, 0))
        note_point(shapes, first + n, p, (point, on_b), normal, gap)
    return first + kept


@law
def _note_convex(
    shapes: Shapes, p: int, first: int, a: Convex, b: Convex, approach: Approach
) -> tuple[int, float]:
    """Also returns a gap that the shapes are known to have, at least."""
    geometry, patch, gap = shapes.geometry, shapes.patch, 0.0
    if b.kind > PLANE:
        count, normal = touch_triangle(a, b, shapes.near[NEAR.part, p], geometry, approach, patch)
    else:
        count, normal = UNSURE, approach.travel
        if a.kind == BOX and b.kind == BOX:
            count, normal, gap = touch_boxes(a, b, approach, patch)
        if count == UNSURE:
            count, normal, _ = touch(a, b, geometry, approach, patch)
            gap = 0.0 if count else separation(a, b, geometry.point, normal)
    return _note_patch(shapes, p, first, count, normal), gap


@law
def _note_concave(shapes: Shapes, p: int, first: int) -> int:
    known = shapes.concave
    for k in range(shapes.near[NEAR.first, p], shapes.near[NEAR.stop, p]):
        points = vector(known, FOUND.on_a, k), vector(known, FOUND.on_b, k)
        note_point(shapes, first, p, points, vector(known, FOUND.normal, k), known[FOUND.gap, k])
        first += 1
    return first


@law
def is_ball_on_wall(shapes: Shapes, p: int) -> bool:
    near, kinds = shapes.near, shapes.index[SHAPE_INDEX.kind]
    return (
        near[NEAR.springy, p] != 0
        and kinds[near[NEAR.b, p]] == WALLS
        and kinds[near[NEAR.a, p]] == ROUND
    )


@kernel
def find_points(shapes: Shapes, work: Work, p: int, first: int) -> int:
    """Write them into `Shapes.found` from column `first` on. Returns the column after them."""
    shape, index, near = shapes.shape, shapes.index, shapes.near
    a, b = near[NEAR.a, p], near[NEAR.b, p]
    if not can_meet(shape, a, b):
        return first
    (approach, sensed), kind = approach_of(shapes, a, b), index[SHAPE_INDEX.kind, b]
    if is_ball_on_wall(shapes, p):
        return _ball_on_wall(shapes, work, p, first, approach.margin - sensed)
    stop, gap = first, gap_of_balls(shape, a, b)
    if not gap > approach.margin:
        one, other = convex_of(shape, index, a), convex_of(shape, index, b)
        if one.kind == CONCAVE or (kind == CONCAVE and near[NEAR.part, p] < 0):
            stop = _note_concave(shapes, p, first)
        else:
            stop, gap = _note_convex(shapes, p, first, one, other, approach)
    note_gap(shapes, p, gap - sensed, approach.size)
    if stop > first and pair_stiffness(shape, a, b) < np.inf:
        return _soften(shapes, work, p, first, stop)
    return stop
