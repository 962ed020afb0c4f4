"""Bounces, each at its own moment within the step.

They are taken one pair of shapes at a time, so that a blow travels down a row of balls. An impulse
that comes τ into the step moves a body by τ·Δv less than one at its start: that is the shift.
"""

from ..kernels.blocks import rates_of
from ..kernels.primitives import Array, kernel, law, vector_at
from ..laws.contacts import rebound
from ..laws.vectors import add, put_vector_at, scale
from ..model.impulse_tables import (
    BEFORE,
    END,
    IMPULSE,
    ITEM,
    NOW,
    SHIFT,
    SPENT,
    UNBOUNDED,
    Items,
    Pace,
)
from .items import apply
from .sweeps import sweep

_MOST_ROUNDS = 32
_MOST_SWEEPS = 30
_TOGETHER = 1e-3  # of the size: points this near at the first touch strike as one
_SLOWEST = 2.0  # steps of falling: a slower touch does not bounce
_ZERO = (0.0, 0.0, 0.0)


@law
def parting(items: Items, c: int, speeds: Array) -> float:
    return rates_of(items.jacobian, c, speeds, items.ends[c, END.a], items.ends[c, END.b])[0]


@kernel
def _strike(items: Items, first: int, stop: int, step: float, gravity: float) -> bool:
    """Bounce the points of one pair, if they meet within the step."""
    now, shift, moment = items.speeds[NOW], items.speeds[SHIFT], step
    for c in range(first, stop):
        item, closing = items.item[c], -parting(items, c, now)
        if closing > _SLOWEST * step * max(abs(item[ITEM.pull]), gravity) + 1e-9 * item[ITEM.size]:
            gap = max(item[ITEM.gap], 0.0) + parting(items, c, shift)
            moment = min(moment, max(gap, 0.0) / closing)
    if moment >= step:
        return False
    for c in range(first, stop):
        item, closing = items.item[c], -parting(items, c, now)
        gap = item[ITEM.gap] + parting(items, c, shift) - closing * moment
        leaving = rebound(closing, item[ITEM.restitution], item[ITEM.pull], moment - 0.5 * step)
        item[ITEM.target] = max(leaving, 0.0) if closing > 0.0 else 0.0
        item[ITEM.greatest] = UNBOUNDED if gap < _TOGETHER * item[ITEM.size] else 0.0
    for _ in range(_MOST_SWEEPS):
        changed, whole = sweep(items, items.counting[first:stop], now)
        if changed <= 1e-16 * whole:
            break
    impulses, spent = items.amounts[IMPULSE], items.amounts[SPENT]
    for c in range(first, stop):
        impulse = vector_at(impulses, 3 * c)
        apply(items, c, scale(impulse, -moment), shift)
        put_vector_at(spent, 3 * c, add(vector_at(spent, 3 * c), impulse))
        put_vector_at(impulses, 3 * c, _ZERO)
        items.item[c, ITEM.greatest] = UNBOUNDED
    return True


@law
def _end_of_pair(items: Items, first: int, count: int) -> int:
    ends, stop = items.ends, first + 1
    while (
        stop < count
        and ends[stop, END.source] == ends[first, END.source]
        and ends[stop, END.other] == ends[first, END.other]
        and items.item[stop, ITEM.restitution] > 0.0
    ):
        stop += 1
    return stop


@kernel
def bounce(items: Items, count: int, pace: Pace, gravity: float) -> bool:
    """The first `count` items are contacts with no impulse yet. True if any bounced."""
    lively = bounced = False
    for c in range(count):
        if items.item[c, ITEM.restitution] > 0.0:
            gained = parting(items, c, items.speeds[BEFORE]) - parting(items, c, items.speeds[NOW])
            items.item[c, ITEM.pull], lively = gained / pace.kick, True
    for _ in range(_MOST_ROUNDS):
        if not lively:
            break
        first, lively = 0, False
        while first < count:
            stop = first + 1
            if items.item[first, ITEM.restitution] > 0.0:
                stop = _end_of_pair(items, first, count)
                if _strike(items, first, stop, pace.step, gravity):
                    lively = bounced = True
            first = stop
    return bounced
