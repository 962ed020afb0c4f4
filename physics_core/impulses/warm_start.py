"""Each contact starts from the force of the nearest one in the step before.

What bodies bore as they fell asleep is kept until they wake.
"""

import numpy as np

from ..contact.narrow_phase import SLOP
from ..kernels.primitives import (
    Array,
    Vector,
    add_at,
    compiled_as,
    einsum,
    kernel,
    law,
    span,
    vector_at,
)
from ..kernels.reductions import greatest
from ..laws.vectors import add, cross, dot, put_vector_at, scale, subtract
from ..model.contact_tables import SHAPE, Shapes
from ..model.impulse_tables import (
    CONTACTS,
    END,
    FIRST_ROLLING,
    HELD_BODY,
    IMPULSE,
    ITEM,
    ITEMS,
    KEPT,
    SPENT,
    STILL,
    TIMING,
    TOUCH,
    Held,
    Items,
)
from .items import frame_of

_SAME = 0.2  # of the smaller shape's size
_MOST_COMPARED = 32  # contacts of one pair
_FEW = 4  # touches are quicker in the loop form
_SHAPES = 2.0**26  # more than any scene has
_ZERO = (0.0, 0.0, 0.0)
_ROWS = np.arange(6)[:, None]


@law
def _in_frame(item: Array, vector: Vector, factor: float) -> Vector:
    normal, x, y = frame_of(item)
    return scale((dot(vector, normal), dot(vector, x), dot(vector, y)), factor)


@law
def _in_world(item: Array, amounts: Vector, factor: float) -> Vector:
    normal, x, y = frame_of(item)
    return scale(
        add(scale(normal, amounts[0]), add(scale(x, amounts[1]), scale(y, amounts[2]))), factor
    )


@law
def _run_of(touches: Array, first: int, own: int, other: int) -> tuple[int, int]:
    """The shortest that holds all touches of a pair. Those of its shape A begin at `first`."""
    start, stop = len(touches), 0
    for k in range(first, len(touches)):
        if touches[k, TOUCH.source] != own:
            break
        is_same = touches[k, TOUCH.other] == other
        start, stop = min(start, k) if is_same else start, k + 1 if is_same else stop
    return start, stop


@kernel
def recall(items: Items, contacts: int, count: int, held: Held, kick: float) -> None:
    touches, first, rolling = int(held.timing[TIMING.touches]), 0, items.counts[FIRST_ROLLING]
    pair, start, stop = (-1, -1), 0, 0
    for k in span(0, touches):
        items.claimed[k] = 0
    for c in range(contacts):
        own, other, item = items.ends[c, END.source], items.ends[c, END.other], items.item[c]
        arm, best, least = vector_at(item, ITEM.arm), -1, (_SAME * item[ITEM.size]) ** 2
        if (own, other) != pair:
            while first < touches and held.touch[first, TOUCH.source] < own:
                first += 1
            pair, (start, stop) = (own, other), _run_of(held.touch[:touches], first, own, other)
        for k in range(start, stop):
            if held.touch[k, TOUCH.other] == other and not items.claimed[k]:
                apart = subtract(vector_at(held.touch[k], TOUCH.arm), arm)
                if dot(apart, apart) < least:
                    best, least = k, dot(apart, apart)
        rolls = rolling < count and items.ends[rolling, END.source] == c
        if best >= 0 and item[ITEM.greatest] > 0.0:
            items.claimed[best], touch, impulses = 1, held.touch[best], items.amounts[IMPULSE]
            put_vector_at(impulses, 3 * c, _in_frame(item, vector_at(touch, TOUCH.force), kick))
            if rolls:
                torque = _in_frame(item, vector_at(touch, TOUCH.torque), kick)
                put_vector_at(impulses, 3 * rolling, torque)
        rolling += rolls


@law
def _carry_over(shapes: Shapes, items: Items, held: Held, k: int, kept: int) -> int:
    presence, touch = shapes.shape[SHAPE.presence], held.touch[k]
    rests = presence[int(touch[TOUCH.source])] * presence[int(touch[TOUCH.other])] == STILL
    if not rests or kept == len(items.touch):
        return kept
    for m in span(0, len(touch)):
        items.touch[kept, m] = touch[m]
    return kept + 1


@kernel
def remember_in_loops(shapes: Shapes, items: Items, held: Held, kick: float, time: float) -> None:
    touches, rolling, k, kept = int(held.timing[TIMING.touches]), items.counts[FIRST_ROLLING], 0, 0
    body, amounts = held.body, items.amounts
    for c in range(items.counts[CONTACTS]):
        ends, item, impulse = items.ends[c], items.item[c], vector_at(amounts[KEPT], 3 * c)
        while k < touches and held.touch[k, TOUCH.source] <= ends[END.source]:
            kept, k = _carry_over(shapes, items, held, k, kept), k + 1
        rolls = rolling < items.counts[ITEMS] and items.ends[rolling, END.source] == c
        whole = add(impulse, vector_at(amounts[SPENT], 3 * c))
        if whole[0] > 0.0 or item[ITEM.gap] < -SLOP * item[ITEM.size]:
            force = _in_world(item, whole, 1.0 / kick)
            for end in range(1 + (ends[END.b] < body.shape[1])):
                body[HELD_BODY.pushed_at, ends[end]] = time
                add_at(body, HELD_BODY.contact_force, ends[end], scale(force, 2.0 * end - 1.0))
        if impulse[0] > 0.0 and kept < len(items.touch):
            touch, torque = items.touch[kept], _ZERO
            if rolls:
                torque = _in_world(item, vector_at(amounts[KEPT], 3 * rolling), 1.0 / kick)
            touch[TOUCH.source], touch[TOUCH.other] = ends[END.source], ends[END.other]
            put_vector_at(touch, TOUCH.arm, vector_at(item, ITEM.arm))
            put_vector_at(touch, TOUCH.force, _in_world(item, impulse, 1.0 / kick))
            put_vector_at(touch, TOUCH.torque, torque)
            kept += 1
        rolling += rolls
    for rest in range(k, touches):
        kept = _carry_over(shapes, items, held, rest, kept)
    for k in range(kept):
        for m in span(0, items.touch.shape[1]):
            held.touch[k, m] = items.touch[k, m]
    held.timing[TIMING.touches] = kept


