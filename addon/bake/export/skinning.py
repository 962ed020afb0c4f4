"""Skinning decomposition: bones and weights that reproduce a deforming look.

A look is swept from rings of vertices, whose roll about their own axes cannot be seen. So a ring
is known by two points: its centre, and the tip of an axis as long as its radius. A bone follows
one ring. Bones are added where the error is worst, and each ring blends the two that suit it best.
"""

from typing import NamedTuple

import numpy as np

from ...bridge.rotations import to_matrices
from ...bridge.values import Array

MOST_BONES = 32


class Bone(NamedTuple):
    ring: int
    swings: bool  # with the ring's axis, besides turning with the whole


class Skin(NamedTuple):
    bones: list[Bone]
    pairs: Array  # (rings, 2): the numbers of each one's bones
    shares: Array  # (rings,): the weight of the second


def ring_starts(edges: Array, count: int) -> Array:
    """The first vertex of each ring. A ring's vertices are numbered in a row, and joined so."""
    low, high = np.sort(edges, axis=1).T
    return np.setdiff1d(np.arange(count), high[high == low + 1])


def rings_of(points: Array, starts: Array) -> Array:
    """(rings, 2, 3)"""
    sizes = np.diff(starts, append=len(points))
    centres = np.add.reduceat(points, starts) / sizes[:, None]
    axes = np.cross(points[starts] - centres, points[starts + sizes // 4] - centres)
    radii = np.sqrt(np.linalg.norm(axes, axis=1, keepdims=True))
    return np.stack([centres, centres + axes / np.maximum(radii, 1e-30)], axis=1)


def bone_motion(bone: Bone, ring: Array, turns: Array) -> tuple[Array, Array]:
    """Its head and its rotation in each pose, from its ring (p, 2, 3) and the whole's turns."""
    if bone.swings:
        axes = ring[:, 1] - ring[:, 0]
        axes /= np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-30)
        carried = turns @ axes[0]
        halfway = np.maximum(1 + _dot(carried, axes), 1e-12)
        turns = to_matrices(np.column_stack([halfway, np.cross(carried, axes)])) @ turns
    return ring[:, 0], turns


def _misses(bone: Bone, poses: Array, turns: Array) -> Array:
    """A row for each ring: how far off it would be in all poses, on this bone alone."""
    heads, turns = bone_motion(bone, poses[:, bone.ring], turns)
    carried = (poses[0] - heads[0]).reshape(-1, 3) @ np.swapaxes(turns, 1, 2) + heads[:, None]
    return np.swapaxes(carried.reshape(poses.shape) - poses, 0, 1).reshape(poses.shape[1], -1)


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("ij,ij->i", a, b)


class _Trial(NamedTuple):
    skin: Skin
    misses: list[Array]  # of each bone
    errors: Array  # each ring's sum of squares


def _with_bone(trial: _Trial, bone: Bone, poses: Array, turns: Array) -> _Trial:
    new, number = _misses(bone, poses, turns), len(trial.misses)
    pairs, shares, errors = trial.skin.pairs.copy(), trial.skin.shares.copy(), trial.errors.copy()
    for other, old in enumerate(trial.misses or [new]):
        change = new - old
        along, size = _dot(old, change), _dot(change, change)
        share = np.clip(-along / np.maximum(size, 1e-300), 0.0, 1.0)
        error = _dot(old, old) + share * (2 * along + share * size)
        better = error < errors
        pairs[better], shares[better], errors[better] = (
            (other, number),
            share[better],
            error[better],
        )
    return _Trial(Skin([*trial.skin.bones, bone], pairs, shares), [*trial.misses, new], errors)


def decompose(poses: Array, turns: Array, tolerance: float) -> Skin:
    """`poses` (p, rings, 2, 3) begin with the rest pose, from which the whole turns by `turns`."""
    count = poses.shape[1]
    empty = Skin([], np.zeros((count, 2), int), np.zeros(count))
    trial, worst = _Trial(empty, [], np.full(count, np.inf)), 0
    while len(trial.misses) < MOST_BONES:
        trials = [_with_bone(trial, Bone(worst, swings), poses, turns) for swings in (False, True)]
        best = min(trials, key=lambda one: one.errors.sum())
        if not best.errors.sum() < trial.errors.sum():
            break
        trial, worst = best, int(best.errors.argmax())
        if trial.errors[worst] <= 2 * len(poses) * tolerance**2:
            break
    return trial.skin
