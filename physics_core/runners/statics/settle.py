"""Moves bodies to where their forces balance.

This is L-BFGS, led by forces alone, so that loads without a potential work too. It goes downhill
from the start pose, and so finds the rest that a heavily damped scene would come to.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from ...backends import Backend
from ...kernels.primitives import Array
from ...laws.vectors import multiply, normalise, turn_by
from ...model.packing import body_entries
from ...model.tables import (
    BODY,
    BOUNDS,
    CLOCK,
    CREEP,
    ISLAND,
    LINK,
    LINK_INDEX,
    MOTION,
    READING,
    RESTLESS,
    TURNS,
    Model,
    State,
    Work,
)

_DAMPERS = [LINK.series_stiffness, LINK.damping, LINK.rebound_damping, LINK.stop_damping]
_MOST_EVALUATIONS = 6000
_HISTORY = 24
_BALANCED = 1e-10  # of the imbalance at the start
_NEARLY_BALANCED = 1e-4  # is enough once rounding stops all progress
_FARTHEST = 1e7  # times the island's size: a body that gets here is falling for ever


class _Balance:
    """One island's imbalance, in coordinates scaled so that every mass and moment is 1."""

    def __init__(self, model: Model, state: State, work: Work, backend: Backend, g: int) -> None:
        bodies = slice(*model.bounds[BOUNDS.body, g : g + 2])
        self.entries, self.vector = body_entries(model)[:, bodies], state.dense[0]
        self.observe: Callable[[], None] = lambda: backend.observe(
            model, state, work, g, g + 1, 0.0
        )
        self.slope, self.evaluations = work.stages[0], 0
        self.root_mass = np.sqrt(model.body[BODY.mass, bodies])
        self.root_moment = self.root_mass * model.body[BODY.radius, bodies]
        self.size = model.island[ISLAND.extent, g] + model.body[BODY.radius, bodies].max()
        self.pose = self.vector[self.entries[: MOTION.velocity]]
        links = np.arange(*model.bounds[BOUNDS.link, g : g + 2])
        self.twists = links[model.link[LINK.twist, links] > 0]
        self.turns = model.link_index[LINK_INDEX.memory, self.twists] + TURNS
        self.lengths = work.reading[READING.length]

    def _split(self, step: Array) -> tuple[Array, Array]:
        step = step.reshape(6, -1)
        return step[:3] / self.root_mass, step[3:] / self.root_moment

    def force(self, step: Array) -> Array:
        """The net force and torque a step away from the kept pose."""
        shift, turn = self._split(step)
        turned = normalise(multiply(turn_by(tuple(turn)), tuple(self.pose[3:])))
        self.vector[self.entries[: MOTION.velocity]] = np.vstack([self.pose[:3] + shift, turned])
        self.observe()
        self.evaluations += 1
        pull = self.slope[self.entries[MOTION.velocity : MOTION.spin]] * self.root_mass
        return np.append(pull, self.slope[self.entries[MOTION.spin :]] / self.root_moment)

    def keep(self) -> None:
        self.pose = self.vector[self.entries[: MOTION.velocity]]
        self.vector[self.turns] = self.lengths[self.twists]

    def longest(self, step: Array) -> float:
        """The greatest multiple of a step that neither turns a body far nor flings it away."""
        shift, turn = self._split(step)
        reach = 0.25 * (self.size + np.abs(self.pose[:3]).max())
        return 1 / max(np.abs(shift).max() / reach, np.abs(turn).max() / 0.5, 1e-300)


def _direction(force: Array, history: deque[tuple[Array, Array]]) -> Array:
    step, shares = force.copy(), []
    for moved, relief in reversed(history):
        shares.append(moved @ step / (moved @ relief))
        step -= shares[-1] * relief
    if history:
        moved, relief = history[-1]
        step *= moved @ relief / (relief @ relief)
    for moved, relief in history:
        step += (shares.pop() - relief @ step / (moved @ relief)) * moved
    return step


def _search(balance: _Balance, step: Array, push: float) -> tuple[Array, Array]:
    """Go along `step` until the force along it has dropped, but has not turned far against it."""
    low, high, longest = 0.0, np.inf, balance.longest(step)
    amount = min(1.0, longest)
    for _ in range(40):
        force = balance.force(amount * step)
        left = force @ step / push
        if -0.5 <= left <= 0.9 or (left > 0 and amount >= longest):
            return amount * step, force
        low, high = (amount, high) if left > 0 else (low, amount)
        share = np.clip(1 / (1 - left), 0.05, 0.5) if left < 0 else 0.5
        amount = min(4 * amount, longest) if high == np.inf else low + share * (high - low)
    return low * step, balance.force(low * step)


def _descend(balance: _Balance) -> bool:
    force = balance.force(np.zeros(6 * len(balance.root_mass)))
    first = np.abs(force).max()
    history: deque[tuple[Array, Array]] = deque(maxlen=_HISTORY)
    stalls = 0
    while balance.evaluations < _MOST_EVALUATIONS and stalls < 5:
        if np.abs(force).max() <= _BALANCED * first:
            return True
        if not np.abs(balance.pose[:3]).max() < _FARTHEST * balance.size:
            return False
        step = _direction(force, history)
        moved, after = _search(balance, step, force @ step)
        balance.keep()
        relief, force = force - after, after
        if moved @ relief > 0:
            history.append((moved, relief))
        else:
            history.clear()
        stalls = stalls + 1 if balance.longest(moved) > 1e13 else 0
    return stalls == 5 or bool(np.abs(force).max() <= _NEARLY_BALANCED * first)


def without_dampers(model: Model) -> Model:
    """At rest a damper carries nothing: not in series with a spring, nor on a moving anchor."""
    link = model.link.copy()
    link[_DAMPERS] = 0.0
    return model._replace(link=link)


def settle(model: Model, state: State, work: Work, backend: Backend, islands: list[int]) -> None:
    """Change the first state in place. An island that finds no rest stays, marked as failed."""
    entries, vector = body_entries(model), state.dense[0]
    vector[entries[MOTION.velocity :]] = 0.0
    still = without_dampers(model)
    for g in islands:
        backend.observe(model, state, work, g, g + 1, 0.0)
        links = slice(*model.bounds[BOUNDS.link, g : g + 2])
        balance = _Balance(still, state, work, backend, g)
        with np.errstate(all="ignore"):
            if not _descend(balance):
                state.clock[CLOCK.failure, g] = RESTLESS
                continue
        pose = balance.entries[: MOTION.velocity]
        state.vector[pose] = vector[pose]
        free = model.body[BODY.free, slice(*model.bounds[BOUNDS.body, g : g + 2])] > 0
        state.vector[balance.entries[MOTION.velocity :, free]] = 0.0
        if model.uses.memory:
            memory = model.link_index[LINK_INDEX.memory, links]
            state.vector[memory + CREEP] = work.reading[READING.stretch, links]
            state.vector[memory + TURNS] = vector[memory + TURNS]
    vector[:] = state.vector
