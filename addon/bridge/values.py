"""Reads settings and places in SI units, as constants or, where they are animated, as tracks."""

from typing import Any, NamedTuple

import numpy as np

from ... import physics_core as pc
from .dependencies import Node, Part
from .displacement import own_basis, parent_frame
from .rotations import affine, carry, rotation_part, to_quaternions
from .sampling import Key, Samples, key_of
from .timeline import Timeline

Array = Any


class Place(NamedTuple):
    """Where something is at the start, as 4 × 4 matrices in Blender units."""

    parent: Array
    basis: Array
    world: Array
    key: Key | None  # to its samples, if it may move


def split_sample(rows: Array) -> tuple[Array, Array]:
    """The parent frame and the basis in a node's numbers."""
    if rows.shape[-1] == 12:
        return np.eye(4), affine(rows)
    return affine(rows[..., :12]), affine(rows[..., 12:])


class Values:
    def __init__(self, timeline: Timeline, samples: Samples, sampled: dict[Node, None]) -> None:
        self.timeline, self.samples = timeline, samples
        self._keys = {key_of(node) for node in sampled}
        self._animated = {uid for uid, part, _ in self._keys if part is Part.PROPERTY}
        self._places: dict[Node, Place] = {}
        self.used: list[Key] = []  # in the order in which tracks were made of them
        self.frozen: list[tuple[Any, str]] = []  # settings that are animated but read only once

    def _key(self, group: Any, name: str) -> Key | None:
        owner = group.id_data
        if owner.session_uid not in self._animated:
            return None
        key = (owner.session_uid, Part.PROPERTY, group.path_from_id(name))
        if key not in self._keys:
            return None
        self.used.append(key)
        return key

    def _track(self, frames: Array, rows: Array) -> pc.Track:
        return pc.Track(self.timeline.seconds(frames), rows, "pieces")

    def is_animated(self, group: Any, name: str) -> bool:
        return self._key(group, name) is not None

    def constant(self, group: Any, name: str, factor: float = 1.0) -> Any:
        """A setting as it is at the start."""
        if key := self._key(group, name):
            if np.ptp(self.samples.pieces(key)[1], axis=(0, 1)).any():
                self.frozen.append((group.id_data, group.bl_rna.properties[name].name))
            value = (self.samples.at(key, self.timeline.origin) * factor).tolist()
            return tuple(value) if len(value) > 1 else value[0]
        value = getattr(group, name)
        return (
            value * factor if isinstance(value, int | float) else tuple(v * factor for v in value)
        )

    def varying(self, group: Any, name: str, factor: Any = 1.0) -> Any:
        """`factor` is a number, or a matrix that turns a vector."""
        key = self._key(group, name)
        if key is None and isinstance(factor, float):
            return self.constant(group, name, factor)
        if key is None:
            return factor @ np.array(getattr(group, name))
        frames, rows = self.samples.pieces(key)
        return self._track(frames, rows * factor if isinstance(factor, float) else rows @ factor.T)

    def length(self, group: Any, name: str) -> Any:
        return self.varying(group, name, self.timeline.metres_per_unit)

    def place(self, node: Node) -> Place:
        if node not in self._places:
            key = key_of(node) if key_of(node) in self._keys else None
            if key:
                parent, basis = split_sample(self.samples.at(key, self.timeline.origin))
            else:
                parent, basis = np.array(parent_frame(node.owner)), np.array(own_basis(node.owner))
            parent, basis = parent.astype(np.float64), basis.astype(np.float64)
            self._places[node] = Place(parent, basis, parent @ basis, key)
        return self._places[node]

    def pose(self, place: Place, point: Array, turning: bool = True, moving: bool = True) -> dict:
        """The `position` and `orientation` of a point of a place, as the core takes them."""
        unit, worlds, frames = self.timeline.metres_per_unit, place.world, None
        if place.key and moving:
            self.used.append(place.key)
            frames, rows = self.samples.pieces(place.key)
            worlds = np.matmul(*split_sample(rows))
        pose = {"position": carry(worlds, point) * unit}
        if turning:
            pose["orientation"] = to_quaternions(rotation_part(worlds[..., :3, :3]))
        if frames is None:
            return {name: tuple(value.tolist()) for name, value in pose.items()}
        return {name: self._track(frames, value) for name, value in pose.items()}
