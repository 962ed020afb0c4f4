"""Two ways to solve a `Problem`, each from a guess and for the rates `free` that no impulse leaves.

Accelerated projected gradients cost little for each iteration, but are slow in a stack or under a
heavy body. Newton's method is exact within a few, if it converges at all.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array
from ..laws.vectors import TINY
from .array_problem import Problem

_LOOK = 4  # iterations between two looks at the error
_BOLD = 1.7  # times the step that is safe whatever the geometry
_TRUST = 100.0  # Newton's step changes an impulse by at most about this many times its size
_STIFFEST = 1e10  # of an item's own inertia


class Solution(NamedTuple):
    impulses: Array
    errors: Array  # the greatest of each item, as a speed

    def meets(self, tolerance: float) -> bool:
        return bool(self.errors.max() <= tolerance)


def descend(problem: Problem, free: Array, guess: Array, most: int, tolerance: float) -> Solution:
    """Nesterov's method, which starts afresh when it overshoots and shortens a stride that fails.

    Each item takes its share of a body's inertia, so that all can move at once. Progress is judged
    only every few iterations, as that costs as much as one.
    """
    strides, impulses, age = problem.inertia * (_BOLD / (problem.sharing + _BOLD)), guess, 0
    weights, rates = 1.0 / (strides + TINY), free + problem.effect(guess)
    ahead, rates_ahead, change = impulses, rates, impulses
    for _ in range(most // _LOOK):
        judged = impulses, rates
        for left in range(_LOOK - 1, -1, -1):
            new, age = problem.project(ahead - strides * rates_ahead), age + 1
            change, impulses = new - impulses, new
            if left:
                ahead = new + age / (age + 3) * change
                rates_ahead = free + problem.effect(ahead)
        rates, step = free + problem.effect(impulses), impulses - ahead
        misses = step * weights
        if np.abs(misses).max() <= tolerance:
            break
        if np.vdot(step, rates - rates_ahead) > 1.3 * np.vdot(step, misses):
            strides, weights, age = 0.7 * strides, weights / 0.7, 0
            impulses, rates = judged
        if age == 0 or np.vdot(misses, change) < 0.0:
            ahead, rates_ahead, age = impulses, rates, 0
        else:
            ahead = impulses + age / (age + 3) * change
            rates_ahead = free + problem.effect(ahead)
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
    push, most = problem.limits(wanted[0])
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
    matrix[:, 1:, 1:] = (across * (np.eye(2)[:, :, None] - way[:, None] * way)).T
    return base, matrix


def _newton_step(problem: Problem, impulses: Array, rates: Array, error: float) -> Array:
    """Solved for the bodies' speeds, which are few however many points touch."""
    base, matrix = _linearised(problem, impulses, rates, error)
    (_, response, entries), each = problem.moved, problem.jacobian.transpose(2, 0, 1)
    size = len(response) + 6
    pairs = entries.T[:, :, None] * size + entries.T[:, None]
    stiff = matrix @ each
    parts = each.transpose(0, 2, 1) @ stiff
    system = (
        response
        @ np.bincount(pairs.ravel(), parts.ravel(), size * size).reshape(size, size)[:-6, :-6]
    )
    system.flat[:: len(system) + 1] += 1.0
    change = base - impulses - np.einsum("nij,jn->in", matrix, rates)
    wrenches = np.bincount(
        entries.ravel(), np.einsum("kin,kn->in", problem.jacobian, change).ravel(), size
    )
    speeds = np.zeros(size)
    speeds[:-6] = np.linalg.solve(system, response @ wrenches[:-6])
    return impulses + change - np.einsum("nki,in->kn", stiff, speeds[entries])


def newton(problem: Problem, free: Array, guess: Array, most: int, tolerance: float) -> Solution:
    """The semi-smooth method of Alart and Curnier. Returns the best that it came across."""
    impulses, best, least = guess, guess, np.inf
    for left in range(most, -1, -1):
        rates = free + problem.effect(impulses)
        errors = problem.errors(impulses, rates)
        error = float(errors.max())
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
