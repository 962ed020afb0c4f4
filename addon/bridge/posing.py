"""From the poses of bodies to the channels of their objects."""

from collections.abc import Iterable

import numpy as np

from ..properties.access import is_baked
from . import displacement
from .adapter import BoneBody
from .animation import rotation_path
from .bodies import Figure
from .bone_posing import BonePoser
from .influence import Influences
from .plan import Plan
from .rotations import to_channel, to_matrices, unit_columns
from .values import Array, split_sample
from .writing import Writer

Written = tuple[str, Array, Array]
"""A channel, rows of the plan's bodies, and the values that they now have."""


def changed(bases: Array, shifts: Array, turns: Array) -> Array:
    """The matrices that `Poser.changes` leads to. Those of bones are in the world."""
    shown = bases.copy()
    shown[..., :3, :3], shown[..., :3, 3] = turns @ bases[..., :3, :3], bases[..., :3, 3] + shifts
    return shown


class Poser:
    """A pose is a row of the centre of mass in metres and a quaternion, in the plan's order."""

    def __init__(self, plan: Plan) -> None:
        self.figures: list[Figure] = list(plan.figures.values())
        self.objects = [figure.obj for figure in self.figures]
        self._samples, self._unit = plan.values.samples, plan.timeline.metres_per_unit

        def stack(values: Iterable[object], *shape: int) -> Array:
            return np.array(list(values), dtype=np.float64).reshape(-1, *shape)

        self._parents = stack((f.place.parent for f in self.figures), 4, 4)
        self._bases = stack((f.place.basis for f in self.figures), 4, 4)
        self._stretch = stack((f.stretch for f in self.figures), 3, 3)
        self._centres = stack((f.centre for f in self.figures), 3, 1)
        objects = {i: o for i, o in enumerate(self.objects) if not isinstance(o, BoneBody)}
        self.bones, self._objects = BonePoser(plan), objects
        self.delta_locations, self.delta_turns = (
            np.zeros((len(self.objects), *shape)) for shape in ((3,), (3, 3))
        )
        deltas = stack(map(displacement.own_deltas, objects.values()), 7)
        self.delta_locations[list(objects)] = deltas[:, :3]
        self.delta_turns[list(objects)] = to_matrices(deltas[:, 3:])
        self._moving = [(i, f.place.key) for i, f in enumerate(self.figures) if f.place.key]
        number = {obj: i for i, obj in enumerate(self.objects)}
        self._carried = [
            (i, number[f.carrier]) for i, f in enumerate(self.figures) if f.carrier in number
        ]
        self._own_axes = np.swapaxes(unit_columns(self._bases[:, :3, :3]), 1, 2).copy()
        self._parented = [i for i, obj in enumerate(self.objects) if obj.parent]
        self._live = [i for i, obj in objects.items() if not is_baked(obj)]
        self.is_live = bool(self._live or self.bones.live)
        by_mode: dict[str, list[int]] = {}
        for i in self._live:
            by_mode.setdefault(objects[i].rotation_mode, []).append(i)
        self._groups = [
            (mode, np.array(rows), Writer([self._objects[i] for i in rows]))
            for mode, rows in by_mode.items()
        ]
        self._influences = Influences(self.figures)
        self._displaced = False

    def worlds(self, poses: Array) -> Array:
        poses = poses.astype(np.float64)
        worlds = np.zeros((len(poses), 4, 4))
        worlds[:, :3, :3] = linear = to_matrices(poses[:, 3:]) @ self._stretch
        worlds[:, :3, 3] = poses[:, :3] / self._unit - (linear @ self._centres)[..., 0]
        worlds[:, 3, 3] = 1.0
        return worlds

    def changes(self, worlds: Array, frame: float) -> tuple[Array, Array, Array]:
        """The user's own basis at a frame, and the shift and turn that take it to `worlds`."""
        parents, bases, own_axes = self._parents, self._bases, self._own_axes
        if self._moving:
            parents, bases = parents.copy(), bases.copy()
            for i, key in self._moving:
                parents[i], bases[i] = split_sample(self._samples.at(key, frame))
            own_axes = np.swapaxes(unit_columns(bases[:, :3, :3]), 1, 2)
        if bones := self.bones.rows:
            worlds = self.bones.stretched(worlds, frame)
        worlds = self._influences.blend(worlds, parents, bases, frame)
        shown = parents.copy() if self._carried else parents
        for i, carrier in self._carried:
            own = parents[carrier] @ bases[carrier]
            shown[i] = worlds[carrier] @ np.linalg.pinv(own) @ parents[i]
        wanted = worlds
        if self._parented:
            wanted = worlds.copy()
            wanted[self._parented] = np.linalg.pinv(shown[self._parented]) @ worlds[self._parented]
        turns = unit_columns(wanted[:, :3, :3]) @ own_axes
        if bones:
            turns[bones] = wanted[bones, :3, :3] @ np.linalg.pinv(bases[bones, :3, :3])
        return bases, wanted[:, :3, 3] - bases[:, :3, 3], turns

    def scale_signs(self, chosen: Iterable[int]) -> Array:
        """Multiplying the unit axes of a basis by these leaves its rotation."""
        scales = [self._objects[i].scale * self._objects[i].delta_scale for i in chosen]
        return np.where(np.array(scales).reshape(-1, 3) < 0, -1.0, 1.0)[:, None, :]

    def show(self, bases: Array, shifts: Array, turns: Array, frame: float) -> list[Written] | None:
        """Returns all that was written, unless that was more than plain deltas."""
        written, is_plain = [], self._displaced
        if self.bones.live:
            self.bones.show(changed(bases, shifts, turns), frame)
        if not self._displaced:
            for i in self._live:
                displacement.displace(self._objects[i])
            self._displaced = True
        for mode, chosen, writer in self._groups:
            channels = {"delta_location": (self.delta_locations + shifts)[chosen]}
            if mode == "AXIS_ANGLE":
                is_plain = False
                own = unit_columns(bases[chosen, :3, :3]) * self.scale_signs(chosen)
                values = to_channel(turns[chosen] @ own, mode)
                for obj, turn in zip(writer.objects, values, strict=True):
                    obj.rotation_axis_angle = obj.springworks.displacement.shown_axis_angle = turn
            else:
                values = to_channel(turns[chosen] @ self.delta_turns[chosen], mode)
                channels[f"delta_{rotation_path(mode)}"] = values
            writer.write(channels)
            written += [(path, chosen, writer.written[path]) for path in channels]
        return written if is_plain else None

    def show_start(self) -> None:
        for i in self._live:
            displacement.restore(self._objects[i])
        self.bones.show_start()
        self.forget_shown()

    def forget_shown(self) -> None:
        self._displaced = False
        for _, _, writer in self._groups:
            writer.written.clear()
