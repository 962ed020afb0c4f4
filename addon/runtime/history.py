"""What the frame cache leaves out: velocities, forces, energy and loads, over time."""

from __future__ import annotations

import copy
import math
import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ..bridge.fitting import weights
from ..bridge.plan import Plan
from ..bridge.values import Array
from ..engine import pc
from ..properties.loads import LOADS
from .cache import FrameCache, Instant
from .loads import bodies_of, load_in, objects_in, rows_in, uids_in
from .session import Session

MOST_BYTES = 256 * 2**20
_MOMENT = 1e-4  # of a frame: rates are measured across it
_FEW = 200  # objects: up to here all are recorded, four times a frame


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
    travel: Array  # (joints,): from here on, the `LOADS`
    travel_rate: Array
    reaction_force: Array
    reaction_torque: Array
    motor_force: Array
    motor_power: Array
    acceleration: Array  # (bodies, 3)
    spin: Array
    contact_force: Array
    rope_length: Array  # (ropes,)
    rope_tension: Array


def plan_ahead(session: Session, scene: Scene, frame: float, deadline: float = math.inf) -> bool:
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


def _numbered(objects: Iterable[Object], chosen: Collection[int]) -> dict[int, int]:
    return {obj.session_uid: n for n, obj in enumerate(objects) if obj.session_uid in chosen}


class Recorder:
    """Samples a frame cache for the objects with the chosen uids. Holds no Blender data."""

    def __init__(self, plan: Plan, cache: FrameCache, chosen: Collection[int]) -> None:
        found = {subject: _numbered(part, chosen) for subject, part in objects_in(plan).items()}
        self.columns = {
            subject: {uid: column for column, uid in enumerate(numbers)}
            for subject, numbers in found.items()
        }
        self.bodies, self.links = self.columns["body"], self.columns["link"]
        self._numbers = {subject: list(numbers.values()) for subject, numbers in found.items()}
        self.timeline, self.failure = plan.timeline, ""  # the first reason why a part stopped
        self._scene: pc.Scene | None = None
        self._follow(plan)
        self._rest_lengths = self._start_lengths(plan, cache)
        for column, link in enumerate(self._links):
            if isinstance(link.rest_length, float):
                self._rest_lengths[column] = link.rest_length
        self._rates = np.zeros(len(self._links))

    def _follow(self, plan: Plan) -> None:
        """A new reading of the same motion may have longer tracks."""
        if plan.scene is self._scene:
            return
        self._scene, self.timeline = plan.scene, plan.timeline
        bodies = [figure.body for figure in plan.figures.values()]
        links = list(plan.links.values())
        self._links = [links[number] for number in self._numbers["link"]]
        self._masses = np.array([bodies[n].mass for n in self._numbers["body"]]).reshape(-1, 1)
        self._moved = {subject: bodies_of(plan, subject) for subject in self._numbers}
        self._rest_tracks = {
            column: link.rest_length
            for column, link in enumerate(self._links)
            if isinstance(link.rest_length, pc.Track)
        }

    def _start_lengths(self, plan: Plan, cache: FrameCache) -> Array:
        """As modelled, which is before settling."""
        if not self._links:
            return np.zeros(0)
        modelled = copy.copy(plan.scene)
        modelled.settle = False
        simulation = plan.simulation(cache.backend, modelled)
        lengths = simulation.observe(simulation.first_state(), 0.0).length
        return lengths[[simulation.row(link) for link in self._links]]

    def _stretch(self, lengths: Array, seconds: float) -> Array:
        for column, track in self._rest_tracks.items():
            self._rest_lengths[column] = _track_at(track, seconds)
        return lengths - self._rest_lengths

    @np.errstate(all="ignore")
    def sample(
        self, plan: Plan, cache: FrameCache, frame: float, deadline: float = math.inf
    ) -> Sample | None:
        """None if the deadline came first. Samples are quickest to take in order."""
        self._follow(plan)
        frame = max(frame, self.timeline.start)
        if (now := cache.inspect(frame, deadline)) is None:
            return None
        rows = {subject: rows_in(cache, subject)[n] for subject, n in self._numbers.items()}
        bodies, links = rows["body"], rows["link"]
        seen, seconds = now.snapshot, self.timeline.elapsed(frame)
        stretch = self._stretch(seen.length[links], seconds)
        later = self.timeline.elapsed(frame + _MOMENT)
        if len(links) and later > seconds and (soon := cache.inspect(frame + _MOMENT)):
            change = self._stretch(soon.snapshot.length[links], later) - stretch
            self._rates = change / (later - seconds)  # while time stands still, they are kept
        loads = {name: load_in(seen, name, rows[load.subject]) for name, load in LOADS.items()}
        sample = Sample(
            seen.position[bodies],
            seen.velocity[bodies],
            self._masses * loads["acceleration"],
            seen.length[links],
            stretch,
            self._rates.copy(),
            seen.tension[links],
            np.array(now.energy),
            **loads,
        )
        if now.failure:
            self._blank_failures(sample, now)
        return sample

    def _blank_failures(self, sample: Sample, now: Instant) -> None:
        self.failure = self.failure or now.failure
        blank = {
            subject: np.array([now.stopped[self._moved[subject][n]].any() for n in numbers], bool)
            for subject, numbers in self._numbers.items()
        }
        for name, load in LOADS.items():
            getattr(sample, name)[blank[load.subject]] = np.nan
        for values in (sample.position, sample.velocity, sample.force):
            values[blank["body"]] = np.nan
        for values in (sample.length, sample.stretch, sample.rate, sample.tension):
            values[blank["link"]] = np.nan
        sample.energy[:] = np.nan


class History:
    """Samples at even steps from the start of time, taken a few at a time."""

    def __init__(self, plan: Plan, cache: FrameCache, chosen: Collection[int]) -> None:
        few = len(uids := uids_in(plan)) <= _FEW
        self.recorder = Recorder(plan, cache, uids if few else chosen)
        self.chosen = {uid for columns in self.recorder.columns.values() for uid in columns}
        self._per_frame, self._origin = 4 if few else 1, plan.timeline.origin
        self.has_gravity = isinstance(plan.scene.gravity, pc.Track) or any(plan.scene.gravity)
        self._tables: list[Array] = []
        self._most = 1  # until a sample has shown its size
        self.count = 0
        self.peaks: list[tuple[float, float]] = []  # each sample's greatest speed and force

    def _number(self, frame: float) -> int:
        return max(round((frame - self._origin) * self._per_frame), 0)

    def is_full(self) -> bool:
        return self.count >= self._most

    def reaches(self, frame: float) -> bool:
        return self._number(frame) < self.count

    def extend(
        self, plan: Plan, cache: FrameCache, frame: float, deadline: float = math.inf
    ) -> None:
        while not self.reaches(frame) and not self.is_full():
            sample = self.recorder.sample(
                plan, cache, self._origin + self.count / self._per_frame, deadline
            )
            if sample is not None:
                self._append(sample)
            if time.monotonic() > deadline:
                break

    def _append(self, sample: Sample) -> None:
        if not self._tables:
            self._tables = [np.empty((1, *values.shape)) for values in sample]
            self._most = MOST_BYTES // sum(values.nbytes for values in sample)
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
