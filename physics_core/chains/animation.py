"""The bones' own animation, from poses at evenly spaced frames.

Posing an armature costs as much as simulating it, so it is sampled sparsely. A cubic runs through
the samples. It keeps holds and straight stretches exact, and does not lean into a cut.
"""

from typing import NamedTuple

import numpy as np

from .rotations import (
    CONJUGATE,
    Flags,
    Floats,
    apply,
    dots,
    lengths_of,
    matrices_of,
    product,
)
from .skeleton import SHORTEST, Skeleton

AHEAD = 5  # samples that must be known past the start of an interval
_BLOCK = 16  # intervals that are fitted at once
_CUT_DISTANCE = 0.45  # of a tree's reach, between two samples
_CUT_RATIO = 3.0  # to the moves before and after
_STRAIGHT = 1e-3  # of the curvature at an interval's other end
_HERMITE = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [-3, 3, -2, -1], [2, -2, 1, 1]])


class Local(NamedTuple):
    """Bones in their parents' axes, and roots in the world's. There may be a row for each time."""

    turns: Floats
    offsets: Floats
    lengths: Floats
    origins: Floats  # for each tree, the point whose motion is its character's travel

    def row(self, number: int) -> "Local":
        return Local(*(part[number] for part in self))


def hermite(fractions: Floats) -> Floats:
    """The weights of two values and of their two slopes."""
    return fractions[:, None] ** np.arange(4) @ _HERMITE


def _minmod(a: Floats, b: Floats) -> Floats:
    return np.clip(a, np.minimum(b, 0.0), np.maximum(b, 0.0))


def _slopes(moves: Floats, is_cut: Flags) -> tuple[Floats, Floats]:
    """At the start and at the end of each interval, but for the first two and the last two."""
    bend = np.diff(moves, axis=0)
    size = np.abs(bend)
    straight = np.minimum(size[:-1], size[1:]) <= _STRAIGHT * np.maximum(size[:-1], size[1:])
    straight |= is_cut
    central = (moves[1:-2] + moves[2:-1]) / 2 - (bend[2:] - bend[:-2]) / 12
    own = moves[2:-2]
    leaving = np.where(straight[:-2], own - _minmod(bend[2:-1], bend[3:]) / 2, central[:-1])
    arriving = np.where(straight[2:], own + _minmod(bend[1:-2], bend[:-3]) / 2, central[1:])
    return np.where(straight[1:-1], own, leaving), np.where(straight[1:-1], own, arriving)


