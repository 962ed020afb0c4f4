"""The simulated frames of one scene. Holds no Blender data, so it outlives undo."""

from __future__ import annotations

import math
import time
from typing import Any, NamedTuple

import numpy as np

from ..bridge.plan import Plan
from ..engine import embedding
from ..problems import Problem, Refusal

MOST_FRAMES = 100_000
MOST_BYTES = 4 * 2**30
_STEPS_PER_SLICE = {"numpy": 4, "numba": 50}
_BLOCK = 64  # frames
_CHECKPOINT_BYTES = 32 * 2**20
_LONGEST_INTERVAL = 256  # frames
_RECENT = 4  # states kept around the last subframe: motion blur goes back and forth


class Frame(NamedTuple):
    poses: Any  # (bodies, 7) float32
    readings: Any  # (links, 2) float32: length and tension
    broken: Any
    reactions: Any  # (joints, 6) float32: force and torque


def _side_by_side(left: Any, right: Any, rows: Any) -> Any:
    return np.concatenate((left, right), axis=1, dtype=np.float32).take(rows, axis=0)


class FrameCache:
    """Frames are numbered from the timeline's origin, and always worked out in order.

    A subframe is stepped from the state of the frame before it, on a copy. So no result depends
    on which others were asked for.
    """

    def __init__(self, plan: Plan, backend: str) -> None:
        self.backend, self._timeline = backend, plan.timeline
        self.adopt(plan, longer_tracks=True)
        self._head = self._simulation.first_state()
        self._frames: list[Frame] = []
        self._block: list[Any] = []
        self._checkpoints: dict[int, embedding.State] = {}
        self._recent: dict[int, embedding.State] = {}
        self._interval = 8 if len(plan.figures) < 100 else 64
        self._bytes_per_frame = (
            400 + 28 * len(plan.figures) + 9 * len(plan.links) + 24 * len(plan.joints)
        )
        self._bytes_per_frame += self._head.nbytes() / self._interval

    def adopt(self, plan: Plan, longer_tracks: bool) -> None:
        """Take over a new reading of the same motion."""
        if longer_tracks:
            self._simulation = simulation = plan.simulation(self.backend)
            self._bodies = [figure.body for figure in plan.figures.values()]
            self._links = list(plan.links.values())
            self._body_rows = np.array([simulation.row(body) for body in self._bodies], dtype=int)
            self._link_rows = np.array([simulation.row(link) for link in self._links], dtype=int)
            self._joint_rows = np.array(list(map(simulation.row, plan.joints.values())), dtype=int)
        self.joint_numbers = {obj.session_uid: i for i, obj in enumerate(plan.joints)}
        self._uids = {}
        for item, obj in zip(self._bodies + self._links, [*plan.figures, *plan.links], strict=True):
            item.name, self._uids[item] = obj.name, obj.session_uid

    def __len__(self) -> int:
        return len(self._frames)

    def check_reach(self, scene_name: str, frame: float) -> None:
        count = frame - self._timeline.origin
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

    def _advance(self, state: embedding.State, number: float, deadline: float = math.inf) -> bool:
        seconds = number * self._timeline.seconds_per_frame
        while not self._simulation.advance(state, seconds, _STEPS_PER_SLICE[self.backend]):
            if time.monotonic() > deadline:
                return False
        return True

    def _observe(self, state: embedding.State, number: float) -> Frame:
        seconds = number * self._timeline.seconds_per_frame
        seen, bodies, links = (
            self._simulation.observe(state, seconds),
            self._body_rows,
            self._link_rows,
        )
        with np.errstate(over="ignore"):
            poses = _side_by_side(seen.position, seen.orientation, bodies)
            readings = _side_by_side(seen.length[:, None], seen.tension[:, None], links)
            reactions = _side_by_side(seen.reaction_force, seen.reaction_torque, self._joint_rows)
        if number > 0 and (failures := self._simulation.failures(state, seconds)):
            stopped = [
                self._simulation.row(body) for failure in failures for body in failure.bodies
            ]
            held = np.isin(bodies, stopped)
            poses[held] = self._frames[math.ceil(number) - 1].poses[held]
        broken = seen.broken[links]
        if self._frames and broken.tobytes() == self._frames[-1].broken.tobytes():
            broken = self._frames[-1].broken
        return Frame(poses, readings, broken, reactions)

    def reach(self, frame: float, deadline: float = math.inf) -> bool:
        """Simulate up to a frame, and say whether that was done in time."""
        while (number := len(self._frames)) <= frame - self._timeline.origin or number == 0:
            if time.monotonic() > deadline or not self._advance(self._head, number, deadline):
                return False
            self._store(self._observe(self._head, number))
            if number % self._interval == 0:
                self._add_checkpoint(number)
        return True

    def _store(self, found: Frame) -> None:
        """In blocks: arrays of their own would leave much memory unused between them."""
        row = len(self._frames) % _BLOCK
        if row == 0:
            self._block = [np.empty((_BLOCK, *part.shape), part.dtype) for part in found[:2]]
        poses, readings = (block[row] for block in self._block)
        poses[:], readings[:] = found[:2]
        self._frames.append(Frame(poses, readings, found.broken, found.reactions))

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
        number = max(frame - self._timeline.origin, 0)
        if number == int(number):
            return self._frames[int(number)]
        state = self._state_at(int(number))
        self._advance(state, number)
        return self._observe(state, number)

    def problems(self, until: float = math.inf) -> list[Problem]:
        """The runs known to have stopped before a frame, and the links known to be smoothed."""
        timeline, found = self._timeline, []
        for failure in self._simulation.failures(self._head, timeline.seconds(until)):
            frame = timeline.origin + math.floor(failure.time / timeline.seconds_per_frame)
            message = f"{failure} It holds its pose of frame {frame}."
            found.append(Problem(self._uids.get(failure.culprit, 0), message))
        if smoothed := self._simulation.smoothed(self._head):
            others = f", like {len(smoothed) - 1} more," * (len(smoothed) > 1)
            message = (
                f"{smoothed[0]}{others} rings too fast to follow, so its ringing is smoothed. Its "
                "stretch and tension at rest are right. To see it ring, lower its stiffness, or "
                "use more fixed steps."
            )
            found.append(Problem(self._uids.get(smoothed[0], 0), message, blocking=False))
        return found
