"""Completes the contacts that the narrow phase found: what each asks of the step.

A step moves bodies along straight lines, while the points that touch go round. So a contact that
sticks is to have no slip at mid-step, and overlap that turning explains is closed like a gap.
That makes both of second order.
"""

from ..contact.narrow_phase import SLOP
from ..kernels.primitives import (
    Array,
    Index,
    Real,
    Vector,
    any_of,
    each,
    kernel,
    law,
    number,
    span,
    sqrt,
    summing_kernel,
    vector,
    where,
)
from ..kernels.reductions import greatest
from ..laws.contacts import across, mixed_friction, mixed_rolling_friction
from ..laws.vectors import (
    add,
    choose,
    cross,
    direction_of,
    dot,
    has_length,
    larger,
    norm,
    put_vector,
    scale,
    smaller,
    subtract,
)
from ..model.contact_tables import PLANE, SHAPE, SHAPE_INDEX, Shapes
from ..model.impulse_tables import (
    APPLIED,
    ASLEEP,
    BEFORE,
    END,
    FIRST_ROLLING,
    HELD_BODY,
    IMPULSE,
    ITEM,
    ITEMS,
    NODE,
    ROLLING,
    SPENT,
    TIMING,
    UNBOUNDED,
    Held,
    Items,
)
from .items import begin

# What one step may take at Standard accuracy:
_SWAY, _KEYED_SWAY = 0.2, 0.08  # rad
_THIN = 0.1  # of a pair's half widths, as the sag of the arc on which a point turns
_TIED_SAG = 0.01  # of the smaller shape's size, likewise, for the parts of a mechanism
_TRAVEL = 1.0  # sizes of the smaller shape
DENT = 0.01  # likewise: how far a contact that is already so deep may close further
STRUCK = 6.0  # times the steps that a mechanism needs otherwise, around a bounce
_BOUNCE_PHASE, _OF_LOSS = 0.015, 0.02  # rad of a spring's ringing; a share of the lost energy
_MOST_SPRUNG = 10.0  # times the least rate
_BENT = 0.75  # of h² × a point's acceleration: ½, and some to spare
_AT_REST = 1e-4  # sizes per second
_AHEAD = 1.5  # steps: slip that would turn round within them has come to rest


@law
def closing_target(clearance: Real, shifted: Real, step: float) -> Real:
    """A blow has `shifted` the contact. That is no overlap, so it must not push bodies apart."""
    target = -(clearance + shifted) / step
    return where(shifted != 0.0, smaller(target, 0.0), target)


@law
def _velocity_at(speeds: Array, n: Index, arm: Vector) -> Vector:
    return add(vector(speeds, 0, n), cross(vector(speeds, 3, n), arm))


@law
def _rolling_past(idle: Vector, arm: Vector, normal: Vector) -> Vector:
    """How fast a round surface runs through its point of contact. A flat end does not."""
    rolls = dot(idle, normal) ** 2 < 0.998 * dot(idle, idle)
    return scale(cross(idle, arm), where(rolls, 1.0, 0.0))


@kernel
def _hold_statically(shapes: Shapes, items: Items, held: Held, count: int, step: float) -> None:
    """A contact that does not slip, or is about to stop, has the static friction."""
    table, ends, before = items.item.T, items.ends.T, items.speeds[BEFORE]
    for c in each(0, count):
        a, b, normal = ends[END.a, c], ends[END.b, c], vector(table, ITEM.normal, c)
        arm_a, arm_b = vector(table, ITEM.arm, c), vector(table, ITEM.arm + 3, c)
        slip = across(
            subtract(_velocity_at(before, b, arm_b), _velocity_at(before, a, arm_a)), normal
        )
        gain = subtract(
            _velocity_at(held.acceleration, b, arm_b), _velocity_at(held.acceleration, a, arm_a)
        )
        bent = abs(number(table, ITEM.slip, c)) + abs(number(table, ITEM.slip + 1, c))
        rests = norm(slip) < _AT_REST * number(table, ITEM.size, c) + 2.0 * bent
        rests = rests | (dot(slip, slip) + _AHEAD * step * dot(slip, gain) <= 0.0)
        static = mixed_friction(
            number(shapes.shape, SHAPE.static_friction, ends[END.source, c]),
            number(shapes.shape, SHAPE.static_friction, ends[END.other, c]),
        )
        rests = rests & (number(table, ITEM.compliance, c) == 0.0)
        table[ITEM.friction, c] = larger(number(table, ITEM.friction, c), where(rests, static, 0.0))


