"""Bounces, each at its own moment within the step.

In each round, those contacts strike that are the next for both of their rigs. So a blow travels
down a row of balls, and points that meet at once strike as one. An impulse that comes τ into the
step moves a body by τ·Δv less than one at its start: that is the shift.
"""

from ..kernels.primitives import Real, kernel, law, vector_at, where
from ..laws.contacts import impact_work, rebound
from ..laws.vectors import TINY, add, larger, put_vector_at, scale, smaller
from ..model.impulse_tables import (
    BEFORE,
    BENT,
    BLOW,
    BLOWS,
    END,
    GAIN,
    IMPULSE,
    ITEM,
    LAST,
    NODE,
    NOW,
    SHIFT,
    SPENT,
    Items,
    Pace,
)
from .clusters import Cluster, copy_members
from .items import apply, parting, rates
from .sweeps import sweep

MOST_ROUNDS = 64
TOGETHER = 1e-3  # of the size: points this near at the first touch strike as one
NEVER = 1e30
_MOST_SWEEPS = 60
_SLOWEST = 2.0  # steps of falling: a slower touch does not bounce


@law
def moment_of(gap: Real, closing: Real, pull: Real, size: Real, since: Real, pace: Pace) -> Real:
    """When in the step a contact strikes, or `NEVER`. `gap` is that at the step's start."""
    is_quick = closing > _SLOWEST * max(pace.step, pace.kick) * pull + 1e-9 * size
    moment = larger(gap / (abs(closing) + TINY), larger(since, 0.0))
    return where(is_quick & (moment < pace.step), moment, NEVER)


@law
def gained_by(moment: Real, gain: Real, bent: Real, step: float) -> Real:
    """A closing speed at a moment less that at mid-step, from the rates of `GAIN` and `BENT`."""
    return bent - gain * (moment - 0.5 * step)


@law
def leaving_speed(closing: Real, restitution: Real, gained: Real) -> Real:
    """A point that is parting may be driven back by as much, so that no blow adds energy."""
    leaving = larger(rebound(closing, restitution, gained), 0.0)
    return where(closing > 0.0, leaving, restitution * closing)


@law
def share_without_gain(work: Real, work_at_first: Real) -> Real:
    """The share of a blow that adds no energy, which friction on a turning body otherwise can.

    `work_at_first` is what the blow would add if it did not change the speeds.
    """
    gains = work > 1e-9 * abs(work_at_first)
    return where(gains, larger(-work_at_first, 0.0) / (abs(work - work_at_first) + TINY), 1.0)


@law
def _rigs_of(items: Items, c: int) -> tuple[int, int]:
    a, b = items.ends[c, END.a], items.ends[c, END.b]
    return int(items.node[NODE.leader, a]), int(
        items.node[NODE.leader, b if b < len(items.group) else a]
    )


@law
def _gap_at_start(items: Items, c: int) -> float:
    return max(items.item[c, ITEM.gap], 0.0) + parting(items, c, items.speeds[SHIFT])


@kernel
def _find_moments(items: Items, cluster: Cluster, pace: Pace, gravity: float) -> bool:
    earliest, struck, found = items.node[NODE.earliest], items.node[NODE.struck], False
    for b in cluster.bodies:
        earliest[int(items.node[NODE.leader, b])] = NEVER
    for c in cluster.items:
        item = items.item[c]
        if item[ITEM.restitution] > 0.0:
            (a, b), closing = _rigs_of(items, c), -parting(items, c, items.speeds[NOW])
            pull, since = max(abs(item[ITEM.pull]), gravity), max(struck[a], struck[b])
            moment = moment_of(_gap_at_start(items, c), closing, pull, item[ITEM.size], since, pace)
            earliest[a], earliest[b] = min(earliest[a], moment), min(earliest[b], moment)
            item[ITEM.moment], found = moment, found or moment < NEVER
    return found


@law
def _same_pair(items: Items, c: int, other: int) -> bool:
    ends = items.ends
    return ends[c, END.a] == ends[other, END.a] and ends[c, END.b] == ends[other, END.b]


