"""How many steps a second colliding bodies take: enough for their spins, speeds and thinness.

The rate is a multiple of `WINDOWS`, so that steps end where rigs are handed over. It may rise at
any step, and falls only at the end of a window.
"""

import math

from ...impulses.manifold import STRUCK
from ...kernels.primitives import (
    Array,
    Index,
    Real,
    Vector,
    any_of,
    each,
    kernel,
    law,
    number,
    quaternion,
    span,
    vector,
    where,
)
from ...kernels.reductions import greatest
from ...laws.vectors import add, dot, has_length, larger, norm, put_vector, rotate, scale, subtract
from ...model.impulse_tables import (
    BEFORE,
    BLOWS,
    CONTACTS,
    END,
    HELD_BODY,
    ITEM,
    NODE,
    NOW,
    TIMING,
    WINDOWS,
    Held,
    Items,
)
from ...model.tables import BODY, CLOCK, MOTION, Model, Work

# The turn in one step at Standard accuracy, in radians. A sway is a spin that moves a surface or
# an attachment; a wheel's about its axle does not.
_TIED_SWAY, _TIED_SPIN, _LOPSIDED_SPIN, _THROWN_SWAY = 0.08, 0.4, 0.8, 0.1
_NODDING = 2.0  # times its spin: a top's axis goes round no quicker, however little it sways
_STANDARD, _ORDER = 1e-8, 0.15  # rates go with the tolerance to the power of −_ORDER
_MOST_RATE, _MOST_WORK = 24_000.0, 1e6  # steps a second, and those times the bodies that are awake
_SHORT = 1.5  # a need that outgrows the rate by this much starts the step over
_LINGERING = 0.8  # of a need is left after a window
_UNTIL_RELEASE = 9.0 / WINDOWS  # s after a sprung body's bounce: longer steps would add energy
_SPARE = 0.6  # the rate falls once the need is below this share of it


@law
def fineness(tolerance: float) -> float:
    """How many times as many steps a tolerance asks for as Standard does."""
    return min(max((_STANDARD / tolerance) ** _ORDER, 0.25), 8.0)


@law
def whole_windows(rate: float) -> float:
    return WINDOWS * math.ceil(rate / WINDOWS - 0.01)


@law
def is_lopsided(body: Array, b: Index) -> Real:
    """Whether its moments of inertia differ."""
    return number(body, BODY.slim_gain, b) > number(body, BODY.wide_gain, b)


@law
def _idle_spin(table: Array, row: int, node: Array, n: Index, spin: Vector) -> Vector:
    """The part of a spin that a symmetry hides."""
    axis, idle = vector(table, row, n), scale(spin, number(table, row + 3, n))
    if not (has_length(axis) and has_length(spin)):
        return idle
    axis = rotate(quaternion(node, MOTION.orientation, n), axis)
    return add(scale(axis, dot(axis, spin)), idle)


@kernel
def find_spins(model: Model, work: Work, items: Items) -> float:
    """Split each spin, and fill `NODE.need` as it follows from a body alone. Returns the most."""
    table, before = items.node, items.speeds[BEFORE]
    for n in each(0, table.shape[1]):
        idle = _idle_spin(table, NODE.symmetry, work.node, n, vector(before, 3, n))
        put_vector(table, NODE.idle_spin, n, idle)
        table[NODE.sway, n] = own = norm(subtract(vector(before, 3, n), idle))
        table[NODE.whirl, n] = own * (own + _NODDING * norm(idle))
    for b in each(0, model.body.shape[1]):
        spin, tied = vector(before, 3, b), number(table, NODE.tied, b)
        lopsided = is_lopsided(model.body, b)
        need = norm(spin) * larger(tied / _TIED_SPIN, where(lopsided, 1.0 / _LOPSIDED_SPIN, 0.0))
        if model.row.shape[1] + model.link.shape[1]:
            sway = subtract(spin, _idle_spin(table, NODE.tied_symmetry, work.node, b, spin))
            need = larger(need, tied * norm(sway) / _TIED_SWAY)
        table[NODE.need, b] = need * number(model.body, BODY.free, b)
    return greatest(table[NODE.need])


