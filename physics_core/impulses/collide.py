"""Turns the points at which shapes touch into items."""

import numpy as np

from ..contact.arrays import Points, joined
from ..contact.due_pairs import find_due_points, list_due
from ..contact.manifolds import find_points
from ..contact.pair_arrays import touch_pairs
from ..contact.seams import hide_seams, without_seams
from ..kernels.calls import call_out
from ..kernels.primitives import Array, compiled_as, each, kernel, number, vector, where
from ..laws import contacts
from ..laws.vectors import put_vector, smaller, subtract
from ..model.contact_tables import FOUND, FOUND_ROWS, NEAR, PLANE, SHAPE, SHAPE_INDEX, Shapes
from ..model.impulse_tables import END, ITEM, Items, Pace
from ..model.tables import MOTION, Work

_FEW_SHAPES = 3  # are quicker pair by pair, unless one is a mesh
_NO_MOVER = -2


@kernel
def _add_contacts(
    shapes: Shapes, found: Array, node: Array, items: Items, first: int, stop: int, pace: Pace
) -> None:
    shape, item, ends = shapes.shape, items.item[first:stop].T, items.ends[first:stop].T
    for c in each(0, stop - first):
        p = np.int64(found[FOUND.pair, c])
        a, b = shapes.near[NEAR.a][p], shapes.near[NEAR.b][p]
        node_a, node_b = shapes.index[SHAPE_INDEX.node][a], shapes.index[SHAPE_INDEX.node][b]
        ends[END.a, c], ends[END.b, c] = node_a, node_b
        ends[END.source, c], ends[END.other, c] = a, b
        normal, hard = vector(found, FOUND.normal, c), number(found, FOUND.hard, c)
        put_vector(item, ITEM.normal, c, normal)
        on_a, on_b = vector(found, FOUND.on_a, c), vector(found, FOUND.on_b, c)
        put_vector(item, ITEM.arm, c, subtract(on_a, vector(node, MOTION.position, node_a)))
        put_vector(item, ITEM.arm + 3, c, subtract(on_b, vector(node, MOTION.position, node_b)))
        size, other = number(shape, SHAPE.bound, a), number(shape, SHAPE.bound, b)
        is_solid = shapes.index[SHAPE_INDEX.kind][b] < PLANE
        item[ITEM.size, c] = where(is_solid, smaller(size, other), size)
        item[ITEM.gap, c] = found[FOUND.gap, c]
        item[ITEM.compliance, c] = found[FOUND.softness, c] / (pace.step * pace.kick)
        item[ITEM.friction, c] = hard * contacts.mixed_friction(
            number(shape, SHAPE.friction, a), number(shape, SHAPE.friction, b)
        )
        item[ITEM.restitution, c] = hard * contacts.mixed_restitution(
            number(shape, SHAPE.restitution, a), number(shape, SHAPE.restitution, b)
        )


@kernel
def _collide_in_turn(shapes: Shapes, work: Work, items: Items, pace: Pace, room: int) -> int:
    near, movers, count, own = shapes.near, shapes.index[SHAPE_INDEX.mover], 0, 0
    last, anchors, has_seams = _NO_MOVER, 0, False
    if shapes.call:
        call_out(shapes.call)
    due = list_due(shapes)
    for n in range(due):
        p, before, own = shapes.due[n], own, find_due_points(shapes, work, n, due, own)
        if own > before:  # a seam lies between two shapes that move as one
            mover = movers[near[NEAR.b, p]]
            anchors += mover < 0
            last, has_seams = mover, has_seams or mover == last or anchors > 1
        if own and (n + 1 == due or near[NEAR.a, shapes.due[n + 1]] != near[NEAR.a, p]):
            own = hide_seams(shapes, own) if has_seams else own
            if count + own > room:
                return -1
            _add_contacts(shapes, shapes.found, work.node, items, count, count + own, pace)
            count, own, last, anchors, has_seams = count + own, 0, _NO_MOVER, 0, False
    return count


def _as_found(points: Points) -> Array:
    found = np.zeros((FOUND_ROWS, len(points.gap)))
    found[FOUND.on_a : FOUND.gap] = np.concatenate([points.on_a, points.on_b, points.normal])
    found[FOUND.pair], found[FOUND.gap], found[FOUND.hard] = points.pair, points.gap, 1.0
    return found


@compiled_as(_collide_in_turn)
def collide(shapes: Shapes, work: Work, items: Items, pace: Pace, room: int) -> int:
    """Returns the count of contacts, or −1 if there are more than `room`."""
    kind = shapes.index[SHAPE_INDEX.kind]
    if not shapes.near.shape[1] or (len(kind) <= _FEW_SHAPES and kind.max() <= PLANE):
        return _collide_in_turn(shapes, work, items, pace, room)
    if shapes.call:
        call_out(shapes.call)
    points, alone = touch_pairs(shapes)
    tables = [shapes.found[:, : find_points(shapes, work, p, 0)].copy() for p in alone]
    if points:
        tables.append(_as_found(joined(points)))
    if not any(table.size for table in tables):
        return 0
    found = np.concatenate(tables, axis=1)
    found = without_seams(shapes, found.take(found[FOUND.pair].argsort(kind="stable"), 1))
    if (count := found.shape[1]) > room:
        return -1
    _add_contacts(shapes, found, work.node, items, 0, count, pace)
    return count
