"""Chooses how each cluster of a `Problem` is solved."""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array, any_of, einsum
from ..kernels.reductions import greatest
from ..laws.vectors import TINY
from ..model.node_packing import components
from .array_methods import Solution, descend, newton
from .array_problem import Problem

_FEW_BODIES, _MOST_BODIES = 12, 128  # of a cluster that always gets Newton's method, or ever does
_ROUNDS, _NEWTON_STEPS, _DESCENT = 3, 7, 40
_FIRST_DESCENT, _JARRED_DESCENT = 20, 100
_MOST_PARCELS = 8
_FAIR = 300.0  # tolerances
PASSABLE, _STILL = 0.3, 1e-4  # of a jarring error: what loose bodies may keep, moving and at rest


class Leeway(NamedTuple):
    """For each item, what decides how exactly its cluster is solved."""

    lively: Array  # whether it moves
    tied: Array  # whether it is part of a mechanism
    jarring: Array  # the error, as a speed, that is too much even in a pile


def clusters_of(problem: Problem) -> tuple[Array, Array]:
    """For each item and for each body, the first body of its cluster."""
    count = len(problem.response.own) - 1
    a, b = problem.ends[0], problem.ends[1]
    a, b = np.minimum(a, b), np.maximum(a, b)
    ties = [(a, np.where(b < count, b, a))]
    ties += [(pushed, 0 * pushed + pushed[0]) for _, pushed, _ in problem.response.rigs]
    label = components(count + 1, *map(np.concatenate, zip(*ties, strict=True)))
    return label[a], label[:-1]


def _with_any(cluster: Array, flags: Array, count: int) -> Array:
    marked = np.zeros(count, dtype=bool)
    marked[cluster[flags]] = True
    return marked


def _tolerance(free: Array, share: float) -> float:
    return share * (1e-3 * greatest(np.abs(free).ravel()) + max(greatest(-free[0]), 0.0)) + TINY


def _solve_exactly(
    problem: Problem, free: Array, guess: Array, tolerance: float, fair: float, rounds: int
) -> Solution:
    """Redundant contacts that stick stall Newton's method, so a `fair` error ends the rounds."""
    found, fair = newton(problem, free, guess, _NEWTON_STEPS, tolerance), max(fair, tolerance)
    for left in range(rounds - 1, -1, -1):
        if found.meets(fair):
            break
        found = descend(problem, free, found.impulses, _DESCENT, tolerance)
        if left and not found.meets(fair):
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


def solve(problem: Problem, free: Array, guess: Array, leeway: Leeway, share: float) -> Array:
    """The impulses. An error within a `share` of the closing speeds counts as none.

    Descent goes on from step to step, so it makes a steady load exact even where there is leeway.
    A large cluster with leeway gets only as far as a budget allows, which grows while it is jarred.
    """
    guess = problem.project(guess * (problem.inertia > 0.0))
    tolerance = _tolerance(free, share)
    if problem.is_small or len(problem.response.own) <= _FEW_BODIES + 1:
        return _solve_exactly(problem, free, guess, tolerance, _FAIR * tolerance, _ROUNDS).impulses
    cluster, of_body = clusters_of(problem)
    count = len(of_body) + 1
    # What bore a blow in the last step would throw the bodies apart in this one.
    work, spring = (
        np.bincount(cluster, einsum("kn,kn->n", guess, u), count)
        for u in (free, problem.effect(guess))
    )
    guess *= np.minimum(np.maximum(-work / (spring + TINY), 0.0), 1.0)[cluster]
    impulses, errors = descend(problem, free, guess, _FIRST_DESCENT, tolerance)
    is_lively, is_tied = (
        _with_any(cluster, leeway.lively, count),
        _with_any(cluster, leeway.tied, count),
    )
    allowed = np.where(is_tied, 0.0, np.where(is_lively, PASSABLE, _STILL))
    enough = np.maximum(allowed[cluster] * leeway.jarring, tolerance)
    if not any_of(is_open := _with_any(cluster, errors > enough, count)):
        return impulses
    is_jarred = _with_any(cluster, errors > leeway.jarring, count)
    moved = np.bincount(problem.ends.ravel(), minlength=count)[:-1].nonzero()[0]
    sizes = np.bincount(of_body[moved], minlength=count)
    is_few = (sizes <= _FEW_BODIES) & (sizes[is_open].sum() <= _MOST_PARCELS * _FEW_BODIES)
    is_exact = is_open & (is_few | (~is_lively & (sizes <= _MOST_BODIES)))
    clusters = is_exact.nonzero()[0]
    for parcel in _parcels(clusters[allowed[clusters].argsort(kind="stable")], sizes):
        is_chosen = np.zeros(count, dtype=bool)
        is_chosen[parcel] = True
        chosen = is_chosen[cluster].nonzero()[0]
        part, rounds = problem.part(chosen), _ROUNDS if sizes[parcel[0]] <= _FEW_BODIES else 1
        impulses[:, chosen] = _solve_exactly(
            part,
            free.take(chosen, 1),
            impulses.take(chosen, 1),
            float(enough[chosen].min()),
            _FAIR * tolerance,
            rounds,
        ).impulses
    if len(chosen := (is_jarred & ~is_exact)[cluster].nonzero()[0]):
        bearable = 0.5 * float(leeway.jarring[chosen].min())
        found = descend(
            problem.part(chosen),
            free.take(chosen, 1),
            impulses.take(chosen, 1),
            _JARRED_DESCENT,
            bearable,
        )
        impulses[:, chosen] = found.impulses
    return impulses
