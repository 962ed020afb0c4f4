"""The loop forms, for Numba, of `Skeleton.place` and of a Newton step that touches nothing."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .rotations import Floats, Indices
from .skeleton import Placed, Skeleton


def place_bones(
    parent: Indices, turns: Floats, offsets: Floats, bends: Floats
) -> tuple[Floats, Floats, Floats]:
    """Gives the parts of `Placed`."""
    count = len(parent)
    turned, heads, axes = np.zeros((count, 3, 3)), np.zeros((count, 3)), np.zeros((count, 3, 3))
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
    return turned, heads, axes


def linearise_bones(
    parent: Indices,
    turns: Floats,
    heads: Floats,
    spins: Floats,
    lengths: Floats,
    values: Floats,
    weights: Floats,
    coasting: Floats,
    stiffness: Floats,
    rest: Floats,
) -> tuple[Floats, Floats, Floats, Floats]:
    """Gives the bones' masses, and `axes`, `spatial` and `joint` for the solve."""
    count = len(parent)
    masses, axes = np.empty((count, 6)), np.empty((count, 6, 3))
    spatial, joint = np.zeros((count, 6, 7)), np.zeros((count, 3, 4))
    for bone in range(count):
        head, place, weight, table = heads[bone], masses[bone], weights[bone], spatial[bone]
        for i in range(3):
            place[3 + i] = turns[bone, i, 1] * lengths[bone]
            place[i] = head[i] + 0.5 * place[3 + i]
        for i in range(3):
            a, b = (i + 1) % 3, (i + 2) % 3
            for j in range(3):
                axes[bone, i, j] = spins[bone, i, j]
                axes[bone, 3 + i, j] = head[a] * spins[bone, b, j] - head[b] * spins[bone, a, j]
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
            joint[bone, i, 3] = rest[bone, i] - stiffness[bone, i] * values[bone, 6 + i]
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
    return masses, axes, spatial, joint


def move_masses(masses: Floats, steps: Floats, motions: Floats) -> tuple[Floats, float]:
    """Gives the masses after some spins and shifts, and the largest turn."""
    moved, largest = masses.copy(), 0.0
    for bone in range(len(masses)):
        for i in range(3):
            a, b = (i + 1) % 3, (i + 2) % 3
            for at in (0, 3):
                moved[bone, at + i] += motions[bone, a, 0] * masses[bone, at + b]
                moved[bone, at + i] -= motions[bone, b, 0] * masses[bone, at + a]
            moved[bone, i] += motions[bone, 3 + i, 0]
            largest = max(largest, abs(steps[bone, i, 6]), abs(motions[bone, i, 0]))
    return moved, largest


class Newton(NamedTuple):
    """One iteration's outcome."""

    steps: Floats  # the change of each bend
    motions: Floats  # the spin and shift that come of all of them
    masses: Floats  # after those
    largest: float  # of the steps and spins, in radians


class Loops(NamedTuple):
    """A solve that calls the loops, as they are or compiled."""

    solve_bones: Callable[..., None]
    place_bones: Callable[..., tuple[Floats, Floats, Floats]]
    linearise_bones: Callable[..., tuple[Floats, Floats, Floats, Floats]]
    move_masses: Callable[..., tuple[Floats, float]]

    def _gains(self, parent: Indices, *tables: Floats) -> tuple[Floats, Floats]:
        count, _, width = tables[1].shape
        gains, motions = np.empty((count, 3, width)), np.empty((count, 6, width - 6))
        self.solve_bones(parent, *tables, gains, motions)
        return gains, motions

    def __call__(
        self, skeleton: Skeleton, axes: Floats, spatial: Floats, joint: Floats
    ) -> tuple[Floats, Floats]:
        gains, motions = self._gains(skeleton.parent, axes, spatial, joint)
        return gains[:, :, 6:], motions

    def place(self, skeleton: Skeleton, *tables: Floats) -> Placed:
        return Placed(*self.place_bones(skeleton.parent, *map(np.ascontiguousarray, tables)))

    def newton(self, skeleton: Skeleton, placed: Placed, *tables: Floats) -> Newton:
        parent = skeleton.parent
        masses, *system = self.linearise_bones(parent, *placed, *map(np.ascontiguousarray, tables))
        gains, motions = self._gains(parent, *system)
        return Newton(gains[:, :, 6], motions[:, :, 0], *self.move_masses(masses, gains, motions))