class Animation:
    """A sample has a row for each bone (quaternion, offset, length), then one for each origin."""

    def __init__(self, skeleton: Skeleton, splits_frames: bool = False) -> None:
        """Where the samples split frames, a cut from one frame to the next spans two intervals."""
        self.skeleton, self._splits_frames = skeleton, splits_frames
        self._rows: list[Floats] = []
        self._ends: list[Floats] = []  # each bone's head and tail in the world
        self._lead = 0  # samples before time 0
        self._block = (0, np.zeros((0, 4, 0, 8)), np.zeros((0, 0), dtype=bool))

    def __len__(self) -> int:
        return len(self._rows) - self._lead

    def extend(self, heads: Floats, turns: Floats, lengths: Floats, origins: Floats) -> None:
        """Add samples of the bones in the world. `turns` are unit quaternions."""
        count, trees = self.skeleton.count, self.skeleton.trees
        parents, matrices = self.skeleton.parent[trees:], matrices_of(turns)
        rows = np.zeros((len(heads), count + trees, 8))
        rows[:, :count, :4], rows[:, :count, 4:7], rows[:, :count, 7] = turns, heads, lengths
        rows[:, trees:count, :4] = product(turns[:, parents] * CONJUGATE, turns[:, trees:])
        arms = heads[:, trees:] - heads[:, parents]
        rows[:, trees:count, 4:7] = apply(matrices[:, parents].swapaxes(-1, -2), arms)
        rows[:, count:, 4:7] = origins
        tails = heads + matrices[..., 1] * lengths[..., None]
        self._append(rows, np.stack([heads, tails], axis=2))

    def emptied(self) -> "Animation":
        return Animation(self.skeleton, self._splits_frames)

    def extend_moved(self, own: "Animation", linear: Floats, shifts: Floats, turns: Floats) -> None:
        """Add the next sample of `own`, with each tree's root at linear · root + shift.

        `turns` are the rotations in `linear`, as quaternions. A root's move counts as travel.
        """
        count, trees, tree = self.skeleton.count, self.skeleton.trees, self.skeleton.tree
        row, ends = own._rows[len(self)].copy(), own._ends[len(self)]
        before = row[:trees, 4:7].copy()
        row[:trees, :4] = product(turns, row[:trees, :4])
        row[:trees, 4:7] = roots = apply(linear, before) + shifts
        row[count:, 4:7] += roots - before
        ends = apply(matrices_of(turns)[tree, None], ends - before[tree, None]) + roots[tree, None]
        self._append(row[None], ends[None])

    def _append(self, rows: Floats, ends: Floats) -> None:
        before = np.concatenate([self._rows[-1:] or rows[:1], rows[:-1]])
        opposed = dots(before[..., :4], rows[..., :4]) < 0
        rows[..., :4] *= np.cumprod(np.where(opposed, -1.0, 1.0), axis=0)[..., None]
        self._rows += list(rows)
        self._ends += list(ends.astype(np.float32))

    def repeated(self, period: int) -> "Animation":
        """The first `period` samples as a cycle, which may carry each tree on by a stride."""
        count, tree = self.skeleton.count, self.skeleton.tree
        roots = np.r_[: self.skeleton.trees, count : count + self.skeleton.trees]
        rows, ends = np.array(self._rows[: period + 1]), np.array(self._ends[:period], float)
        places = rows[:, roots, 4:7]
        stride = places[period] - places[0]
        last, second = places[period - 1], places[1]
        seam = places[0] - last - (last - places[period - 2] + second - places[0]) / 2
        stride *= (lengths_of(seam + stride) < lengths_of(seam))[:, None]
        cycles, phases = np.divmod(np.arange(-AHEAD, period + AHEAD + 1), period)
        rows, ends = rows[phases], ends[phases]
        rows[:, roots, 4:7] += cycles[:, None, None] * stride
        ends += cycles[:, None, None, None] * stride[tree, None]
        cycle = self.emptied()
        cycle._lead = AHEAD
        cycle._append(rows, ends)
        return cycle

    def _cuts(self, ends: Floats) -> Flags:
        """Which trees jump in each interval, but for the first two and the last two."""
        tree, trees = self.skeleton.tree, self.skeleton.trees
        moves = lengths_of(np.diff(ends, axis=0)).max(axis=2)
        around = np.maximum(moves[:-4], moves[4:])
        if not self._splits_frames:
            around = np.max([around, moves[1:-3], moves[3:-1]], axis=0)
        lone = moves[2:-2] > _CUT_RATIO * around
        cuts = np.zeros((len(lone), trees), dtype=bool)
        for number in np.flatnonzero(lone.any(axis=1)):
            pose = ends[number + 2]
            reach = self.skeleton.greatest(lengths_of(pose[:, 1] - pose[tree, 0]), tree)
            far = moves[number + 2] - around[number] > _CUT_DISTANCE * reach[tree]
            cuts[number, tree[far & lone[number]]] = True
        return cuts

    def _fit(self, first: int) -> None:
        stop = min(first + _BLOCK, len(self) - AHEAD)
        numbers = np.arange(first - 4, stop + AHEAD) + self._lead
        known = np.maximum(numbers, 0).tolist()
        cuts = self._cuts(np.array([self._ends[number] for number in known]))
        rows = np.array([self._rows[number] for number in known[2:-2]])
        moves = np.diff(rows, axis=0)
        is_cut = np.hstack([cuts[:, self.skeleton.tree], cuts])
        for number in reversed(np.flatnonzero(numbers[2:-3] < 0)):
            moves[number] = 2 * moves[number + 1] - moves[number + 2]
        pieces = np.stack([rows[2:-3], rows[3:-2], *_slopes(moves, is_cut[1:-1, :, None])], axis=1)
        self._block = (first, pieces, cuts[2:-2])

    def _piece(self, number: int) -> tuple[Floats, Flags]:
        if not 0 <= number - self._block[0] < len(self._block[1]):
            self._fit(number)
        first, pieces, cuts = self._block
        return pieces[number - first], cuts[number - first]

    def cuts(self, number: int) -> Flags:
        """The trees that are teleported in an interval."""
        return self._piece(number)[1]

    def vanished(self, number: int) -> Flags:
        """The bones that have no length at a sample."""
        return self._rows[number + self._lead][: self.skeleton.count, 7] < SHORTEST

    def moves(self, number: int) -> Floats:
        """How each bone's head and tail move in an interval."""
        return self._ends[number + self._lead + 1] - self._ends[number + self._lead]

    def at(self, number: int, fractions: Floats) -> Local:
        """At some fractions of an interval."""
        piece, count = self._piece(number)[0], self.skeleton.count
        rows = (hermite(fractions) @ piece.reshape(4, -1)).reshape(len(fractions), -1, 8)
        bones = rows[:, :count]
        lengths = np.maximum(bones[..., 7], SHORTEST)
        return Local(matrices_of(bones[..., :4]), bones[..., 4:7], lengths, rows[:, count:, 4:7])
