"""Least squares for motion: Levenberg–Marquardt over a stretch of time that grows.

Over many cycles the error has a valley for each cycle that the model may slip. Over a part of one
cycle it has a single valley, and each longer stretch then starts inside the right one.
"""

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

import numpy as np

from ..errors import SceneError, SimulationError
from ..kernels.primitives import Array

Result = TypeVar("Result")
Work = Generator[None, None, Result]
"""A job that pauses now and then."""
Predict = Callable[[Array, int], Work[Array]]
"""From sets of values (sets, unknowns) and a count to the first positions (sets, count, axes)."""

_GROWTH = 2.5  # of the stretch of time
_LONGEST_STEP = 1.0  # in a value's logarithm, or in multiples of a signed value's size
_GUESS_SPREAD = 2.0  # how far off a guess is taken to be, likewise, while the stretch is short
_NUDGE = 2e-4  # well above the rounding of a 32-bit setting
_STRAIGHT = 5e-3  # over a step this short the slopes hold, so it needs no run
_ALIKE = 3e-3  # unknowns whose effects differ by less than this share cannot be told apart
_MOST_STEPS, _MOST_LAST_STEPS = 8, 30


class Fitted(NamedTuple):
    values: Array
    uncertainties: Array  # one standard deviation; infinite for what the data leaves open
    error: float  # the root mean square of the distance
    positions: Array  # (times, axes)
    confounded: list[list[int]]  # groups of unknowns that trade off; alone, one has no effect
    converged: bool


class _Point(NamedTuple):
    place: Array  # the unknowns, in the scale of the search
    misses: Array  # (count, axes)
    slopes: Array  # (count, axes, unknowns)