def frames_of(items: Items, contacts: int) -> Array:
    """Each contact's normal and tangents, as (3 directions, 3, contacts)."""
    frames = np.empty((3, 3, contacts))
    frames[:2] = items.item[:contacts, ITEM.normal : ITEM.arm].T.reshape(2, 3, -1)
    frames[2] = cross(frames[0], frames[1])
    return frames


def recalled(items: Items, frames: Array, held: Held, kick: float) -> Array:
    """The array form of `recall`: the impulses (3, contacts), and then any against rolling.

    Each touch goes whole to its nearest contact. A share for the next one would load an open gap.
    """
    count, touches = frames.shape[2], int(held.timing[TIMING.touches])
    rows = 6 if items.surfaces.resist_rolling else 3
    if not (count and touches):
        return np.zeros((rows, count))
    touch, item = held.touch[:touches].T, items.item[:count].T
    known = touch[TOUCH.source] * _SHAPES + touch[TOUCH.other]
    pair = items.ends[:count, END.source] * _SHAPES + items.ends[:count, END.other]
    first = pair.searchsorted(known)
    width = min(max(greatest(pair.searchsorted(known, "right") - first), 1), _MOST_COMPARED)
    near = np.minimum(first + np.arange(int(width))[:, None], count - 1)
    apart = item[ITEM.arm : ITEM.arm + 3].take(near, 1)
    apart -= touch[TOUCH.arm : TOUCH.force, None]
    squares = einsum("ikn,ikn->kn", apart, apart)
    squares[pair[near] != known] = np.inf
    best = np.minimum(first + squares.argmin(axis=0), count - 1)
    share = kick * (squares.min(axis=0) < (_SAME * item[ITEM.size][best]) ** 2)
    loads, entries = touch[TOUCH.force : TOUCH.force + rows] * share, best + count * _ROWS[:rows]
    loads = np.bincount(entries.ravel(), loads.ravel(), rows * count).reshape(-1, 3, count)
    return einsum("kin,lin->lkn", frames, loads).reshape(rows, count)


def _loaded(items: Items, held: Held, kick: float, time: float) -> Array:
    """Add the contacts' forces to the bodies'. Returns a touch for each that bears a load."""
    contacts, first_rolling, count, _ = items.counts.tolist()
    item, ends, body = items.item[:contacts].T, items.ends[:contacts].T, held.body
    frames, impulses = frames_of(items, contacts), items.amounts[KEPT, : 3 * count].reshape(-1, 3)
    own = whole = impulses[:contacts].T / kick
    force = whole_force = einsum("kin,kn->in", frames, own)
    if items.surfaces.bounce:
        whole = own + items.amounts[SPENT, : 3 * contacts].reshape(-1, 3).T / kick
        whole_force = einsum("kin,kn->in", frames, whole)
    pushes = (whole[0] > 0.0) | (item[ITEM.gap] < -SLOP * item[ITEM.size])
    pushed, nodes = ends[:2].compress(pushes, 1).ravel(), items.node.shape[1]
    body[HELD_BODY.pushed_at][pushed[pushed < body.shape[1]]] = time
    on_a, on_b = (
        np.bincount((ends[end] + nodes * _ROWS[:3]).ravel(), whole_force.ravel(), 3 * nodes)
        for end in (END.a, END.b)
    )
    summed = (on_b - on_a).reshape(3, -1)[:, : body.shape[1]]
    body[HELD_BODY.contact_force : HELD_BODY.contact_force + 3] += summed
    touch = np.zeros((held.touch.shape[1], contacts))
    touch[: TOUCH.arm], touch[TOUCH.force : TOUCH.torque] = ends[END.source :], force
    touch[TOUCH.arm : TOUCH.force] = item[ITEM.arm : ITEM.arm + 3]
    if first_rolling < count:
        rolls = items.ends[first_rolling:count, END.source]
        torques = impulses[first_rolling:] / kick
        touch[TOUCH.torque :, rolls] = einsum("kin,nk->in", frames.take(rolls, 2), torques)
    return touch.compress(own[0] > 0.0, 1).T


@compiled_as(remember_in_loops)
def remember(shapes: Shapes, items: Items, held: Held, kick: float, time: float) -> None:
    """Keep the step's loaded contacts, and add their forces to the bodies'.

    Those beyond the room start the next step from nothing.
    """
    contacts, touch = items.counts[CONTACTS], held.touch[: int(held.timing[TIMING.touches])]
    if max(contacts, len(touch)) <= _FEW:
        return remember_in_loops(shapes, items, held, kick, time)
    presence = shapes.shape[SHAPE.presence][touch[:, : TOUCH.arm].T.astype(np.int64)]
    touch = resting = touch.compress(presence[0] * presence[1] == STILL, 0)
    if contacts:
        touch = _loaded(items, held, kick, time)
    if contacts and len(resting):
        touch = np.concatenate([resting, touch])
        pair = touch[:, TOUCH.source] * _SHAPES + touch[:, TOUCH.other]
        touch = touch.take(pair.argsort(kind="stable"), 0)
    held.timing[TIMING.touches] = kept = min(len(touch), len(held.touch))
    held.touch[:kept] = touch[:kept]