@law
def _care(table: Array, b: Index) -> Real:
    jolts = (number(table, NODE.struck, b) >= 0.0) & (number(table, NODE.tied, b) > 0.0)
    return where(jolts, STRUCK, 1.0)


@kernel
def need_after_blows(model: Model, work: Work, items: Items, step: float) -> float:
    """The steps a second for the spins that the solve has just given, or 0 if they are slight."""
    table, now, before = items.node, items.speeds[NOW], items.speeds[BEFORE]
    count = model.body.shape[1]
    for b in each(0, count):
        change = norm(subtract(vector(now, 3, b), vector(before, 3, b)))
        table[NODE.thrown, b] = change * _care(table, b)
    if fineness(model.tolerance) * step * greatest(table[NODE.thrown]) < _SHORT * _THROWN_SWAY:
        return 0.0
    for b in each(0, count):
        spin = subtract(vector(now, 3, b), vector(before, 3, b))
        idle = _idle_spin(table, NODE.tied_symmetry, work.node, b, spin)
        table[NODE.thrown, b] = norm(subtract(spin, idle)) * _care(table, b)
    return fineness(model.tolerance) * greatest(table[NODE.thrown]) / _THROWN_SWAY


@law
def most_rate(model: Model, held: Held, awake: float) -> float:
    """The step limit."""
    most = fineness(model.tolerance) * min(_MOST_RATE, _MOST_WORK / max(awake, 1.0))
    return whole_windows(max(most, 2.0 * held.timing[TIMING.least_rate]))


@kernel
def split_step(clock: Array, need: float, most: float) -> bool:
    """True if the step was too long for the need, and has been cut into equal parts."""
    rate = clock[CLOCK.rate, 0]
    if not (need > _SHORT * rate and 2.0 * rate <= most):
        return False
    parts = math.ceil(min(need / rate, most // rate))
    clock[CLOCK.rate, 0] *= parts
    clock[CLOCK.steps, 0] *= parts
    return True


@kernel
def keep_need(
    model: Model, items: Items, clock: Array, held: Held, need: float, most: float
) -> None:
    """After a step. Notes the bodies that the limit leaves short, and plans the next window."""
    timing, rate, body = held.timing, clock[CLOCK.rate, 0], held.body
    if need > 2.0 * rate:
        for c in range(items.counts[CONTACTS]):
            a = items.ends[c, END.a]
            items.node[NODE.need, a] = max(items.node[NODE.need, a], items.item[c, ITEM.need])
        for b in each(0, body.shape[1]):
            own = fineness(model.tolerance) * number(items.node, NODE.need, b)
            worst = number(body, HELD_BODY.shortfall, b)
            since = number(body, HELD_BODY.short_since, b)
            body[HELD_BODY.short_since, b] = where(worst > 0.0, since, clock[CLOCK.start, 0])
            body[HELD_BODY.shortfall, b] = larger(worst, where(own > 2.0 * rate, own / rate, 0.0))
    timing[TIMING.need] = need = max(timing[TIMING.need], min(need, most))
    for b in span(0, body.shape[1] if items.counts[BLOWS] else 0):
        if any_of((items.node[NODE.struck, b] >= 0.0) & (items.node[NODE.ringing, b] > 0.0)):
            timing[TIMING.kept_until] = clock[CLOCK.end, 0] + _UNTIL_RELEASE
    windows = clock[CLOCK.steps, 0] * WINDOWS / rate
    if windows == math.floor(windows):
        is_kept = clock[CLOCK.end, 0] < timing[TIMING.kept_until]
        timing[TIMING.need] = need if is_kept else _LINGERING * need
        if not _SPARE * rate <= need <= rate:
            clock[CLOCK.rate, 0] = rate = max(whole_windows(need), timing[TIMING.least_rate])
            clock[CLOCK.steps, 0] = windows * rate / WINDOWS