@summing_kernel
def _aim(items: Items, lightness: Array, count: int, step: float) -> None:
    table, ends, before = items.item.T, items.ends.T, items.speeds[BEFORE]
    for c in each(0, count):
        a, b, normal = ends[END.a, c], ends[END.b, c], vector(table, ITEM.normal, c)
        arm_a, arm_b = vector(table, ITEM.arm, c), vector(table, ITEM.arm + 3, c)
        spin_a, spin_b = vector(before, 3, a), vector(before, 3, b)
        round_a, round_b = cross(spin_a, arm_a), cross(spin_b, arm_b)
        apart = subtract(add(vector(before, 0, b), round_b), add(vector(before, 0, a), round_a))
        idle_a, idle_b = (
            vector(items.node, NODE.idle_spin, a),
            vector(items.node, NODE.idle_spin, b),
        )
        lead_a, lead_b, carrier = round_a, subtract(round_b, apart), spin_b
        if has_length(idle_a) or has_length(idle_b):
            past_a = _rolling_past(idle_a, arm_a, normal)
            past_b = _rolling_past(idle_b, arm_b, normal)
            # The point of contact goes with the shape that rolls more. This is its speed over A.
            b_rolls = dot(past_b, past_b) > dot(past_a, past_a)
            over_a = choose(b_rolls, subtract(apart, past_b), scale(past_a, -1.0))
            lead_a, lead_b = add(lead_a, over_a), add(lead_b, over_a)
            carrier = choose(b_rolls, spin_a, spin_b)
        bias = subtract(cross(spin_b, lead_b), cross(spin_a, lead_a))
        # The bias turns with the carrier: by h/2 as `apart` lags, and by h/3 within the step.
        bias = add(bias, scale(cross(carrier, bias), 5.0 / 6.0 * step))
        aside = where(abs(normal[0]) < 0.7, 1.0, 0.0)
        tangent = direction_of(cross(normal, (aside, 1.0 - aside, 0.0)))
        put_vector(table, ITEM.tangent, c, tangent)
        table[ITEM.slip, c] = -0.5 * step * dot(bias, tangent)
        table[ITEM.slip + 1, c] = -0.5 * step * dot(bias, cross(normal, tangent))

        sway_a, sway_b = number(items.node, NODE.sway, a), number(items.node, NODE.sway, b)
        speed, gap = norm(apart), number(table, ITEM.gap, c)
        inward = number(items.node, NODE.whirl, a) * norm(arm_a)
        inward = inward + number(items.node, NODE.whirl, b) * norm(arm_b)
        inward = inward + 2.0 * (sway_a + sway_b) * speed
        closing, bend = -dot(apart, normal), _BENT * step * step * inward
        # To part faster than it closes would add energy.
        explained = smaller(bend, step * larger(closing, 0.0))
        counts = (number(table, ITEM.compliance, c) > 0.0) | (
            gap > SLOP * number(table, ITEM.size, c)
        )
        table[ITEM.clearance, c] = where(counts, gap, larger(smaller(gap, bend), -explained))
        table[ITEM.closing, c] = closing
        table[ITEM.free_mobility, c] = lightness[a] + lightness[b]
        table[ITEM.need, c] = larger(
            sway_a / _SWAY, sway_b / where(lightness[b] > 0.0, _SWAY, _KEYED_SWAY)
        )
        table[ITEM.inward, c], table[ITEM.speed, c] = inward, speed


@law
def _need_of_bounce(items: Items, c: Index, step: float, least_rate: float) -> Real:
    """The energy that a bounce misses goes with the square of a turn or a spring's phase in a step.

    It is kept small beside what the bounce takes anyway.
    """
    table, ends, own, ringing = (
        items.item.T,
        items.ends.T,
        items.node[NODE.need],
        items.node[NODE.ringing],
    )
    a, b, lost = ends[END.a, c], ends[END.b, c], 1.0 - table[ITEM.restitution, c] ** 2
    phase = sqrt(_BOUNCE_PHASE**2 + _OF_LOSS * abs(lost))
    sprung = smaller(larger(ringing[a], ringing[b]) / phase, _MOST_SPRUNG * least_rate)
    way = larger(table[ITEM.gap, c], SLOP * table[ITEM.size, c])
    strikes = (step * table[ITEM.closing, c] > way) & (table[ITEM.restitution, c] > 0.0)
    return where(strikes, larger(STRUCK * larger(own[a], own[b]), sprung), 0.0)


