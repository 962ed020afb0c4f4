"""The array form of the bounces in `impacts.py`."""

import numpy as np

from ..kernels.primitives import Array
from ..laws.contacts import impact_work
from ..model.impulse_tables import BENT, BLOW, BLOWS, GAIN, ITEM, NODE, NOW, SHIFT, Items, Pace
from .array_clusters import Leeway, clusters_of, solve
from .array_problem import Problem
from .impacts import (
    MOST_ROUNDS,
    NEVER,
    TOGETHER,
    gained_by,
    leaving_speed,
    moment_of,
    share_without_gain,
)

_TOLERANCE = 1e-10  # the errors of many blows add up


def _strike(problem: Problem, rates: Array, leaving: Array, gained: Array) -> Array:
    """The impulses. `gained` is what forces add to the closing speeds by the moment of the blow."""
    free, none = rates.copy(), np.zeros(problem.count)
    free[0] -= leaving
    guess = -problem.inertia * free / problem.sharing()
    impulses = solve(
        problem, free, guess, Leeway(none > 0.0, none == 0.0, none + NEVER), _TOLERANCE
    )
    before = rates - gained
    work = impact_work(impulses, before, before + problem.effect(impulses)).sum(axis=0)
    at_first = (impulses * before).sum(axis=0)
    if (work <= 1e-9 * np.abs(at_first)).all():
        return impulses
    cluster = clusters_of(problem)[0]
    shares = share_without_gain(np.bincount(cluster, work), np.bincount(cluster, at_first))
    return impulses * np.minimum(shares, 1.0)[cluster]


def _note_blows(items: Items, bodies: Array, moments: Array, changes: Array) -> None:
    room = items.blow[items.counts[BLOWS] :][: len(bodies)]
    room[:, BLOW.body], room[:, BLOW.moment] = bodies[: len(room)], moments[: len(room)]
    room[:, BLOW.change :] = changes[: len(room)]
    items.counts[BLOWS] += len(bodies)


def bounce(items: Items, whole: Problem, rates: Array, pace: Pace, gravity: float) -> Array:
    """Change `NOW` and `SHIFT`, and return the blows' impulses. `rates` are those before them."""
    spent, chosen = (
        np.zeros_like(rates),
        np.flatnonzero(items.item[: whole.count, ITEM.restitution]),
    )
    item, rates = items.item[chosen].T, rates[:, chosen]
    pull = (-item[ITEM.closing] - rates[0]) / pace.kick
    gap, size, felt = (
        np.maximum(item[ITEM.gap], 0.0),
        item[ITEM.size],
        np.maximum(abs(pull), gravity),
    )
    moments = moment_of(gap, -rates[0], felt, size, 0.0 * gap, pace)
    if not (moments < NEVER).any():
        return spent
    problem, count = whole.part(chosen), len(whole.response.own) - 1
    problem.parent, leader = None, items.node[NODE.leader, :count].astype(np.int64)
    a, b = items.ends[chosen, :2].T
    rigs = leader[np.array([a, np.where(b < count, b, a)])]
    pair = np.append(0, (np.diff(a) != 0) | (np.diff(b) != 0)).cumsum()
    struck, moves = items.node[NODE.struck], problem.inertia[0] > 0.0
    gain, bent = (problem.rates(items.speeds[kind, :, : count + 1].T) for kind in (GAIN, BENT))
    for _ in range(MOST_ROUNDS):
        closing = -rates[0]
        moments = moment_of(gap, closing * moves, felt, size, struck[rigs].max(axis=0), pace)
        due, earliest = np.flatnonzero(moments < NEVER), np.full(count, NEVER)
        if not len(due):
            break
        np.minimum.at(earliest, rigs[:, due].ravel(), np.tile(moments[due], 2))
        moment, near = earliest[rigs].min(axis=0), TOGETHER * size
        strikes = (moments < NEVER) & ((moments - moment) * abs(closing) < near)
        strikes = (np.bincount(pair, strikes) > 0)[pair] & (gap - closing * moment < near)
        k = np.flatnonzero(strikes)
        gained, part = gained_by(moment[k], gain[:, k], bent[:, k], pace.step), problem.part(k)
        leaving = leaving_speed(closing[k], item[ITEM.restitution, k], gained[0])
        impulses = _strike(part, rates[:, k], leaving, gained)
        spent[:, chosen[k]] += impulses
        change = problem.response.to(part.wrenches(impulses))
        bodies = np.flatnonzero(change.any(axis=1))
        struck[leader[bodies]] = struck[bodies] = when = earliest[leader[bodies]]
        shift = np.zeros_like(change)
        shift[bodies] = -when[:, None] * change[bodies]
        _note_blows(items, bodies, when, change[bodies])
        items.speeds[NOW, :, :count] += change[:-1].T
        items.speeds[SHIFT, :, :count] += shift[:-1].T
        rates, gap = rates + problem.rates(change), gap + problem.rates(shift)[0]
    return spent
