"""Reads settings and places in SI units, as constants or, where they are animated, as tracks."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from bpy.types import ID, bpy_struct

from ..engine import pc
from .dependencies import Node, Part
from .displacement import as_array, as_arrays, own_basis, parent_frame
from .evaluation import NO_SIZE
from .rotations import affine, carry, rotation_part, to_quaternions, unit_columns
from .sampling import Key, Samples, key_of
from .timeline import Timeline

Array = np.ndarray
_NUMBERS = (int, float)
_UNMOVED = np.eye(4)


class Place(NamedTuple):
    """Where something is at the start, as 4 × 4 matrices in Blender units."""

    parent: Array
    basis: Array
    world: Array
    key: Key | None  # to its samples, if it may move
    orientation: tuple[float, ...]  # of `world`, as a quaternion
    stretch: Array  # what `world` does besides turning: its scale and mirroring
    thinnest: float  # the least scale along an axis, or NaN if any part of `world` is not finite
    grows: bool  # it has no size at the start, so these are the matrices with its full size


def split_sample(rows: Array) -> tuple[Array, Array]:
    """The parent frame and the basis in a node's numbers."""
    if rows.shape[-1] == 12:
        return np.eye(4), affine(rows)
    return affine(rows[..., :12]), affine(rows[..., 12:])


def has_no_size(rows: Array) -> bool:
    return bool(np.linalg.norm(split_sample(rows)[1][:3, :3], axis=0).min() < 2 * NO_SIZE)


class Values:
    def __init__(self, timeline: Timeline, samples: Samples, sampled: dict[Node, None]) -> None:
        self.timeline, self.samples = timeline, samples
        self._keys = {key_of(node) for node in sampled}
        self._animated = {uid for uid, part, _ in self._keys if part is Part.PROPERTY}
        self._places: dict[Node, Place] = {}
        self.used: list[Key] = []  # in the order in which tracks were made of them
        self.frozen: list[tuple[Any, str]] = []  # settings that are animated but read only once

    def _key(self, group: bpy_struct, name: str) -> Key | None:
        owner = group.id_data if self._animated else None
        if owner is None or owner.session_uid not in self._animated:
            return None
        key = (owner.session_uid, Part.PROPERTY, group.path_from_id(name))
        if key not in self._keys:
            return None
        self.used.append(key)
        return key

    def _track(self, frames: Array, rows: Array) -> pc.Track:
        return pc.Track(*self.timeline.pieces(frames, rows), "pieces")

    def has_animated_settings(self, owner: ID) -> bool:
        return owner.session_uid in self._animated

    def is_animated(self, group: bpy_struct, name: str) -> bool:
        return self._key(group, name) is not None

    def constant(self, group: bpy_struct, name: str, factor: float = 1.0) -> Any:
        """A setting as it is at the start."""
        if key := self._key(group, name):
            if np.ptp(self.samples.pieces(key)[1], axis=(0, 1)).any():
                self.frozen.append((group.id_data, group.bl_rna.properties[name].name))
            value = (self.samples.at(key, self.timeline.start) * factor).tolist()
            return tuple(value) if len(value) > 1 else value[0]
        value = getattr(group, name)
        if isinstance(value, _NUMBERS):
            return value * factor
        return tuple([v * factor for v in value[:]])

    def varying(self, group: bpy_struct, name: str, factor: float | Array = 1.0) -> Any:
        """`factor` is a number, or a matrix that turns a vector."""
        key = self._key(group, name)
        if key is None and isinstance(factor, float):
            return self.constant(group, name, factor)
        if key is None:
            return factor @ np.array(getattr(group, name))
        frames, rows = self.samples.pieces(key)
        return self._track(
            frames, rows * factor if isinstance(factor, float) else rows @ np.transpose(factor)
        )

    def by_frame(self, group: bpy_struct, name: str) -> Callable[[float], float]:
        """A number that only changes what is shown, as a function of the frame."""
        key, still, samples = self._key(group, name), getattr(group, name), self.samples
        return lambda frame: float(samples.at(key, frame)[0]) if key else still

    def length(self, group: bpy_struct, name: str) -> Any:
        return self.varying(group, name, self.timeline.metres_per_unit)

    def _grows(self, key: Key | None) -> bool:
        return key is not None and has_no_size(self.samples.at(key, self.timeline.start))

    def _sampled_matrices(self, key: Key) -> tuple[Array, Array]:
        parent, basis = split_sample(self.samples.at(key, self.timeline.start))
        if self._grows(key):
            frames, rows = self.samples.pieces(key)
            shown = rows[frames[:-1] <= self.timeline.horizon, 0]
            sizes = np.linalg.norm(split_sample(shown)[1][:, :3, :3], axis=1)
            full = sizes[sizes.prod(axis=1).argmax()]
            basis[:3, :3] = unit_columns(basis[:3, :3]) * np.where(full > 2 * NO_SIZE, full, 0)
        return parent, basis

    def locate(self, nodes: list[Node]) -> None:
        """Find many places at once, which is far quicker than asking for each."""
        keys = [key if key in self._keys else None for key in map(key_of, nodes)]
        pairs = np.empty((len(nodes), 2, 4, 4))
        still = [row for row, key in enumerate(keys) if not key]
        pairs[still, 0] = _UNMOVED
        pairs[still, 1] = as_arrays([own_basis(nodes[row].owner) for row in still])
        for row, (node, key) in enumerate(zip(nodes, keys, strict=True)):
            if key:
                pairs[row] = self._sampled_matrices(key)
            elif node.owner.parent:
                pairs[row, 0] = as_array(parent_frame(node.owner))
        with np.errstate(all="ignore"):
            worlds = pairs[:, 0] @ pairs[:, 1]
            turns = rotation_part(linear := worlds[:, :3, :3])
            orientations = map(tuple, to_quaternions(turns).tolist())
            thinnest = np.linalg.norm(linear, axis=1).min(axis=1)
            thinnest[~np.isfinite(worlds).all(axis=(1, 2))] = np.nan
            parts = (worlds, keys, orientations, np.swapaxes(turns, 1, 2) @ linear)
        places = map(
            Place, pairs[:, 0], pairs[:, 1], *parts, thinnest.tolist(), map(self._grows, keys)
        )
        self._places.update(zip(nodes, places, strict=True))

    def place(self, node: Node) -> Place:
        if node not in self._places:
            self.locate([node])
        return self._places[node]

    def world_at(self, node: Node, frame: float) -> Array:
        """By its own animation."""
        place = self.place(node)
        return (
            np.matmul(*split_sample(self.samples.at(place.key, frame)))
            if place.key
            else place.world
        )

    def pose(self, place: Place, point: Array, turning: bool = True, moving: bool = True) -> dict:
        """The `position` and `orientation` of a point of a place, as the core takes them."""
        unit = self.timeline.metres_per_unit
        if not (place.key and moving):
            position = {"position": tuple((carry(place.world, point) * unit).tolist())}
            return position | {"orientation": place.orientation} if turning else position
        self.used.append(place.key)
        frames, rows = self.samples.pieces(place.key)
        worlds = np.matmul(*split_sample(rows))
        pose = {"position": carry(worlds, point) * unit}
        if turning:
            pose["orientation"] = to_quaternions(rotation_part(worlds[..., :3, :3]))
        return {name: self._track(frames, value) for name, value in pose.items()}