@kernel
def complete(
    shapes: Shapes, items: Items, held: Held, count: int, step: float, most: float
) -> float:
    """Returns the steps a second that the contacts need. Mere speed asks for at most `most`."""
    table, ends, shape = items.item.T, items.ends.T, shapes.shape
    _aim(items, items.node[NODE.lightness], count, step)
    for c in span(0, count):
        a, b = ends[END.source, c], ends[END.other, c]
        kind = shapes.index[SHAPE_INDEX.kind, b]
        other = number(shape, SHAPE.inner, b)  # endless for a surface, which has no thickness
        width = number(shape, SHAPE.inner, a) + where((kind > PLANE) & (other > 1e20), 0.0, other)
        tied = items.node[NODE.tied][ends[END.a, c]] + items.node[NODE.tied][ends[END.b, c]]
        sag = smaller(_THIN * width, where(tied > 0.0, _TIED_SAG, 1.0) * table[ITEM.size, c])
        thin = sqrt(0.5 * table[ITEM.inward, c] / sag)
        quick = (kind != PLANE) * table[ITEM.speed, c] / (_TRAVEL * table[ITEM.size, c])
        dent, is_hard = DENT * table[ITEM.size, c], table[ITEM.compliance, c] == 0.0
        sinks = is_hard & (table[ITEM.gap, c] < -dent)
        if any_of(sinks):
            closing = larger(table[ITEM.closing, c], 0.0)
            quick = larger(quick, sinks * sqrt(closing / (step * dent)))
        if items.surfaces.bounce:
            quick = larger(
                quick,
                where(
                    tied > 0.0, _need_of_bounce(items, c, step, held.timing[TIMING.least_rate]), 0.0
                ),
            )
        table[ITEM.need, c] = larger(larger(table[ITEM.need, c], thin), smaller(quick, most))
        table[ITEM.least, c] = table[ITEM.grip, c] = 0.0
        table[ITEM.greatest, c] = UNBOUNDED
        if items.surfaces.resist_rolling:
            table[ITEM.rolling, c] = is_hard * mixed_rolling_friction(
                number(shape, SHAPE.rolling_friction, a), number(shape, SHAPE.rolling_friction, b)
            )
    for kind in (IMPULSE, SPENT, APPLIED):
        for k in span(0, 3 * count):
            items.amounts[kind, k] = 0.0
    if items.surfaces.stick:
        _hold_statically(shapes, items, held, count, step)
    return greatest(items.item[:count, ITEM.need])


@kernel
def touches_sleeper(items: Items, held: Held, count: int) -> bool:
    status, found, sleeps = held.body[HELD_BODY.status], False, False
    for b in span(0, len(status)):
        sleeps = sleeps or any_of(status[b] == ASLEEP)
    for c in span(0, count if sleeps else 0):
        a, b = items.ends[c, END.a], items.ends[c, END.b]
        b = where(b < len(status), b, a)
        found = found or any_of((status[a] == ASLEEP) | (status[b] == ASLEEP))
    return found


@kernel
def add_rolling(items: Items, contacts: int, first: int) -> int:
    """Add an item for each contact that resists rolling, from `first` on. Returns the new count."""
    items.counts[FIRST_ROLLING] = count = first
    for c in range(contacts if items.surfaces.resist_rolling else 0):
        contact, item = items.item[c], items.item[count]
        if contact[ITEM.rolling] > 0.0:
            begin(
                items,
                count,
                items.ends[c, END.a],
                items.ends[c, END.b],
                c,
                ROLLING,
                (0.0, 0.0, 0.0),
            )
            for k in span(0, ITEM.normal):
                item[k] = 0.0
            item[ITEM.rolling], item[ITEM.restitution] = contact[ITEM.rolling], 0.0
            item[ITEM.free_mobility] = contact[ITEM.free_mobility] / contact[ITEM.size] ** 2
            count += 1
    items.counts[ITEMS] = count
    return count
