"""The simulated frames of one scene. Holds no Blender data, so it outlives undo."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..bridge.plan import Plan
from ..bridge.timeline import MOST_FRAMES
from ..engine import embedding, pc
from ..problems import Problem, Refusal

MOST_BYTES = 4 * 2**30
_STEPS_PER_SLICE = {"numpy": 4, "numba": 50}
_BLOCK = 64  # frames
_CHECKPOINT_BYTES = 32 * 2**20
_LONGEST_INTERVAL = 256  # frames
_RECENT = 4  # states kept around the last subframe: motion blur goes back and forth


class Frame(NamedTuple):
    poses: np.ndarray  # (bodies, 7) float32
    readings: np.ndarray  # (links, 2) float32: length and tension
    spins: np.ndarray  # (bodies, 3) float32
    broken: np.ndarray
    reactions: np.ndarray  # (joints, 6) float32: force and torque


class Instant(NamedTuple):
    """`FrameCache.body_rows`, `link_rows` and `joint_rows` give the plan's items in order."""

    snapshot: embedding.Snapshot
    energy: tuple[float, float]  # kinetic and potential
    failure: str  # the first reason why a part of the scene has stopped
    stopped: np.ndarray  # for each of the plan's bodies


def _side_by_side(left: np.ndarray, right: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.concatenate((left, right), axis=1, dtype=np.float32).take(rows, axis=0)


class FrameCache:
    """Frames are numbered from the timeline's origin, and always worked out in order.

    A subframe is stepped from the state of the frame before it, on a copy. So no result depends
    on which others were asked for.
    """

    def __init__(self, plan: Plan, backend: str) -> None:
        self.backend = backend
        try:
            self.adopt(plan, longer_tracks=True)
            self._head = self._simulation.first_state()
        except pc.SceneError as error:  # one that only the whole model shows
            parts = (plan.couplings | plan.ropes).items()
            blamed = (obj for obj, item in parts if str(error).startswith(str(item)))
            raise Refusal(str(error), next(blamed, None)) from error
        self._loop: embedding.Loop | None = None
        if self.timeline.period and self._bodies:
            seconds = self.timeline.elapsed(self.timeline.start + self.timeline.period)
            self._loop = embedding.Loop(self._simulation, seconds)
        self._repeats = False
        self._frames: list[Frame] = []
        self._block: list[np.ndarray] = []
        self._checkpoints: dict[int, embedding.State] = {}
        self._recent: dict[int, embedding.State] = {}
        self._inspected: tuple[float, embedding.State] | None = None
        self._interval = 8 if len(plan.figures) < 100 else 64
        self._bytes_per_frame = (
            500 + 40 * len(plan.figures) + 9 * len(plan.links) + 24 * len(plan.joints)
        )
        self._bytes_per_frame += self._head.nbytes() / self._interval

    def adopt(self, plan: Plan, longer_tracks: bool) -> None:
        """Take over a new reading of the same motion."""
        self.timeline = plan.timeline
        if longer_tracks:
            self._simulation = simulation = plan.simulation(self.backend)
            self._bodies = [figure.body for figure in plan.figures.values()]
            self._links = list(plan.links.values())
            self._joints = list(plan.joints.values())
            self._ropes, self._couplings = list(plan.ropes.values()), list(plan.couplings.values())
            self.body_rows = np.array([simulation.row(body) for body in self._bodies], dtype=int)
            self.link_rows = np.array([simulation.row(link) for link in self._links], dtype=int)
            self.joint_rows = np.array(list(map(simulation.row, self._joints)), dtype=int)
            self.rope_rows = np.array(list(map(simulation.row, self._ropes)), dtype=int)
        self.rope_numbers = {obj.session_uid: i for i, obj in enumerate(plan.ropes)}
        self.joint_numbers = {obj.session_uid: i for i, obj in enumerate(plan.joints)}
        self._uids: dict[object, int] = {}
        items = [*self._bodies, *self._links, *self._joints, *self._ropes, *self._couplings]
        objects = [*plan.figures, *plan.links, *plan.joints, *plan.ropes, *plan.couplings]
        for item, obj in zip(items, objects, strict=True):
            item.name, self._uids[item] = obj.name, obj.session_uid

    def __len__(self) -> int:
        return len(self._frames)

    def check_reach(self, scene_name: str, frame: float) -> None:
        count = max(frame, self.timeline.start + self.timeline.period) - self.timeline.origin
        if count > MOST_FRAMES or count * self._bytes_per_frame > MOST_BYTES:
            limit = (
                f"{MOST_FRAMES:,} frames"
                if count > MOST_FRAMES
                else f"{MOST_BYTES >> 30} GB of cache"
            )
            raise Refusal(
                f'Frame {frame:.0f} of scene "{scene_name}" is past the limit of {limit}. Move the '
                "start frame closer, or use fewer bodies."
            )

    def _is_empty(self) -> bool:
        """Colliders alone, as for spring bones, need no steps."""
        return not (self._bodies or self._links or self._joints or self._ropes)

    def _seconds(self, number: float) -> float:
        return self.timeline.elapsed(self.timeline.origin + number)

    def _advance(self, state: embedding.State, number: float, deadline: float = math.inf) -> bool:
        seconds = self._seconds(number)
        while not self._simulation.advance(state, seconds, _STEPS_PER_SLICE[self.backend]):
            if time.monotonic() > deadline:
                return False
        return True

    def _observe(self, state: embedding.State, number: float) -> Frame:
        seconds = self._seconds(number)
        seen, bodies, links = (
            self._simulation.observe(state, seconds),
            self.body_rows,
            self.link_rows,
        )
        with np.errstate(over="ignore"):
            poses = _side_by_side(seen.position, seen.orientation, bodies)
            spins = seen.angular_velocity[bodies].astype(np.float32)
            readings = _side_by_side(seen.length[:, None], seen.tension[:, None], links)
            reactions = _side_by_side(seen.reaction_force, seen.reaction_torque, self.joint_rows)
        if number > 0 and (failures := self._simulation.failures(state, seconds)):
            held = self._among(body for failure in failures for body in failure.bodies)
            poses[held] = self._frames[math.ceil(number) - 1].poses[held]
        broken = seen.broken[links]
        if self._frames and broken.tobytes() == self._frames[-1].broken.tobytes():
            broken = self._frames[-1].broken
        return Frame(poses, readings, spins, broken, reactions)

    def _close_loop(self, loop: embedding.Loop, deadline: float) -> bool:
        while not loop.advance(_STEPS_PER_SLICE[self.backend]):
            if time.monotonic() > deadline:
                return False
        self._head, self._repeats = loop.first_state(), not loop.pops()
        return True

    def _in_loop(self, frame: float) -> float:
        """A frame after the last shows one of the first round, if nothing pops."""
        start, period = self.timeline.start, self.timeline.period
        return start + (frame - start) % period if self._repeats and frame > start else frame

    def reach(self, frame: float, deadline: float = math.inf) -> bool:
        """Simulate up to a frame, and say whether that was done in time."""
        if self._loop and not (self._frames or self._close_loop(self._loop, deadline)):
            return False
        frame = self._in_loop(frame)
        while (number := len(self._frames)) <= frame - self.timeline.origin or number == 0:
            if number and self._is_empty():
                self._frames.append(self._frames[0])
            elif time.monotonic() > deadline or not self._advance(self._head, number, deadline):
                return False
            else:
                self._store(self._observe(self._head, number))
            if number % self._interval == 0:
                self._add_checkpoint(number)
        return True

    def _store(self, found: Frame) -> None:
        """In blocks: arrays of their own would leave much memory unused between them."""
        row = len(self._frames) % _BLOCK
        if row == 0:
            self._block = [np.empty((_BLOCK, *part.shape), part.dtype) for part in found[:3]]
        poses, readings, spins = (block[row] for block in self._block)
        poses[:], readings[:], spins[:] = found[:3]
        self._frames.append(Frame(poses, readings, spins, found.broken, found.reactions))

    def _add_checkpoint(self, number: int) -> None:
        """A long run of a large scene keeps fewer, and steps further to reach a subframe."""
        self._checkpoints[number] = embedding.copy_state(self._head)
        is_full = len(self._checkpoints) * self._head.nbytes() > _CHECKPOINT_BYTES
        if is_full and self._interval < _LONGEST_INTERVAL:
            self._interval *= 2
            kept = (n for n in self._checkpoints if n % self._interval == 0)
            self._checkpoints = {n: self._checkpoints[n] for n in kept}

    def _state_at(self, number: int) -> embedding.State:
        if number not in self._recent:
            first = max((n for n in self._recent if n < number), default=0)
            first = max(first, number - number % self._interval)
            state = embedding.copy_state(self._recent.get(first) or self._checkpoints[first])
            for passed in range(first + 1, number + 1):
                self._advance(state, passed)
            self._recent[number] = state
            if len(self._recent) > _RECENT:
                del self._recent[next(iter(self._recent))]
        return embedding.copy_state(self._recent[number])

    def at(self, frame: float) -> Frame:
        """A frame or subframe that `reach` has covered."""
        number = max(self._in_loop(frame) - self.timeline.origin, 0)
        if number == int(number) or self._is_empty():
            return self._frames[int(number)]
        state = self._state_at(int(number))
        self._advance(state, number)
        return self._observe(state, number)

    def inspect(self, frame: float, deadline: float = math.inf) -> Instant | None:
        """All that the core can tell of a frame or subframe; None if the deadline came first.

        It goes on from the frame last inspected, or from a checkpoint if that is nearer.
        """
        if not self.reach(self.timeline.origin, deadline):
            return None
        number = max(self._in_loop(frame) - self.timeline.origin, 0)
        kept = int(min(number, len(self) - 1)) // self._interval * self._interval
        if self._inspected is None or not kept <= self._inspected[0] <= number:
            self._inspected = (kept, embedding.copy_state(self._checkpoints[kept]))
        state, seconds = self._inspected[1], self._seconds(number)
        self._inspected = (number, state)
        if not self._advance(state, number, deadline):
            return None
        seen = self._simulation.observe(state, seconds)
        energy, failures = self._simulation.energy(), self._simulation.failures(state, seconds)
        stopped = self._among(body for failure in failures for body in failure.bodies)
        return Instant(seen, energy, str(failures[0]) if failures else "", stopped)

    def _among(self, bodies: Iterable[pc.Body]) -> np.ndarray:
        return np.isin(self.body_rows, list(map(self._simulation.row, bodies)))

    def _problem(
        self, culprit: object, message: str, blocking: bool, affected: Iterable[object] = ()
    ) -> Problem:
        uids = frozenset(self._uids[item] for item in affected if item in self._uids)
        return Problem(self._uids.get(culprit, 0), message, blocking, uids)

    def problems(self, until: float = math.inf) -> list[Problem]:
        """The rigs known to have stopped or missed their accuracy before a frame."""
        timeline, found = self.timeline, []
        before = timeline.elapsed(until) if until < math.inf else until
        for failure in self._simulation.failures(self._head, before):
            frame = math.floor(timeline.frame(failure.time))
            message = f"{failure} It holds its pose of frame {frame}."
            found.append(self._problem(failure.culprit, message, True, failure.bodies))
        for coupling, message in self._simulation.locked.items():
            found.append(self._problem(coupling, message, blocking=True))
        for warning in self._simulation.warnings(self._head):
            if warning.time < before:
                found.append(self._problem(warning.culprit, str(warning), blocking=False))
        for _, (pop, *alike) in groupby(self._loop.pops() if self._loop else (), lambda p: p.cause):
            message = f"{pop}" + f" The same goes for {len(alike)} more." * bool(alike)
            found.append(self._problem(pop.culprit, message, blocking=False))
        if smoothed := self._simulation.smoothed(self._head):
            others = f", like {len(smoothed) - 1} more," * (len(smoothed) > 1)
            message = (
                f"{smoothed[0]}{others} rings too fast to follow, so its ringing is smoothed. Its "
                "stretch and tension at rest are right. To see it ring, lower its stiffness, or "
                "use more fixed steps."
            )
            found.append(self._problem(smoothed[0], message, blocking=False))
        return found
