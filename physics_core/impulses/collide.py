"""Turns the pairs of shapes that touch into items or, if they are soft, into forces."""

import numpy as np

from ..contact.boxes import UNSURE, touch_boxes
from ..contact.convex import convex_of
from ..contact.motion import are_apart, can_meet
from ..contact.narrow_phase import Approach, touch, touch_triangle
from ..contact.soft import pair_stiffness, press, sense, way_to_wall
from ..kernels.primitives import Vector, kernel, law, number, vector
from ..laws import contacts
from ..laws.vectors import add, direction_of, norm, scale, subtract
from ..model.contact_tables import BOX, NEAR, PATCH, PLANE, ROUND, SHAPE, SHAPE_INDEX, WALLS, Shapes
from ..model.impulse_tables import ITEM, Items, Pace
from ..model.tables import Work
from .items import add_contact

_MOST_POINTS = 8
_KERNEL = 0.05  # of a soft ball's radius is hard against a wall, so that none is pressed through


@law
def _nodes(shapes: Shapes, a: int, b: int) -> tuple[int, int]:
    return shapes.index[SHAPE_INDEX.node, a], shapes.index[SHAPE_INDEX.node, b]


@law
def _press_apart(shapes: Shapes, work: Work, a: int, b: int, point: Vector, force: Vector) -> None:
    nodes = _nodes(shapes, a, b)
    press(work.node, work.wrench, nodes[0], point, scale(force, -1.0))
    press(work.node, work.wrench, nodes[1], point, force)


@kernel
def _ball_on_wall(shapes: Shapes, work: Work, items: Items, c: int, p: int, margin: float) -> int:
    shape, a, b = shapes.shape, shapes.near[NEAR.a, p], shapes.near[NEAR.b, p]
    centre, radius = vector(shape, SHAPE.centre, a), number(shape, SHAPE.radius, a)
    walls = convex_of(shape, shapes.index, b)
    faces, way = way_to_wall(centre, walls, shapes.near[NEAR.part, p], shapes.geometry)
    gap, stiffness = norm(way) - radius, pair_stiffness(shape, a, b)
    if not faces or gap > margin + number(shape, SHAPE.sensing, a) * radius:
        return c
    normal = direction_of(way)
    sense(shape, shapes.sensed, a, b, normal, gap, stiffness)
    if gap < 0.0:
        _press_apart(shapes, work, a, b, centre, scale(normal, contacts.soft_push(gap, stiffness)))
    gap += (1.0 - _KERNEL) * radius
    if gap > margin:
        return c
    add_contact(items, work.node, c, _nodes(shapes, a, b), (a, b), (centre, centre), normal, gap)
    items.item[c, ITEM.size] = radius
    return c + 1


@kernel
def _press_patch(shapes: Shapes, work: Work, a: int, b: int, count: int, normal: Vector) -> None:
    """The points that overlap share the stiffness."""
    patch, sunk = shapes.patch, 0
    for k in range(count):
        sunk += patch[PATCH.gap, k] < 0.0
    for k in range(count if sunk else 0):
        push = contacts.soft_push(
            number(patch, PATCH.gap, k), pair_stiffness(shapes.shape, a, b) / sunk
        )
        _press_apart(shapes, work, a, b, vector(patch, PATCH.point, k), scale(normal, push))


@law
def _add_patch(
    shapes: Shapes,
    work: Work,
    items: Items,
    c: int,
    p: int,
    count: int,
    normal: Vector,
    size: float,
    pace: Pace,
) -> int:
    shape, patch, a, b = shapes.shape, shapes.patch, shapes.near[NEAR.a, p], shapes.near[NEAR.b, p]
    stiffness, deepest = pair_stiffness(shape, a, b), 0
    for k in range(count):
        deepest = k if patch[PATCH.gap, k] < patch[PATCH.gap, deepest] else deepest
    if stiffness < np.inf:
        sense(shape, shapes.sensed, a, b, normal, number(patch, PATCH.gap, deepest), stiffness)
    if shapes.near[NEAR.springy, p]:
        _press_patch(shapes, work, a, b, count, normal)
        return c
    kept = min(count, _MOST_POINTS)
    for n in range(kept):
        k = n if kept == count else (deepest + n * count // kept) % count
        point, gap = vector(patch, PATCH.point, k), number(patch, PATCH.gap, k)
        on_b = subtract(add(point, scale(normal, gap)), vector(patch, PATCH.slide, 0))
        add_contact(
            items, work.node, c + n, _nodes(shapes, a, b), (a, b), (point, on_b), normal, gap
        )
        item = items.item[c + n]
        item[ITEM.size] = size
        if stiffness < np.inf:
            item[ITEM.compliance] = kept / (stiffness * pace.step * pace.kick)
        else:
            item[ITEM.friction] = contacts.mixed_friction(
                shape[SHAPE.friction, a], shape[SHAPE.friction, b]
            )
            item[ITEM.restitution] = contacts.mixed_restitution(
                shape[SHAPE.restitution, a], shape[SHAPE.restitution, b]
            )
    return c + kept


@kernel
def collide(shapes: Shapes, work: Work, items: Items, pace: Pace, room: int) -> int:
    """Returns the count of contacts, or −1 if there are more than `room`."""
    shape, index, near, count = shapes.shape, shapes.index, shapes.near, 0
    for p in range(near.shape[1]):
        if count + _MOST_POINTS > room:
            return -1
        a, b = near[NEAR.a, p], near[NEAR.b, p]
        if not can_meet(shape, a, b):
            continue
        travel = subtract(vector(shape, SHAPE.travel, b), vector(shape, SHAPE.travel, a))
        margin = norm(travel) + number(shape, SHAPE.margin, a) + number(shape, SHAPE.margin, b)
        kind = index[SHAPE_INDEX.kind, b]
        if kind == WALLS and near[NEAR.springy, p] and index[SHAPE_INDEX.kind, a] == ROUND:
            count = _ball_on_wall(shapes, work, items, count, p, margin)
            continue
        sensing = max(number(shape, SHAPE.sensing, a), number(shape, SHAPE.sensing, b))
        if sensing > 0.0:
            margin += sensing * (number(shape, SHAPE.girth, a) + number(shape, SHAPE.girth, b))
        if are_apart(shapes, a, b, margin):
            continue
        bound_a, bound_b = number(shape, SHAPE.bound, a), number(shape, SHAPE.bound, b)
        approach = Approach(travel, margin, min(bound_a, bound_b) if kind < PLANE else bound_a)
        one, other = convex_of(shape, index, a), convex_of(shape, index, b)
        if kind > PLANE:
            found, normal = touch_triangle(
                one, other, near[NEAR.part, p], shapes.geometry, approach, shapes.patch
            )
        else:
            found, normal = UNSURE, travel
            if one.kind == BOX and kind == BOX:
                found, normal = touch_boxes(one, other, approach, shapes.patch)
            if found == UNSURE:
                found, normal, _ = touch(one, other, shapes.geometry, approach, shapes.patch)
        if found:
            count = _add_patch(shapes, work, items, count, p, found, normal, approach.size, pace)
    return count
