"""Chooses how each cluster of a `Problem` is solved."""

import numpy as np

from ..kernels.primitives import Array
from ..laws.vectors import TINY
from ..model.node_packing import components
from .array_methods import Solution, descend, newton
from .array_problem import Problem
from .sweeps import TOLERANCE

_FEW_BODIES, _MOST_BODIES = 12, 128  # of a cluster that always gets Newton's method, or ever does
_ROUNDS, _NEWTON_STEPS, _DESCENT = 3, 7, 40
_JARRED_DESCENT = 120
_MOST_PARCELS = 8


def clusters_of(problem: Problem) -> tuple[Array, Array]:
    """For each item and for each body, the first body of its cluster."""
    count = len(problem.response.own) - 1
    a, b = problem.ends.min(axis=0), problem.ends.max(axis=0)
    ties = [(a, np.where(b < count, b, a))]
    ties += [(pushed, 0 * pushed + pushed[0]) for _, pushed, _ in problem.response.rigs]
    label = components(count + 1, *np.hstack(ties))
    return label[a], label[:-1]


def _tolerance(free: Array, share: float) -> float:
    return share * float(1e-3 * np.abs(free).max() - min(free[0].min(), 0.0)) + TINY


def _solve_exactly(
    problem: Problem, free: Array, guess: Array, share: float, rounds: int
) -> Solution:
    tolerance = _tolerance(free, share)
    found = newton(problem, free, guess, _NEWTON_STEPS, tolerance)
    for left in range(rounds - 1, -1, -1):
        if found.meets(tolerance):
            break
        found = descend(problem, free, found.impulses, _DESCENT, tolerance)
        if left:
            found = newton(problem, free, found.impulses, _NEWTON_STEPS, tolerance)
    return found


def _parcels(clusters: Array, sizes: Array) -> list[list[int]]:
    """Small clusters are solved together, as the count of calls is all that they cost."""
    parcels, room = [], 0
    for cluster in clusters.tolist():
        if sizes[cluster] > room:
            parcels.append([])
            room = _FEW_BODIES
        parcels[-1].append(cluster)
        room -= sizes[cluster]
    return parcels


def solve(
    problem: Problem,
    free: Array,
    guess: Array,
    lively: Array,
    jarring: Array,
    share: float = TOLERANCE,
) -> Array:
    """The impulses. A large cluster with a `lively` item gets only as far as a budget allows.

    That grows while an error is above the item's `jarring` speed. An error within a `share` of the
    closing speeds counts as none.
    """
    guess = problem.project(guess * (problem.inertia > 0.0))
    if problem.is_small:
        return _solve_exactly(problem, free, guess, share, _ROUNDS).impulses
    tolerance, (cluster, of_body) = _tolerance(free, share), clusters_of(problem)
    count = len(of_body) + 1
    # What bore a blow in the last step would throw the bodies apart in this one.
    work, spring = (
        np.bincount(cluster, (guess * u).sum(axis=0), count) for u in (free, problem.effect(guess))
    )
    guess *= np.clip(-work / (spring + TINY), 0.0, 1.0)[cluster]
    impulses, errors = descend(problem, free, guess, _DESCENT, tolerance)
    moved = np.flatnonzero(np.bincount(problem.ends.ravel(), minlength=count)[:-1])
    sizes = np.bincount(of_body[moved], minlength=count)
    is_open, is_lively, is_jarred = (
        np.bincount(cluster, flags, count) > 0
        for flags in (errors > tolerance, lively, errors > jarring)
    )
    is_few = (sizes <= _FEW_BODIES) & (sizes[is_open].sum() <= _MOST_PARCELS * _FEW_BODIES)
    is_exact = is_open & (is_few | (~is_lively & (sizes <= _MOST_BODIES)))
    for parcel in _parcels(np.flatnonzero(is_exact), sizes):
        chosen = np.flatnonzero(np.isin(cluster, parcel))
        rounds = _ROUNDS if sizes[parcel[0]] <= _FEW_BODIES else 1
        found = _solve_exactly(
            problem.part(chosen), free[:, chosen], impulses[:, chosen], share, rounds
        )
        impulses[:, chosen] = found.impulses
    if len(chosen := np.flatnonzero((is_jarred & ~is_exact)[cluster])):
        enough = 0.5 * float(jarring[chosen].min())
        found = descend(
            problem.part(chosen), free[:, chosen], impulses[:, chosen], _JARRED_DESCENT, enough
        )
        impulses[:, chosen] = found.impulses
    return impulses
