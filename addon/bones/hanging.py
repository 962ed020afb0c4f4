"""The paths of the ends of links and joints that are on spring bones."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..bridge.fitting import FRACTIONS
from ..bridge.plan import Plan
from ..bridge.rotations import to_quaternions
from ..engine import chains, pc

_JUST_BEFORE = 1e-9


class Hook(NamedTuple):
    bone: int
    frame: np.ndarray  # (3, 4), in the bone's axes
    tracks: dict[str, pc.Track]  # which the plan holds, and which are filled in here
    load: chains.Load  # that one kilogram makes there


def anchors_of(plan: Plan, hooks: list[Hook]) -> dict[pc.Anchor, chains.Load]:
    """An anchor is known by the track that it was given."""
    by_track = {id(hook.tracks["position"]): hook.load for hook in hooks}
    return {a: by_track[id(a.position)] for a in plan.anchors() if id(a.position) in by_track}


class Paths:
    """Of some bones, as five poses in each interval of a run."""

    def __init__(self, run: chains.Run, bones: list[int]) -> None:
        self._run, self.bones = run, bones
        self._frames: list[np.ndarray] = []

    def _frame(self, place: float) -> np.ndarray:
        pose, bones = self._run.pose(place), self.bones
        return np.concatenate(
            [
                pose.turns[bones],
                pose.heads[bones, :, None],
                pose.stretch[bones, None, None] * np.ones((3, 1)),
            ],
            axis=2,
        )

    def fill(self, hooks: list[Hook], times: np.ndarray) -> None:
        """`times` are those of the samples, from the first on."""
        fractions = np.minimum(FRACTIONS, 1.0 - _JUST_BEFORE).tolist()
        for number in range(len(self._frames), len(times) - 1):
            self._run.reach(number)
            self._frames.append(np.array([self._frame(number + part) for part in fractions]))
        lasts = np.diff(times) > 0.0  # time may stand still
        frames = np.array(self._frames[: len(times) - 1])[lasts]
        for hook in hooks if lasts.any() else ():
            own = frames[:, :, self.bones.index(hook.bone)]
            turns, arm = own[..., :3], hook.frame[:, 3] * np.where([0, 1, 0], own[..., 4], 1.0)
            for name, track in hook.tracks.items():
                track.times = np.append(times[0], times[1:][lasts])
                if name == "position":
                    track.values = own[..., 3] + (turns @ arm[..., None])[..., 0]
                else:
                    track.values = to_quaternions(turns @ hook.frame[:, :3])
