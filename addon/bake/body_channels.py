"""From simulated frames to the location and rotation keys of bodies."""

from collections.abc import Iterator

import numpy as np
from bpy.types import Object

from ..bridge.adapter import Body, BoneBody
from ..bridge.animation import rotation_path
from ..bridge.displacement import own_value
from ..bridge.features import Keys
from ..bridge.plan import Plan
from ..bridge.posing import Poser, changed
from ..bridge.rotations import rotation_part, to_quaternions, unit_columns
from ..runtime.cache import Frame
from .bone_channels import BoneChannels
from .rotation_keys import rotation_keys

_BATCH = 20_000  # poses whose keys are worked out at once


class BodyChannels:
    def __init__(self, plan: Plan, poser: Poser, chosen: list[Body], frames: np.ndarray) -> None:
        bodies = [body for body in chosen if isinstance(body, Object)]
        bones = [body for body in chosen if isinstance(body, BoneBody)]
        self._bones = BoneChannels(plan, poser.bones, bones, frames) if bones else None
        self._timeline, self._poser, self._bodies, self._frames = (
            plan.timeline,
            poser,
            bodies,
            frames,
        )
        number = {obj: i for i, obj in enumerate(poser.objects)}
        self._rows = rows = np.array([number[obj] for obj in bodies], dtype=int)
        self._locations, self._turns, self._spins = (
            np.empty((len(bodies), len(frames), width), np.float32) for width in (3, 4, 3)
        )
        self._undo_deltas = np.swapaxes(poser.delta_turns[rows], 1, 2)
        self._signs = poser.scale_signs(rows)
        parents = np.array([plan.figures[obj].place.parent[:3, :3] for obj in bodies])
        self._into_channel = self._undo_deltas @ np.swapaxes(
            rotation_part(parents.reshape(-1, 3, 3)), 1, 2
        )
        self._own: tuple[np.ndarray, np.ndarray] | None = None  # the last bases, and their turns

    def take(self, index: int, found: Frame) -> None:
        poser, rows = self._poser, self._rows
        frame = max(self._frames[index], self._timeline.start)
        bases, shifts, changes = poser.changes(poser.worlds(found.poses), frame)
        if self._own is None or self._own[0] is not bases:
            self._own = (bases, unit_columns(bases[rows, :3, :3]) * self._signs)
        self._locations[:, index] = (bases[:, :3, 3] + shifts - poser.delta_locations)[rows]
        self._turns[:, index] = to_quaternions(self._undo_deltas @ changes[rows] @ self._own[1])
        self._spins[:, index] = found.spins[rows]
        if self._bones:
            self._bones.take(index, changed(bases, shifts, changes), frame)

    def keys(self, may_add: bool) -> Iterator[list[Keys]]:
        """In batches. With `may_add`, rotations get more keys where they need them."""
        if self._bones:
            yield self._bones.keys(may_add)
        frames, by_mode = self._frames, {}
        seconds = self._timeline.seconds(frames).clip(0)
        for i, obj in enumerate(self._bodies):
            by_mode.setdefault(obj.rotation_mode, []).append(i)
        size = max(_BATCH // len(frames), 1)
        for mode, chosen in by_mode.items():
            path = rotation_path(mode)
            for rows in (chosen[first : first + size] for first in range(0, len(chosen), size)):
                starts = np.array([own_value(self._bodies[i], path)[:] for i in rows])
                spins = np.nan_to_num(self._spins[rows]) @ np.swapaxes(
                    self._into_channel[rows], 1, 2
                )
                turns, motion = self._turns[rows].astype(np.float64), (spins, seconds)
                rotations = rotation_keys(frames, turns, mode, starts, motion if may_add else None)
                yield [
                    Keys(
                        self._bodies[i], "", {"location": (frames, self._locations[i]), path: keys}
                    )
                    for i, keys in zip(rows, rotations, strict=True)
                ]