@kernel
def _choose(items: Items, cluster: Cluster, step: float) -> int:
    """List in `Items.chosen` the points of this round, and aim them. Returns their count."""
    earliest, among, first, count = items.node[NODE.earliest], cluster.items, 0, 0
    while first < len(among):
        stop, strikes, before = first, False, count
        while stop < len(among) and _same_pair(items, among[stop], among[first]):
            c, stop = among[stop], stop + 1
            item = items.item[c]
            if item[ITEM.restitution] == 0.0:
                continue
            (a, b), closing = _rigs_of(items, c), -parting(items, c, items.speeds[NOW])
            moment, near = min(earliest[a], earliest[b]), TOGETHER * item[ITEM.size]
            if moment < NEVER and _gap_at_start(items, c) - closing * moment < near:
                strikes = strikes or (
                    (item[ITEM.moment] - moment) * abs(closing) < near and item[ITEM.moment] < NEVER
                )
                gain, bent = (
                    rates(items, c, items.speeds[GAIN]),
                    rates(items, c, items.speeds[BENT]),
                )
                for k in range(3):
                    item[ITEM.gained + k] = gained_by(moment, gain[k], bent[k], step)
                item[ITEM.target] = leaving_speed(
                    closing, item[ITEM.restitution], item[ITEM.gained]
                )
                items.chosen[count], count = c, count + 1
        first, count = stop, count if strikes else before
    return count


@kernel
def _strike(items: Items, cluster: Cluster, count: int) -> None:
    now, last, striking = items.speeds[NOW], items.speeds[LAST], items.chosen[:count]
    impulses, spent, work, work_at_first = items.amounts[IMPULSE], items.amounts[SPENT], 0.0, 0.0
    copy_members(now, last, cluster.bodies)
    for _ in range(_MOST_SWEEPS):
        changed, whole = sweep(items, striking, now)
        if changed <= 1e-20 * whole:
            break
    for c in striking:
        before, after = rates(items, c, last), rates(items, c, now)
        for k in range(3):
            gained = items.item[c, ITEM.gained + k]
            work += impact_work(impulses[3 * c + k], before[k] - gained, after[k] - gained)
            work_at_first += impulses[3 * c + k] * (before[k] - gained)
    share = smaller(share_without_gain(work, work_at_first), 1.0)
    for c in striking:
        impulse = vector_at(impulses, 3 * c)
        if share < 1.0:
            apply(items, c, scale(impulse, share - 1.0), now)
        put_vector_at(spent, 3 * c, add(vector_at(spent, 3 * c), scale(impulse, share)))
        put_vector_at(impulses, 3 * c, (0.0, 0.0, 0.0))


@kernel
def _note_blows(items: Items, cluster: Cluster) -> None:
    now, last, node = items.speeds[NOW], items.speeds[LAST], items.node
    for b in cluster.bodies:
        rig, size = int(node[NODE.leader, b]), 0.0
        for k in range(6):
            size += abs(now[k, b] - last[k, b])
        if size == 0.0:
            continue
        node[NODE.struck, rig] = node[NODE.struck, b] = moment = node[NODE.earliest, rig]
        blow = items.blow[min(items.counts[BLOWS], len(items.blow) - 1)]
        blow[BLOW.body], blow[BLOW.moment] = b, moment
        items.counts[BLOWS] += 1
        for k in range(6):
            blow[BLOW.change + k] = change = now[k, b] - last[k, b]
            items.speeds[SHIFT, k, b] -= moment * change


@kernel
def bounce(items: Items, cluster: Cluster, pace: Pace, gravity: float) -> None:
    """The cluster's contacts have no impulse yet. This is the loop form."""
    for c in cluster.items:
        if items.item[c, ITEM.restitution] > 0.0:
            gained = parting(items, c, items.speeds[BEFORE]) - parting(items, c, items.speeds[NOW])
            items.item[c, ITEM.pull] = gained / pace.kick
    for _ in range(MOST_ROUNDS):
        if not _find_moments(items, cluster, pace, gravity):
            break
        _strike(items, cluster, _choose(items, cluster, pace.step))
        _note_blows(items, cluster)