class Fit:
    """`observed` is (times, axes). What is `positive` is sought by its logarithm."""

    def __init__(
        self, predict: Predict, observed: Array, guesses: Sequence[float], positive: Sequence[bool]
    ) -> None:
        self._predict, self._observed = predict, observed
        self._guesses, self._positive = np.array(guesses, dtype=float), np.array(positive)
        self._sizes = np.maximum(np.abs(self._guesses), 1.0)
        self._travel = np.linalg.norm(observed - observed[0], axis=1)
        self.done = 0.0  # a share, for showing progress

    def _values(self, places: Array) -> Array:
        grown = self._guesses * np.exp(np.where(self._positive, places, 0.0))
        return np.where(self._positive, grown, self._guesses + places * self._sizes)

    def _look(self, place: Array, count: int, centred: bool = False) -> Work[_Point]:
        nudges = _NUDGE * np.eye(len(place))
        places = place + np.vstack([0 * place, nudges, *([-nudges] if centred else [])])
        found = yield from self._predict(self._values(places), count)
        ahead, behind = found[1 : len(place) + 1], found[len(place) + 1 :] if centred else found[0]
        slopes = (ahead - behind) / (_NUDGE * (1 + centred))
        return _Point(place, found[0] - self._observed[:count], np.moveaxis(slopes, 0, -1))

    def _leave_zero(self, count: int) -> Work[None]:
        """Zero has no logarithm, so such a guess is raised until it just begins to matter."""
        for i in np.flatnonzero(self._positive & (self._guesses == 0)):
            sets = np.array([self._guesses, self._guesses])
            for power in range(-9, 7):
                sets[1, i] = 10.0**power
                without, found = yield from self._predict(sets, count)
                if np.abs(found - without).max() > 1e-3 * self._travel.max():
                    self._guesses[i] = sets[1, i]
                    break

    def _scan(self, count: int) -> Work[Array]:
        """Try each guess a few times larger and smaller, in case even this stretch is too long."""
        place = np.zeros(len(self._guesses))
        moves = np.kron([[-1.6], [-0.8], [0.8], [1.6]], np.eye(len(place))[self._positive])
        for _ in range(2):
            places = place + np.vstack([0 * place, moves])
            with suppress(SceneError, SimulationError):
                found = yield from self._predict(self._values(places), count)
                costs = np.square(found - self._observed[:count]).sum(axis=(1, 2))
                if costs.min() < 0.5 * costs[0] - count * (0.02 * self._travel.max()) ** 2:
                    place = places[costs.argmin()]
                    continue
            break
        return place

    def _descend(self, place: Array, count: int, is_last: bool) -> Work[tuple[_Point, bool]]:
        """A short stretch may say nothing of some unknown, so the guesses then count a little."""
        point, damping = (yield from self._look(place, count, is_last)), 1e-6
        for _ in range(_MOST_LAST_STEPS if is_last else _MOST_STEPS):
            slopes, misses = point.slopes.reshape(-1, len(place)), point.misses.ravel()
            variance = float(misses @ misses) / len(misses) + 1e-30
            doubt = variance + (0.0 if is_last else (0.01 * self._travel.max()) ** 2)
            leash = doubt / _GUESS_SPREAD**2
            prior = 0.0 if is_last else leash
            normal, gradient = slopes.T @ slopes, slopes.T @ misses + prior * point.place
            step = _step(normal + np.diag(damping * np.diag(normal) + leash), gradient)
            gain = -2 * gradient @ step - step @ normal @ step - prior * step @ step
            enough = 0.02 * variance if is_last else max(doubt, 0.05 * variance * len(misses))
            if (
                gain < max(enough, 1e-4 * variance * len(misses) * is_last)
                or np.abs(step).max() < 1e-6
            ):
                return point, True
            change = point.slopes @ step
            is_short = np.abs(step).max() < _STRAIGHT and damping < _STRAIGHT
            if is_short and np.abs(change).max() < _STRAIGHT * self._travel.max():
                return _Point(point.place + step, point.misses + change, point.slopes), True
            trial = None
            with suppress(SceneError, SimulationError):  # such values are simply no better
                trial = yield from self._look(point.place + step, count, is_last)
            if trial is not None and _cost(trial, prior) < _cost(point, prior):
                point, damping = trial, max(damping / 10, 1e-6)
            else:
                damping = max(10 * damping, 0.1)
        return point, False

    def _counts(self) -> list[int]:
        total = len(self._observed)
        under_way = int(np.argmax(self._travel >= 0.5 * self._travel.max())) + 1
        first = min(max(min(under_way, total // 8), 2 + len(self._guesses)), total)
        stages = math.ceil(math.log(total / first, _GROWTH))
        return np.geomspace(first, total, stages + 1).round().astype(int).tolist()

    def run(self) -> Work[Fitted]:
        *counts, total = stages = self._counts()
        yield from self._leave_zero(max(total // 4, stages[0]))
        place = yield from self._scan(stages[0])
        for count in counts:
            place = (yield from self._descend(place, count, is_last=False))[0].place
            self.done += count / sum(stages)
        point, converged = yield from self._descend(place, total, is_last=True)
        values = self._values(point.place)
        spreads, confounded = _spreads(point, float(self._travel.max()))
        with np.errstate(invalid="ignore"):
            scaled = spreads * np.where(self._positive, values, self._sizes)
        return Fitted(
            values,
            np.where(np.isfinite(spreads), scaled, np.inf),
            math.sqrt(np.square(point.misses).sum() / total),
            point.misses + self._observed,
            confounded,
            converged,
        )


def _cost(point: _Point, prior: float) -> float:
    return float(np.square(point.misses).sum() + prior * point.place @ point.place)


def _step(normal: Array, gradient: Array) -> Array:
    """The Gauss–Newton step, turned towards the gradient until it is short enough."""
    curvatures, directions = np.linalg.eigh(normal)
    along, shift = directions.T @ gradient, max(1e-16 * curvatures[-1] - curvatures[0], 0.0)
    while np.abs(step := -directions @ (along / (curvatures + shift))).max() > _LONGEST_STEP:
        shift = 1.5 * shift + 0.2 * abs(curvatures[0]) + 1e-16 * curvatures[-1]
    return step


def _spreads(point: _Point, travel: float) -> tuple[Array, list[list[int]]]:
    """Standard deviations in the scale of the search, and the groups that are confounded.

    Each axis has its own noise. Misses that run alike from one time to the next are worth fewer
    independent ones, by (1 − ρ)/(1 + ρ) for a correlation ρ between neighbours.
    """
    count, axes, unknowns = point.slopes.shape
    slopes, misses = point.slopes.reshape(-1, unknowns), point.misses
    effects = np.linalg.norm(slopes, axis=0)
    idle = effects <= 1e-4 * travel * math.sqrt(count)
    units = np.where(idle, 0.0, slopes / np.where(idle, 1.0, effects))
    squares, directions = np.linalg.eigh(units.T @ units + np.diag(1.0 * idle))
    weak = squares < _ALIKE**2
    inverse = directions[:, ~weak] / squares[~weak] @ directions[:, ~weak].T
    power = np.square(misses).sum(axis=0) + 1e-300
    likeness = np.clip((misses[1:] * misses[:-1]).sum(axis=0) / power, 0.0, 1 - 2 / count)
    variances = power / max(count - unknowns / axes, 1) * (1 + likeness) / (1 - likeness)
    spreads = np.sqrt(np.square(inverse @ units.T) @ np.tile(variances, count))
    spreads = spreads / np.where(idle, 1.0, effects)
    tied = np.abs(directions[:, weak] @ directions[:, weak].T) > 1e-3
    open_ended = idle | tied.any(axis=0)
    deviations = np.sqrt(np.diag(inverse)) + 1e-300
    vague = (spreads > 0.5) & ~idle  # the noise hides what little sets them apart
    tied |= (np.abs(inverse) > 0.99 * np.outer(deviations, deviations)) & np.outer(vague, vague)
    groups = {tuple(np.flatnonzero(row).tolist()) for row in np.linalg.matrix_power(tied, unknowns)}
    confounded = [list(group) for group in sorted(groups) if len(group) > 1]
    return np.where(open_ended, np.inf, spreads), confounded + [
        [i] for i in np.flatnonzero(idle).tolist()
    ]
