"""What the frame cache leaves out: velocities, forces and energy, from a second run of a plan."""

from __future__ import annotations

import copy
import math
import time
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from ..bridge.fitting import weights
from ..bridge.plan import Plan
from ..bridge.values import Array
from ..engine import pc
from .session import Session

MOST_BYTES = 256 * 2**20
_STEPS_PER_SLICE = {"numpy": 4, "numba": 50}
_MOMENT = 1e-4  # of a frame: rates are measured across it
_FEW = 200  # bodies and links: up to here all are recorded, four times a frame


class Sample(NamedTuple):
    """One instant, in SI units and world axes. What a failure has stopped is NaN."""

    position: Array  # (bodies, 3), of the centre of mass
    velocity: Array
    force: Array  # mass times acceleration
    length: Array  # (links,)
    stretch: Array
    rate: Array
    tension: Array
    energy: Array  # kinetic and potential


def plan_ahead(session: Session, scene: Any, frame: float, deadline: float = math.inf) -> bool:
    """Give the session a cache, and a plan whose animated inputs reach a frame."""
    if session.cache is not None:
        session.cache.check_reach(scene.name, frame)
    if not session.sample(scene, frame, deadline):
        return False
    before = session.plan
    session.frame(scene, frame, deadline=-math.inf)
    if session.plan is not before:  # later inputs may refuse a part of what is shown
        session.mark_for_check()
        session.show(scene, max(deadline - time.monotonic(), 0.0))
        session.frame(scene, frame, deadline=-math.inf)
    return True


def _track_at(track: pc.Track, seconds: float) -> float:
    times = track.times
    piece = int(np.clip(np.searchsorted(times, seconds, "right") - 1, 0, len(times) - 2))
    share = (seconds - times[piece]) / (times[piece + 1] - times[piece])
    return (weights(min(max(share, 0.0), 1.0))[0] @ track.values[piece]).item()


class Recorder:
    """Runs a plan forwards for the objects with the chosen uids. Holds no Blender data."""

    def __init__(self, plan: Plan, backend: str, chosen: Collection[int]) -> None:
        self.timeline, self._backend = plan.timeline, backend
        bodies = {o.session_uid: n for n, o in enumerate(plan.figures) if o.session_uid in chosen}
        links = {o.session_uid: n for n, o in enumerate(plan.links) if o.session_uid in chosen}
        self.bodies = {uid: column for column, uid in enumerate(bodies)}
        self.links = {uid: column for column, uid in enumerate(links)}
        self._numbers = list(bodies.values()), list(links.values())
        self.adopt(plan)
        self._state = self._simulation.first_state()
        self._rest_lengths = self._start_lengths(plan)
        for column, link in enumerate(self._links):
            if isinstance(link.rest_length, float):
                self._rest_lengths[column] = link.rest_length
        self.failure = ""  # the first reason why a part of the scene stopped

    def adopt(self, plan: Plan) -> None:
        """Take over a new reading of the same motion, whose tracks may be longer."""
        self._simulation = simulation = plan.simulation(self._backend)
        figures, links = list(plan.figures.values()), list(plan.links.values())
        self._bodies = [figures[number].body for number in self._numbers[0]]
        self._links = [links[number] for number in self._numbers[1]]
        self._body_rows = np.array([simulation.row(body) for body in self._bodies], dtype=int)
        self._link_rows = np.array([simulation.row(link) for link in self._links], dtype=int)
        self._masses = np.array([body.mass for body in self._bodies]).reshape(-1, 1)
        self._rest_tracks = {
            column: link.rest_length
            for column, link in enumerate(self._links)
            if isinstance(link.rest_length, pc.Track)
        }

    def _start_lengths(self, plan: Plan) -> Array:
        """As modelled, which is before settling."""
        simulation = self._simulation
        if plan.scene.settle:
            unsettled = copy.copy(plan.scene)
            unsettled.settle = False
            simulation = plan.simulation(self._backend, unsettled)
        lengths = simulation.observe(simulation.first_state(), 0.0).length
        return lengths[[simulation.row(link) for link in self._links]]

    def _advance(self, seconds: float, deadline: float = math.inf) -> bool:
        while not self._simulation.advance(self._state, seconds, _STEPS_PER_SLICE[self._backend]):
            if time.monotonic() > deadline:
                return False
        return True

    def _rest_at(self, seconds: float) -> Array:
        for column, track in self._rest_tracks.items():
            self._rest_lengths[column] = _track_at(track, seconds)
        return self._rest_lengths

    @np.errstate(all="ignore")
    def sample(self, frame: float, deadline: float = math.inf) -> Sample | None:
        """A frame later than the last one sampled; None if the deadline came first."""
        simulation, bodies, links = self._simulation, self._body_rows, self._link_rows
        seconds, moment = self.timeline.seconds(frame), _MOMENT * self.timeline.seconds_per_frame
        if not self._advance(seconds, deadline):
            return None
        now, energy = simulation.observe(self._state, seconds), simulation.energy()
        self._advance(seconds + moment)
        soon = simulation.observe(self._state, seconds + moment)
        stretch = now.length[links] - self._rest_at(seconds)
        sample = Sample(
            now.position[bodies],
            now.velocity[bodies],
            self._masses * (soon.velocity[bodies] - now.velocity[bodies]) / moment,
            now.length[links],
            stretch,
            (soon.length[links] - self._rest_at(seconds + moment) - stretch) / moment,
            now.tension[links],
            np.array(energy),
        )
        self._blank_failures(sample, seconds)
        return sample

    def _blank_failures(self, sample: Sample, seconds: float) -> None:
        failures = self._simulation.failures(self._state, seconds)
        if not failures:
            return
        self.failure = self.failure or str(failures[0])
        stopped = {body for failure in failures for body in failure.bodies}
        for values in (sample.position, sample.velocity, sample.force):
            values[[body in stopped for body in self._bodies]] = np.nan
        for values in (sample.length, sample.stretch, sample.rate, sample.tension):
            values[[link.a in stopped or link.b in stopped for link in self._links]] = np.nan
        sample.energy[:] = np.nan


