"""Finds the start from which a scene comes back to itself after one period.

This is shooting: run a period, and correct the start by Anderson's method. That needs about as many
runs as a rig has slowly dying modes, however many periods they would take to die. All islands are
run together, and each is corrected by itself.
"""

import math
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array
from ..model.packing import body_entries
from ..model.tables import BODY, BOUNDS, CREEP, LINK_INDEX, MOTION, TURNS
from ..scene.description import Anchor, Body
from ..scene.track import Track
from .simulation import RunState, Simulation
from .stepping import IslandRunner

_MEMORY = 30  # runs that a correction draws on
_MOST_RUNS = 80
_PATIENCE = 8  # runs without halving the miss, before a start is given up
_MOMENT = 0.1  # seconds: a miss in velocity counts as the way that it makes in this time
_CLOSED, _NEARLY_CLOSED = 1e-6, 1e-3  # of a rig's size
_FARTHEST = 1e3  # times the first miss: a start beyond this is a resonance with no end
_JUMP = 1e-4  # metres, or half radians, by which an animation may miss its own start

_JUMPS = "is not back at its start after the last frame. Make its animation repeat"
_HELD = "is held until its release in each run. Release it from the start"
_DRIFTS = (
    "settles into no repeating motion. Hold it with a link, add damping, or let the loop last "
    "whole turns"
)


class Pop(NamedTuple):
    """Why the end of a loop does not meet its start."""

    culprit: Body | Anchor
    cause: str

    def __str__(self) -> str:
        return f"The loop pops, since {self.culprit} {self.cause}."


class _Coordinates(NamedTuple):
    """One island's part of a simulation's vector."""

    own: slice
    bodies: list[Body]
    entries: Array  # (13, bodies), counted from the island's first
    weights: Array  # that turn each entry into metres; 0 for what follows from the others
    angles: Array  # the entries that count a joint's turns
    radius: float


def _coordinates(runner: IslandRunner, offset: int) -> Iterator[_Coordinates]:
    model, entries = runner.model, body_entries(runner.model)
    radius, weights = model.body[BODY.radius], np.zeros(len(model.state_island))
    weights[entries[: MOTION.orientation]] = 1.0
    weights[entries[MOTION.orientation : MOTION.velocity]] = 2.0 * radius
    weights[entries[MOTION.velocity : MOTION.spin]] = _MOMENT
    weights[entries[MOTION.spin :]] = _MOMENT * radius * model.body[BODY.inertia_mean]
    angles = weights == 0.0
    if model.uses.memory:
        memory = model.link_index[LINK_INDEX.memory]
        weights[memory + CREEP], angles[memory + CREEP], angles[memory + TURNS] = 1.0, False, False
    for g, island in enumerate(runner.layout.islands):
        first, stop = model.bounds[BOUNDS.state, g : g + 2].tolist()
        b = slice(*model.bounds[BOUNDS.body, g : g + 2])
        if island.bodies:
            yield _Coordinates(
                slice(offset + first, offset + stop),
                island.bodies,
                entries[:, b] - first,
                weights[first:stop],
                np.flatnonzero(angles[first:stop]),
                float(radius[b].max()),
            )


