"""Bones as arrays. A tree is a root bone and all below it, and may hold several chains."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..errors import SceneError
from .description import Bone, Chain
from .rotations import Floats, Indices, exponential, lengths_of

SHORTEST = 1e-6  # metres: a shorter bone has no direction
_THINNEST = 0.05  # of the root's thickness, at a fully tapered tip
WIDEST_TURN = 3.0  # radians: short of half a turn, beyond which a bone would wind up


class Level(NamedTuple):
    """The bones at one depth, and their parents: a slice where each has its own, in order."""

    bones: slice
    parents: slice | Indices


class Placed(NamedTuple):
    """Bones in the world's axes, measured from the head of their tree's root."""

    turns: Floats  # (n, 3, 3)
    heads: Floats
    axes: Floats  # (n, 3, 3): the spin that each coordinate of a bone's bend gives it


class Skeleton:
    """What never changes. The bones come in the order of their depth."""

    def __init__(self, bones: Sequence[Bone]) -> None:
        self.bones, self.count = list(bones), len(bones)
        self.parent = parent = np.array([bone.parent for bone in bones], dtype=np.int64)
        self.chain = np.array([bone.chain for bone in bones], dtype=np.int64)
        depth: list[int] = []
        for number, bone in enumerate(bones):
            depth.append(depth[bone.parent] + 1 if 0 <= bone.parent < number else 0)
            if bone.parent >= number or depth[-1] < depth[max(number - 1, 0)]:
                raise SceneError(f'Bone "{bone.name}" is out of order. List bones by their depth.')
        bounds = np.searchsorted(depth, np.arange(depth[-1] + 2)).tolist()
        self.trees = bounds[1]
        self.levels = [
            Level(slice(first, stop), _as_slice(parent[first:stop]))
            for first, stop in pairwise(bounds[1:])
        ]
        self.tree = self.from_root(np.arange(self.count) * (parent < 0))
        self.begins_chain = (parent < 0) | (self.chain != self.chain[parent])
        # Pointer jumping: the ancestors 1, 2, 4... up. A spare last bone stands for the world.
        self._jumps = [np.append(parent, -1)]
        while (self._jumps[-1] >= 0).any():
            self._jumps.append(self._jumps[-1][self._jumps[-1]])
        self._jumps.pop()
        self._below = self._depth_first()

    def _depth_first(self) -> tuple[Indices, Indices, Indices]:
        """An order in which every subtree is a run, and where each bone's run starts and stops."""
        sizes = np.ones(self.count + 1, dtype=np.int64)
        for bone in reversed(range(self.count)):
            sizes[self.parent[bone]] += sizes[bone]
        first, free = np.zeros(self.count, np.int64), np.zeros(self.count + 1, np.int64)
        for bone, parent in enumerate(self.parent.tolist()):
            first[bone], free[bone] = free[parent], free[parent] + 1
            free[parent] += sizes[bone]
        return np.argsort(first), first, first + sizes[:-1]

    def from_root(self, values: np.ndarray) -> np.ndarray:
        """Each bone's sum over itself and its ancestors."""
        sums = values.copy()
        for bones, parents in self.levels:
            sums[bones] += sums[parents]
        return sums

    def from_tips(self, values: Floats) -> Floats:
        """Each bone's sum over itself and all below it."""
        order, first, stop = self._below
        sums = np.zeros((self.count + 1, *values.shape[1:]))
        np.cumsum(values.take(order, axis=0), axis=0, out=sums[1:])
        return sums.take(stop, axis=0) - sums.take(first, axis=0)

    def greatest(self, values: Floats, groups: Indices) -> Floats:
        """The greatest of some values that are not negative, in each tree or chain."""
        found = np.zeros(groups.max() + 1)
        np.maximum.at(found, groups, values)
        return found

    def place(self, turns: Floats, offsets: Floats, bends: Floats) -> Placed:
        """From each bone's animated turn and offset in its parent's axes, and its own bend."""
        bent, jacobians = exponential(bends)
        frames = np.zeros((self.count + 1, 4, 4))
        frames[:-1, :3, :3] = turns @ bent
        frames[self.trees : -1, :3, 3] = offsets[self.trees :]
        frames[:, 3, 3] = frames[-1, 0, 0] = frames[-1, 1, 1] = frames[-1, 2, 2] = 1.0
        for ancestors in self._jumps:
            frames = frames.take(ancestors, axis=0) @ frames
        turned = frames[:-1, :3, :3]
        return Placed(turned, frames[:-1, :3, 3], turned @ jacobians)


def _as_slice(indices: Indices) -> slice | Indices:
    is_run = (np.diff(indices) == 1).all()
    return slice(int(indices[0]), int(indices[-1]) + 1) if is_run else indices


class Build:
    """Each bone's share of its chain's settings, from the bones' lengths in one pose."""

    def __init__(
        self, skeleton: Skeleton, chains: Sequence[Chain], offsets: Floats, lengths: Floats
    ) -> None:
        chain, parent, begins = skeleton.chain, skeleton.parent, skeleton.begins_chain

        def spread(field: str) -> Floats:
            return np.array([getattr(item, field) for item in chains], dtype=float)[chain]

        self.lengths = lengths
        self.arc = skeleton.from_root(lengths_of(offsets) * (parent >= 0))  # root to head
        self.reach = skeleton.greatest(self.arc + lengths, skeleton.tree)[skeleton.tree]
        own_arc = self.arc - skeleton.greatest(self.arc * begins, chain)[chain]
        own_reach = skeleton.greatest(own_arc + lengths, chain)[chain]
        thickness = np.maximum(1.0 - spread("taper") * own_arc / own_reach, _THINNEST)
        self.radius = spread("radius") * thickness
        self.mass = spread("mass") * lengths / np.bincount(chain, lengths)[chain]
        # A beam's EI over the stretch between two bones' middles. A fork is a bundle of beams.
        is_tip = np.bincount(parent + 1, minlength=skeleton.count + 1)[1:] == 0
        span = (lengths + np.where(begins, 0.0, lengths[parent])) / 2
        self.beam = thickness**2 * skeleton.from_tips(is_tip * 1.0) / span
        limits = [WIDEST_TURN if c.angle_limit is None else c.angle_limit for c in chains]
        self.limit = np.minimum(limits, WIDEST_TURN)[chain]
        self.strain = spread("stretch") / own_reach
        self.stretches = bool(self.strain.any())
        self.near_limit = np.maximum(self.limit - 1.0, 0.0) ** 2 - 1e-9  # a square
        self.unfelt, self.drag = 1.0 - spread("travel")[:, None], spread("drag")
        self.field_gain = (spread("field_weight") / spread("mass"))[:, None]