class History:
    """Samples at even steps from the start of time, taken a few at a time."""

    def __init__(self, plan: Plan, backend: str, chosen: Collection[int]) -> None:
        objects = [*plan.figures, *plan.links]
        few = len(objects) <= _FEW
        self.recorder = Recorder(plan, backend, {o.session_uid for o in objects} if few else chosen)
        self.chosen = {*self.recorder.bodies, *self.recorder.links}
        self._per_frame, self._origin = 4 if few else 1, plan.timeline.origin
        self._most = MOST_BYTES // (72 * len(self.recorder.bodies) + 32 * len(self.chosen) + 16)
        self._scene = plan.scene
        self.has_gravity = isinstance(plan.scene.gravity, pc.Track) or any(plan.scene.gravity)
        self._tables: list[Array] = []
        self.count = 0
        self.peaks: list[tuple[float, float]] = []  # each sample's greatest speed and force

    def _number(self, frame: float) -> int:
        return max(round((frame - self._origin) * self._per_frame), 0)

    def is_full(self) -> bool:
        return self.count >= self._most

    def reaches(self, frame: float) -> bool:
        return self._number(frame) < self.count

    def extend(self, plan: Plan, frame: float, deadline: float = math.inf) -> None:
        if plan.scene is not self._scene:
            self.recorder.adopt(plan)
            self._scene = plan.scene
        while not self.reaches(frame) and not self.is_full():
            sample = self.recorder.sample(self._origin + self.count / self._per_frame, deadline)
            if sample is not None:
                self._append(sample)
            if time.monotonic() > deadline:
                break

    def _append(self, sample: Sample) -> None:
        if not self._tables:
            self._tables = [np.empty((1, *values.shape)) for values in sample]
        elif self.count == len(self._tables[0]):
            room = min(self.count, self._most - self.count)
            self._tables = [np.concatenate([table, table[:room]]) for table in self._tables]
        for table, values in zip(self._tables, sample, strict=True):
            table[self.count] = values
        self.peaks.append((_longest(sample.velocity), _longest(sample.force)))
        self.count += 1

    def at(self, frame: float) -> Sample:
        """The sample nearest to a frame that it reaches."""
        return Sample(*(table[self._number(frame)] for table in self._tables))

    def between(self, first: float, last: float) -> tuple[Array, Sample]:
        """The times of the samples taken so far in a range of frames, and one row for each."""
        start, stop = self._number(first), min(self._number(last) + 1, self.count)
        frames = self._origin + np.arange(start, stop) / self._per_frame
        return self.recorder.timeline.seconds(frames), Sample(
            *(t[start:stop] for t in self._tables)
        )


@np.errstate(all="ignore")
def _longest(vectors: Array) -> float:
    sizes = np.linalg.norm(vectors, axis=1)
    return float(sizes[np.isfinite(sizes)].max(initial=0.0))