class _Search:
    """The starts that one island has tried, and where they led."""

    def __init__(self, place: _Coordinates, described: Array, tolerance: float) -> None:
        self.place, self._described, self.start = place, described, described
        self._closed = max(_CLOSED, 10.0 * tolerance)
        self._tried: deque[tuple[Array, Array]] = deque(maxlen=_MEMORY)  # ends, and their misses
        self._best, self._least, self._first = described, math.inf, math.inf
        self._mark, self._waited = math.inf, 0
        self.culprit, self.is_open = place.bodies[0], True
        self.wants_rest = self._tried_rest = False

    def _size(self) -> float:
        return max(self.place.radius, min(self._first, 0.1))

    def repeats(self) -> bool:
        return self._least <= max(_NEARLY_CLOSED, self._closed) * self._size()

    def finish(self) -> None:
        self.is_open, self.start = False, self._best if self.repeats() else self._described

    def begin_at_rest(self, rest: Array) -> None:
        self.start, self.wants_rest, self._tried_rest = rest, False, True
        self._tried.clear()
        self._mark, self._waited = math.inf, 0

    def _nearest(self, end: Array) -> Array:
        """The same pose, without the whole turns made on the way."""
        turns, angles = self.place.entries[MOTION.orientation : MOTION.velocity], self.place.angles
        end = end.copy()
        end[turns] *= np.where((end[turns] * self.start[turns]).sum(axis=0) < 0.0, -1.0, 1.0)
        end[angles] -= math.tau * np.round((end[angles] - self.start[angles]) / math.tau)
        return end

    def _mixed(self) -> Array:
        """The blend of the ends so far whose misses cancel best."""
        ends, misses = (np.array(part) for part in zip(*self._tried, strict=True))
        changes = np.diff(misses, axis=0)
        sizes = np.linalg.norm(changes, axis=1, keepdims=True)
        sizes[sizes <= 1e-9 * np.linalg.norm(misses[-1])] = np.inf  # rounding points nowhere
        shares = np.linalg.lstsq((changes / sizes).T, misses[-1], rcond=1e-7)[0]
        start = ends[-1] - shares @ (np.diff(ends, axis=0) / sizes)
        turns = self.place.entries[MOTION.orientation : MOTION.velocity]
        start[turns] /= np.linalg.norm(start[turns], axis=0)
        way = np.abs((start - self._described) * self.place.weights).max()
        return start if way < _FARTHEST * self._first else ends[-1]

    def learn(self, end: Array, has_failed: bool) -> None:
        """Take the end of a run from `start`, and choose the next start."""
        end = self._nearest(end)
        miss = (end - self.start) * self.place.weights
        size = math.inf if has_failed else float(np.abs(miss).max())
        if self._first == math.inf:
            self._first = size
        if size < self._least:
            self._best, self._least = self.start, size
            self.culprit = self.place.bodies[np.abs(miss[self.place.entries]).max(axis=0).argmax()]
        self._waited += 1
        if size < 0.5 * self._mark:
            self._mark, self._waited = size, 0
        is_stuck = self._waited >= _PATIENCE or not size < math.inf
        is_closed = size <= self._closed * self._size()
        if is_closed or (is_stuck and (self._tried_rest or self.repeats())):
            self.finish()
        elif is_stuck:
            self.wants_rest = True
        else:
            self._tried.append((end, miss))
            self.start = self._mixed() if len(self._tried) > 1 else end


def _jumps(node: Body | Anchor, runner: IslandRunner, period: float) -> bool:
    for track in (node.position, node.orientation):
        if isinstance(track, Track):
            first, last = (runner.layout.numbers.pieces(track).at(t)[0] for t in (0.0, period))
            if len(first) == 4 and first @ last < 0.0:
                last = -last
            if np.abs(last - first).max() > _JUMP:
                return True
    return False


class Loop:
    """A search that can be paused. An island with no repeating motion starts as it is described."""

    def __init__(self, simulation: Simulation, period: float) -> None:
        self._simulation, self._period, self._runs = simulation, period, 0
        self._state = simulation.first_state()
        self._vector = self._read(self._state, 0.0)
        self._searches: list[_Search] = []
        self._jumping: list[Body | Anchor] = []
        offset = 0
        for runner in simulation.gathered():
            self._searches += [
                _Search(place, self._vector[place.own].copy(), runner.model.tolerance)
                for place in _coordinates(runner, offset)
            ]
            offset += len(runner.model.state_island)
            nodes = dict.fromkeys([*runner.layout.anchors, *runner.layout.bodies])
            self._jumping += [node for node in nodes if _jumps(node, runner, period)]

    def _read(self, state: RunState, time: float) -> Array:
        self._simulation.observe(state, time)
        return np.concatenate([runner.work.vector for runner in self._simulation.gathered()])

    @cached_property
    def _rest(self) -> Array:
        return self._read(self._simulation.first_state(settled=True), 0.0)

    def _correct(self) -> None:
        simulation, state = self._simulation, self._state
        end = self._read(state, self._period)
        failures = simulation.failures(state, self._period)
        failed = {body for failure in failures for body in failure.bodies}
        self._runs += 1
        for search in self._searches:
            own = search.place.own
            if search.is_open:
                search.learn(end[own], not failed.isdisjoint(search.place.bodies))
            if search.wants_rest:  # a wide swing is far from linear, and rest is near the answer
                search.begin_at_rest(self._rest[own])
            if search.is_open and self._runs == _MOST_RUNS:
                search.finish()
            self._vector[own] = search.start
        self._state = self.first_state()

    @np.errstate(all="ignore")
    def advance(self, most_steps: int) -> bool:
        """Search on, and say whether the search is over."""
        if not any(search.is_open for search in self._searches):
            return True
        if self._simulation.advance(self._state, self._period, most_steps):
            self._correct()
        return False

    def first_state(self) -> RunState:
        return self._simulation.first_state(self._vector)

    def pops(self) -> list[Pop]:
        """What keeps the motion from repeating, as far as the search has shown."""
        lost = [s.culprit for s in self._searches if not (s.is_open or s.repeats())]
        bodies = [body for search in self._searches for body in search.place.bodies]
        held = [body for body in bodies if 0.0 < (body.release_time or 0.0) < self._period]
        causes = ((self._jumping, _JUMPS), (held, _HELD), (lost, _DRIFTS))
        return [Pop(node, cause) for nodes, cause in causes for node in nodes]
