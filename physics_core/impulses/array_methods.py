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

_LOOK = 5  # iterations between two looks at the error
_BOLD, _SPARE = 2.6, 3.0  # an item's stride is _BOLD / (those that share its body + _SPARE)
_OPEN = 0.45  # what an item counts for among those while it is open and bears no load
_HEAD_START, _BRAKING = 12, 7  # iterations: the momentum is age / (age + _BRAKING)
_MOST_FAILURES = 5  # make a stride safe whatever the geometry
_TRUST = 100.0  # Newton's step changes an impulse by at most about this many times its size
_STIFFEST = 1e10  # of an item's own inertia
_ASSEMBLY = 10  # items: so many more are solved in the time that the bodies' matrix takes to build
_UNIT = np.eye(2)[:, :, None]


class Solution(NamedTuple):
    impulses: Array
    errors: Array  # the greatest of each item, as a speed

    def meets(self, tolerance: float) -> bool:
        return greatest(self.errors) <= tolerance


def descend(problem: Problem, free: Array, guess: Array, most: int, tolerance: float) -> Solution:
    """Nesterov's method, which starts afresh when it overshoots and shortens a stride that fails.

    Each item takes its share of a body's inertia, so that all can move at once. Progress is judged
    only every few iterations, as that costs as much as one. Those of a failed stride are free.
    """
    sharing = problem.sharing(np.where((guess[0] != 0.0) | (free[0] < 0.0), 1.0, _OPEN))
    strides, age = problem.inertia * (_BOLD / (sharing + _SPARE)), _HEAD_START
    weights, ahead, impulses = 1.0 / (strides + TINY), guess, guess
    rates, left = free + problem.effect(guess), most
    for _ in range(most // _LOOK + _MOST_FAILURES):
        judged = new = change = before = rates_before = impulses
        for _ in range(_LOOK):
            new, age, left = problem.project(ahead - strides * rates), age + 1, left - 1
            change, impulses, before, rates_before = new - impulses, new, ahead, rates
            ahead = new + age / (age + _BRAKING) * change if left else new
            rates = free + problem.effect(ahead)
        misses, way = (new - before) * weights, ahead - before
        if greatest(np.abs(misses).ravel()) <= tolerance:
            break
        if np.vdot(way, rates - rates_before) > 1.3 * np.vdot(way, way * weights):
            strides, weights, impulses, left = 0.7 * strides, weights / 0.7, judged, left + _LOOK
        elif left <= 0:
            break
        elif np.vdot(misses, change) >= 0.0:
            continue
        ahead, rates, age = impulses, free + problem.effect(impulses), _HEAD_START
    if ahead is not impulses:
        rates = free + problem.effect(impulses)
    return Solution(impulses, problem.errors(impulses, rates).max(axis=0))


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


def _solve_by_items(problem: Problem, matrix: Array, change: Array) -> Array:
    """Solves (1 + G·J·W·Jᵀ)·δ = change for the impulses δ."""
    count, system = problem.count, np.empty_like(problem.matrix)
    rows = [whole.reshape(3, count, -1).swapaxes(0, 1) for whole in (problem.matrix, system)]
    np.matmul(matrix, *rows)
    system.ravel()[:: 3 * count + 1] += 1.0
    return np.linalg.solve(system, change.ravel()).reshape(3, -1)


def _solve_by_bodies(problem: Problem, matrix: Array, change: Array) -> Array:
    """The same by way of the bodies' speeds, which are few however many points touch."""
    (_, response, entries), (each, pairs) = problem.moved, problem.by_item
    size, stiff = len(response) + 6, matrix @ each
    parts = each.transpose(0, 2, 1) @ stiff
    system = response @ np.bincount(pairs, parts.ravel(), size * size).reshape(size, size)[:-6, :-6]
    system.ravel()[:: len(system) + 1] += 1.0
    wrenches = np.bincount(
        entries.ravel(), einsum("kin,kn->in", problem.jacobian, change).ravel(), size
    )
    speeds = np.zeros(size)
    speeds[:-6] = np.linalg.solve(system, response @ wrenches[:-6])
    return change - einsum("nki,in->kn", stiff, speeds[entries])


def _newton_step(problem: Problem, impulses: Array, rates: Array, error: float) -> Array:
    base, matrix = _linearised(problem, impulses, rates, error)
    change = base - impulses - einsum("nij,jn->in", matrix, rates)
    has_few_items = problem.is_small and problem.count <= 2 * len(problem.moved[0]) + _ASSEMBLY
    method = _solve_by_items if has_few_items else _solve_by_bodies
    return impulses + method(problem, matrix, change)


def newton(problem: Problem, free: Array, guess: Array, most: int, tolerance: float) -> Solution:
    """The semi-smooth method of Alart and Curnier. Returns the best that it came across."""
    impulses, best, least = guess, guess, np.inf
    for left in range(most, -1, -1):
        rates = free + problem.effect(impulses)
        errors = problem.errors(impulses, rates)
        error = greatest(errors.ravel())
        if error <= tolerance:
            last = impulses - problem.inertia / problem.sharing() * rates  # exact for a lone item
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
