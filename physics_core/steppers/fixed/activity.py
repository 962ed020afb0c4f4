"""Which bodies take part in a step: those that sleep, have stopped or are absent do not move."""

from ...kernels.primitives import any_of, each, kernel, number, span, vector, where
from ...kernels.reductions import greatest, summed
from ...laws.vectors import norm, smaller
from ...model.contact_tables import SHAPE, SHAPE_INDEX, Shapes
from ...model.impulse_tables import (
    ABSENT,
    ASLEEP,
    AWAKE,
    BEFORE,
    HELD_BODY,
    MOVING,
    NODE,
    NOW,
    SHIFT,
    STILL,
    Held,
    Items,
)
from ...model.tables import BODY, CHANNEL, ISLAND, LINK_INDEX, READING, Model, Work

STILL_SECONDS = 0.25
_STILL = 1e-3 / 240  # seconds of falling: the speed of a body that lies still
_STILL_ON_LINKS = 1e-3  # of that: a damper may let a body sink very slowly for very long
_SAME = 1e-12  # of an input's value
NOBODY, THE_TIED, EVERYBODY = range(3)


@kernel
def whom_inputs_stir(model: Model, items: Items, held: Held) -> int:
    """Those that the inputs just read reach, if they differ from the last step's."""
    stirred = NOBODY
    for c in span(0, model.channel.shape[1]):
        value = model.numbers[model.channel[CHANNEL.slot, c]]
        changed = abs(value - held.inputs[c]) > _SAME * (abs(value) + 1.0)
        if any_of(changed):
            reaches_all = any_of(changed & (items.acts_on_all[c] > 0.0))
            stirred = max(stirred, EVERYBODY if reaches_all else THE_TIED)
    return stirred


@kernel
def unfreeze(model: Model, items: Items) -> None:
    """Undo `freeze`, before the inputs are read."""
    for b in span(0, model.body.shape[1]):
        model.body[BODY.free, b] = items.node[NODE.released, b]


@kernel
def freeze(model: Model, work: Work, items: Items, held: Held, stirred: int) -> tuple[float, bool]:
    """Hold still all bodies that are not awake.

    Returns how many move, and whether one that sleeps has been stirred.
    """
    body, wakes = held.body, False
    for b in span(0, body.shape[1]):
        model.body[BODY.free, b] *= body[HELD_BODY.status, b] == AWAKE
        if stirred != NOBODY:
            reached = items.node[NODE.tied, b] >= EVERYBODY - stirred
            body[HELD_BODY.still, b] = where(reached, 0.0, body[HELD_BODY.still, b])
            wakes = wakes or any_of(reached & (body[HELD_BODY.status, b] == ASLEEP))
    if model.uses.breaking:
        for i in each(0, model.link.shape[1]):
            b = smaller(model.link_index[LINK_INDEX.a, i], model.link_index[LINK_INDEX.b, i])
            work.reading[READING.intact, i] *= number(body, HELD_BODY.status, b) <= ASLEEP
    return summed(model.body[BODY.free]), wakes


@kernel
def mark_presence(model: Model, items: Items, shapes: Shapes, held: Held) -> bool:
    """Tell the narrow phase which shapes move. False if none does, and no body is awake."""
    before, table, stirs = items.speeds[BEFORE], items.node, False
    for n in span(0, table.shape[1]):
        table[NODE.presence, n], table[NODE.struck, n] = STILL, -1.0
    for n in each(0, len(model.guide_node)):
        node = model.guide_node[n]
        speed = norm(vector(before, 0, node)) + norm(vector(before, 3, node))
        table[NODE.presence, node] = where(speed > 1e-9, MOVING, STILL)
    for b in span(0, model.body.shape[1]):
        own = where(model.body[BODY.free, b] > 0.0, MOVING, table[NODE.presence, b])
        table[NODE.presence, b] = own * (held.body[HELD_BODY.status, b] != ABSENT)
        stirs = stirs or any_of(held.body[HELD_BODY.status, b] == AWAKE)
    for s in span(0, shapes.shape.shape[1]):
        shapes.shape[SHAPE.presence, s] = table[NODE.presence, shapes.index[SHAPE_INDEX.node, s]]
    return stirs or greatest(table[NODE.presence]) == MOVING


@kernel
def keep_inputs(model: Model, held: Held) -> None:
    for c in span(0, model.channel.shape[1]):
        held.inputs[c] = model.numbers[model.channel[CHANNEL.slot, c]]


@kernel
def time_stillness(model: Model, items: Items, held: Held, step: float) -> bool:
    """After a step. True if a body has lain still for long enough to sleep.

    A soft contact is a plain force, which could wake nobody, so a scene that has one stays awake.
    """
    if items.surfaces.yield_softly:
        return False
    least = _STILL * norm(vector(model.island, ISLAND.gravity, 0))
    now, shift, drowsy = items.speeds[NOW], items.speeds[SHIFT], False
    for b in each(0, model.body.shape[1]):
        speed = norm(vector(now, 0, b)) + norm(vector(shift, 0, b)) / step
        speed = speed + norm(vector(now, 3, b)) * number(model.body, BODY.radius, b)
        slow = speed < least * where(number(items.node, NODE.linked, b) > 0.0, _STILL_ON_LINKS, 1.0)
        slow = slow & (number(model.body, BODY.free, b) > 0.0)
        held.body[HELD_BODY.still, b] = lasted = where(
            slow, number(held.body, HELD_BODY.still, b) + step, 0.0
        )
        drowsy = drowsy or any_of(lasted > STILL_SECONDS)
    return drowsy
