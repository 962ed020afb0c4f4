"""A Newton step of chains that touch nothing, as loops for Numba.

It is the loop form of `Skeleton.place` and of the tables that `Step.solve` fills.
"""

import math
from collections.abc import Callable

import numpy as np

from .rotations import Floats, Indices
from .skeleton import Placed, Skeleton


def linearise_bones(
    parent: Indices,
    turns: Floats,
    offsets: Floats,
    lengths: Floats,
    bends: Floats,
    weights: Floats,
    coasting: Floats,
    stiffness: Floats,
    rest: Floats,
) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats]:
    """Gives the bones' turns, heads and masses, and `axes`, `spatial` and `joint` for the solve."""
    count = len(parent)
    turned, heads, masses = np.zeros((count, 3, 3)), np.zeros((count, 3)), np.empty((count, 6))
    axes, spatial, joint = np.zeros((count, 6, 3)), np.zeros((count, 6, 7)), np.zeros((count, 3, 4))
    bent, jacobian, own = np.empty((3, 3)), np.empty((3, 3)), np.empty((3, 3))
    for bone in range(count):
        above, bend, turn, head = parent[bone], bends[bone], turned[bone], heads[bone]
        square = bend[0] ** 2 + bend[1] ** 2 + bend[2] ** 2
        safe = square + 1e-12
        angle = math.sqrt(safe)
        first, second = math.sin(angle) / angle, (1.0 - math.cos(angle)) / safe
        for i in range(3):
            for j in range(3):
                unit = 1.0 if i == j else 0.0
                once = 0.0 if i == j else bend[3 - i - j] * (-1.0 if j == (i + 1) % 3 else 1.0)
                twice = bend[i] * bend[j] - unit * square
                bent[i, j] = unit + first * once + second * twice
                jacobian[i, j] = unit - second * once + (1.0 - first) / safe * twice
                own[i, j] = turns[bone, i, j] if above < 0 else 0.0
                for k in range(3 if above >= 0 else 0):
                    own[i, j] += turned[above, i, k] * turns[bone, k, j]
            if above >= 0:
                head[i] = heads[above, i]
                for k in range(3):
                    head[i] += turned[above, i, k] * offsets[bone, k]
        for i in range(3):
            for k in range(3):
                for j in range(3):
                    turn[i, j] += own[i, k] * bent[k, j]
            for k in range(3):
                for j in range(3):
                    axes[bone, i, j] += turn[i, k] * jacobian[k, j]
            masses[bone, 3 + i] = turn[i, 1] * lengths[bone]
            masses[bone, i] = head[i] + 0.5 * masses[bone, 3 + i]
        place, weight, table = masses[bone], weights[bone], spatial[bone]
        for i in range(3):
            a, b = (i + 1) % 3, (i + 2) % 3
            for j in range(3):
                axes[bone, 3 + i, j] = head[a] * axes[bone, b, j] - head[b] * axes[bone, a, j]
            for at in (0, 3):  # the centre, then the rod
                x, y, mass = place[at + a], place[at + b], weight[at]
                table[i, i] += mass * (x * x + y * y)
                table[i, a] -= mass * place[at + i] * x
                table[i, b] -= mass * place[at + i] * y
                table[i, 6] += mass * (x * coasting[bone, at + b] - y * coasting[bone, at + a])
            table[i, 3 + a] = table[3 + a, i] = -weight[0] * place[b]
            table[i, 3 + b] = table[3 + b, i] = weight[0] * place[a]
            table[3 + i, 3 + i] = weight[0]
            table[3 + i, 6] = weight[0] * (coasting[bone, i] - place[i])
            joint[bone, i, i] = stiffness[bone, i]
            joint[bone, i, 3] = rest[bone, i] - stiffness[bone, i] * bend[i]
    loads = np.zeros((count, 3))
    for bone in range(count - 1, -1, -1):
        tension = 0.0
        for i in range(3):
            loads[bone, i] += spatial[bone, 3 + i, 6]
            tension += loads[bone, i] * masses[bone, 3 + i]
            if parent[bone] >= 0:
                loads[parent[bone], i] += loads[bone, i]
        for i in range(3):
            spatial[bone, i, i] += abs(tension)
    return turned, heads, masses, axes, spatial, joint


class Loops:
    """A solve that calls `solve_bones` and `linearise_bones`, as they are or compiled."""

    def __init__(
        self, solve: Callable[..., None], linearise: Callable[..., tuple[Floats, ...]]
    ) -> None:
        self._solve, self._linearise = solve, linearise

    def __call__(
        self, skeleton: Skeleton, axes: Floats, spatial: Floats, joint: Floats
    ) -> tuple[Floats, Floats]:
        count, _, width = spatial.shape
        gains, motions = np.empty((count, 3, width)), np.empty((count, 6, width - 6))
        self._solve(skeleton.parent, axes, spatial, joint, gains, motions)
        return gains[:, :, 6:], motions

    def newton(self, skeleton: Skeleton, *tables: Floats) -> tuple[Placed, Floats, Floats, Floats]:
        """The bones' places and masses, the change of each bend, and their spins and shifts."""
        turns, heads, masses, axes, spatial, joint = self._linearise(
            skeleton.parent, *map(np.ascontiguousarray, tables)
        )
        steps, motions = self(skeleton, axes, spatial, joint)
        return Placed(turns, heads, axes[:, :3]), masses, steps[:, :, 0], motions[:, :, 0]
