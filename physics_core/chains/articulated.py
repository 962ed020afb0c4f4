"""The linear solve of a step, by Featherstone's articulated-body recursion.

A bone's motion is a = a_parent + S·δ, a spin and a shift. The solve finds the δ that minimise
Σ ½·aᵀ·I·a − fᵀ·a + ½·δᵀ·K·δ − τᵀ·δ, for several columns of f and τ, in time linear in the bones.
`spatial` is [I | f] (n, 6, 6 + columns) and `joint` is [K | τ] (n, 3, 3 + columns).
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from .description import Bone
from .loops import Loops, linearise_bones, move_masses, place_bones
from .rotations import IDENTITY, Floats, Indices
from .skeleton import Placed, Skeleton

Solve = Callable[[Skeleton, Floats, Floats, Floats], tuple[Floats, Floats]]


def _solved(pivots: Floats, columns: Floats) -> Floats:
    """By Gauss–Jordan. LAPACK would wake a pool of threads for each 3 × 3 matrix."""
    table = np.concatenate([pivots, columns], axis=2).transpose(1, 2, 0).copy()
    for i in range(3):
        row = table[i] / table[i, i]
        table -= table[:, i, None] * row
        table[i] = row
    return np.ascontiguousarray(table[:, 3:].transpose(2, 0, 1))


def solve_levels(
    skeleton: Skeleton, axes: Floats, spatial: Floats, joint: Floats
) -> tuple[Floats, Floats]:
    """δ and a, from all the bones of one depth at a time. `spatial` is overwritten."""
    across, gains = axes.swapaxes(1, 2), np.empty((skeleton.count, 3, spatial.shape[2]))
    stiffness, torques = joint[:, :, :3], joint[:, :, 3:]
    roots = slice(skeleton.trees)
    for bones, parents in (*reversed(skeleton.levels), (roots, None)):
        inertia = spatial[bones]
        felt = across[bones] @ inertia
        coupling = felt[:, :, :6]
        felt[:, :, 6:] += torques[bones]
        gains[bones] = gain = _solved(coupling @ axes[bones] + stiffness[bones], felt)
        if isinstance(parents, slice):
            spatial[parents] += inertia - coupling.swapaxes(1, 2) @ gain
        elif parents is not None:
            np.add.at(spatial, parents, inertia - coupling.swapaxes(1, 2) @ gain)
    steps, feedback = gains[:, :, 6:], gains[:, :, :6]
    motions, carried = axes @ steps, np.eye(6) - axes @ feedback
    for bones, parents in skeleton.levels:
        motions[bones] += carried[bones] @ motions[parents]
    below = slice(skeleton.trees, None)
    steps[below] -= feedback[below] @ motions.take(skeleton.parent[below], axis=0)
    return steps, motions


class DenseSolve:
    """The same by each tree's joint-space matrix: few calls, but work that is cubic in its bones.

    Trees are padded to one size with spare bones that move nothing.
    """

    def __init__(self, skeleton: Skeleton) -> None:
        sizes = np.bincount(skeleton.tree)
        is_bone = np.arange(sizes.max()) < sizes[:, None]
        self._bones = np.full(is_bone.shape, skeleton.count)
        self._bones[is_bone] = np.argsort(skeleton.tree, kind="stable")
        self._rows = np.argsort(self._bones.ravel(), kind="stable")[: skeleton.count]
        own = np.eye(sizes.max())
        # [tree, i, j]: whether bone j is bone i or above it
        lineage = skeleton.from_root(own[self._rows % sizes.max()])
        self._lineage = lineage.take(self._bones, axis=0, mode="clip") * is_bone[..., None]
        # The matrix is this part of it plus the transpose, so the diagonal counts half.
        self._lower = np.kron(self._lineage * (1.0 - own / 2), np.ones((3, 3)))
        self._is_bone = is_bone[..., None, None]

    def __call__(
        self, skeleton: Skeleton, axes: Floats, spatial: Floats, joint: Floats
    ) -> tuple[Floats, Floats]:
        trees, size = self._lineage.shape[:2]
        axes, spatial, joint = (
            part.take(self._bones, axis=0, mode="clip") for part in (axes, spatial, joint)
        )
        composite = self._lineage.swapaxes(1, 2) @ spatial.reshape(trees, size, -1)
        across = axes.swapaxes(2, 3)
        felt = across @ composite.reshape(spatial.shape)
        rows = across.reshape(trees, 3 * size, 6)
        lower = felt.reshape(trees, 3 * size, -1)[..., :6] @ rows.swapaxes(1, 2) * self._lower
        matrix = lower + lower.swapaxes(1, 2)
        blocks = np.einsum("tiaib->tiab", matrix.reshape(trees, size, 3, size, 3))
        blocks += np.where(self._is_bone, joint[..., :3], IDENTITY)
        loads = (felt[..., 6:] + joint[..., 3:]).reshape(trees, 3 * size, -1)
        steps = np.linalg.solve(matrix, loads).reshape(trees, size, 3, -1)
        motions = self._lineage @ (axes @ steps).reshape(trees, size, -1)
        return (
            steps.reshape(trees * size, 3, -1).take(self._rows, axis=0),
            motions.reshape(trees * size, 6, -1).take(self._rows, axis=0),
        )


def solve_bones(
    parent: Indices, axes: Floats, spatial: Floats, joint: Floats, gains: Floats, motions: Floats
) -> None:
    """The same as loops, for Numba. It leaves δ in the last columns of `gains`."""
    width = spatial.shape[2]
    felt, pivot = np.empty((3, width)), np.empty((3, 3))
    for bone in range(len(parent) - 1, -1, -1):
        s, inertia, gain = axes[bone], spatial[bone], gains[bone]
        for i in range(3):
            for j in range(width):
                total = joint[bone, i, j - 3] if j >= 6 else 0.0
                for k in range(6):
                    total += s[k, i] * inertia[k, j]
                felt[i, j] = gain[i, j] = total
            for j in range(3):
                total = joint[bone, i, j]
                for k in range(6):
                    total += felt[i, k] * s[k, j]
                pivot[i, j] = total
        for i in range(3):  # Gauss–Jordan, which needs no pivoting on a positive definite matrix
            share = 1.0 / pivot[i, i]
            for j in range(3):
                pivot[i, j] *= share
            for j in range(width):
                gain[i, j] *= share
            for k in ((i + 1) % 3, (i + 2) % 3):
                share = pivot[k, i]
                for j in range(3):
                    pivot[k, j] -= share * pivot[i, j]
                for j in range(width):
                    gain[k, j] -= share * gain[i, j]
        if parent[bone] >= 0:
            above = spatial[parent[bone]]
            for i in range(6):
                for j in range(width):
                    held = felt[0, i] * gain[0, j] + felt[1, i] * gain[1, j]
                    above[i, j] += inertia[i, j] - held - felt[2, i] * gain[2, j]
    for bone in range(len(parent)):
        s, gain, motion = axes[bone], gains[bone], motions[bone]
        for j in range(width - 6):
            for k in range(6):
                motion[k, j] = motions[parent[bone], k, j] if parent[bone] >= 0 else 0.0
            for i in range(3):
                for k in range(6):
                    gain[i, 6 + j] -= gain[i, k] * motion[k, j]
            for i in range(3):
                for k in range(6):
                    motion[k, j] += s[k, i] * gain[i, 6 + j]


def _is_dense_quicker(skeleton: Skeleton) -> bool:
    """From the microseconds that each was measured to take."""
    order = 3.0 * np.bincount(skeleton.tree).max()
    dense = 60 + skeleton.trees * order**2 * (0.035 + order * 1e-4)
    return dense < 45 * (len(skeleton.levels) + 1) + skeleton.count


def solver_for(backend: str, skeleton: Skeleton) -> Solve:
    if backend != "numba":
        return DenseSolve(skeleton) if _is_dense_quicker(skeleton) else solve_levels
    return _compiled()


def place_with(
    solve: Solve, skeleton: Skeleton, turns: Floats, offsets: Floats, bends: Floats
) -> Placed:
    """`Skeleton.place`, on the backend of a solve."""
    if isinstance(solve, Loops):
        return solve.place(skeleton, turns, offsets, bends)
    return skeleton.place(turns, offsets, bends)


LOOPS = Loops(solve_bones, place_bones, linearise_bones, move_masses)


@cache
def _compiled() -> Loops:
    from ..backends.compiled import alone

    return Loops._make(map(alone, LOOPS))


def warm_up() -> None:
    """Compile the loops, or load them."""
    loops, skeleton = _compiled(), Skeleton([Bone("", -1, 0)])
    three, six, row = np.ones((1, 3)), np.ones((1, 6)), np.ones((1, 9))
    placed = loops.place(skeleton, IDENTITY[None], three, three)
    loops.newton(skeleton, placed, np.ones(1), row, six, row, three, three)
