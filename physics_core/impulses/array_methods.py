"""Two ways to solve a `Problem`, each from a guess and for the rates `free` that no impulse leaves.

Accelerated projected gradients cost little for each iteration, but are slow in a stack or under a
heavy body. Newton's method is exact within a few, if it converges at all.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array, einsum
from ..kernels.reductions import greatest
from ..laws.vectors import TINY
from .array_problem import Problem

_LOOK = 4  # iterations between two looks at the error
_BOLD = 1.7  # times the step that is safe whatever the geometry
_TRUST = 100.0  # Newton's step changes an impulse by at most about this many times its size
_STIFFEST = 1e10  # of an item's own inertia
_UNIT = np.eye(2)[:, :, None]


class Solution(NamedTuple):
    impulses: Array
    errors: Array  # the greatest of each item, as a speed

    def meets(self, tolerance: float) -> bool:
        return greatest(self.errors) <= tolerance


def descend(problem: Problem, free: Array, guess: Array, most: int, tolerance: float) -> Solution:
    """Nesterov's method, which starts afresh when it overshoots and shortens a stride that fails.

    Each item takes its share of a body's inertia, so that all can move at once. Progress is judged
    only every few iterations, as that costs as much as one.
    """
    strides, age = problem.inertia * (_BOLD / (problem.sharing + _BOLD)), 0
    weights, ahead, impulses = 1.0 / (strides + TINY), guess, guess
    rates = free + problem.effect(guess)
    for _ in range(most // _LOOK):
        judged = new = change = before = rates_before = impulses
        for _ in range(_LOOK):
            new, age = problem.project(ahead - strides * rates), age + 1
            change, impulses, before, rates_before = new - impulses, new, ahead, rates
            ahead = new + age / (age + 3) * change
            rates = free + problem.effect(ahead)
        misses, way = (new - before) * weights, ahead - before
        if greatest(np.abs(misses).ravel()) <= tolerance:
            break
        if np.vdot(way, rates - rates_before) > 1.3 * np.vdot(way, way * weights):
            strides, weights, impulses = 0.7 * strides, weights / 0.7, judged
        elif np.vdot(misses, change) >= 0.0:
            continue
        ahead, rates, age = impulses, free + problem.effect(impulses), 0
    return Solution(impulses, problem.errors(impulses, free + problem.effect(impulses)).max(axis=0))


def _linearised(
    problem: Problem, impulses: Array, rates: Array, error: float
) -> tuple[Array, Array]:
    """Near these values the laws read λ = base − G·u. Returns base, and G as (items, 3, 3).

    A rate that is to be zero gets a stiffness in place of an equation. It goes with the item's
    load, so that redundant items share a change as they share the load.
    """
    inertia, bounds = problem.inertia, problem.bounds
    wanted = impulses - inertia * rates
    push = wanted[0].copy()
    most = problem.limit(push)
    load = np.abs(push) + error * inertia[0]
    stiffness = np.minimum(_TRUST / error * load, _STIFFEST * inertia[0])
    along = stiffness * (push == wanted[0])
    base, matrix = np.empty_like(impulses), np.zeros((problem.count, 3, 3))
    base[0] = np.where(along > 0.0, impulses[0], push)
    if problem.yields:
        along = along / (1.0 + along * bounds.compliance)
    matrix[:, 0, 0] = along
    size = np.hypot(wanted[1], wanted[2]) + TINY
    slides, way = size > most, wanted[1:] / size
    across = np.minimum(inertia[1] * most / (np.abs(size - most) + TINY), stiffness)
    across = np.where(slides, across, stiffness * (inertia[1] > 0.0))
    way = way * slides
    base[1:] = np.where(slides, way * (most + bounds.friction * (base[0] - push)), impulses[1:])
    matrix[:, 1:, 0] = (way * (bounds.friction * along)).T
    matrix[:, 1:, 1:] = (across * (_UNIT - way[:, None] * way)).T
    return base, matrix


def _newton_step(problem: Problem, impulses: Array, rates: Array, error: float) -> Array:
    """Solved for the bodies' speeds, which are few however many points touch."""
    base, matrix = _linearised(problem, impulses, rates, error)
    (_, response, entries), (each, pairs) = problem.moved, problem.by_item
    size, stiff = len(response) + 6, matrix @ each
    parts = each.transpose(0, 2, 1) @ stiff
    system = response @ np.bincount(pairs, parts.ravel(), size * size).reshape(size, size)[:-6, :-6]
    system.ravel()[:: len(system) + 1] += 1.0
    change = base - impulses - einsum("nij,jn->in", matrix, rates)
    wrenches = np.bincount(
        entries.ravel(), einsum("kin,kn->in", problem.jacobian, change).ravel(), size
    )
    speeds = np.zeros(size)
    speeds[:-6] = np.linalg.solve(system, response @ wrenches[:-6])
    return impulses + change - einsum("nki,in->kn", stiff, speeds[entries])


def newton(problem: Problem, free: Array, guess: Array, most: int, tolerance: float) -> Solution:
    """The semi-smooth method of Alart and Curnier. Returns the best that it came across."""
    impulses, best, least = guess, guess, np.inf
    for left in range(most, -1, -1):
        rates = free + problem.effect(impulses)
        errors = problem.errors(impulses, rates)
        error = greatest(errors.ravel())
        if error <= tolerance:
            last = impulses - problem.inertia / problem.sharing * rates  # exact for a lone item
            return Solution(problem.project(last), errors.max(axis=0))
        if (merit := np.vdot(errors * errors, problem.inertia)) < least:
            best, least = impulses, merit
        if not (left and error < np.inf):
            break
        try:
            impulses = _newton_step(problem, impulses, rates, error)
        except np.linalg.LinAlgError:  # the caller goes on by descent
            break
    best = problem.project(best.copy())
    return Solution(best, problem.errors(best, free + problem.effect(best)).max(axis=0))
