"""Blends the simulated poses of bodies with their own animation."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .bodies import Figure
from .rotations import to_axis_angles, to_matrices, to_quaternions, unit_columns


def _between(own: np.ndarray, simulated: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Matrices whose origins lie on the line between two, and which turn the short way."""
    turns = unit_columns(simulated[:, :3, :3]) @ np.swapaxes(unit_columns(own[:, :3, :3]), 1, 2)
    angle, axis = np.hsplit(to_axis_angles(to_quaternions(turns)), [1])
    half = 0.5 * shares[:, None] * angle
    blended = own + shares[:, None, None] * (simulated - own)
    partial = to_matrices(np.hstack([np.cos(half), np.sin(half) * axis]))
    blended[:, :3, :3] = partial @ own[:, :3, :3]
    return blended


class Influences:
    def __init__(self, figures: Sequence[Figure]) -> None:
        """Keeps the bodies that are not wholly simulated, in tiers: a carrier before its load."""
        number = {figure.obj: i for i, figure in enumerate(figures)}
        self._shares = {i: f.influence for i, f in enumerate(figures) if f.influence}
        self._carriers = {
            i: number[f.carrier] for i, f in enumerate(figures) if f.carrier in number
        }
        tiers: dict[int, list[int]] = {}
        for i in self._shares:
            depth, above = 0, i
            while above in self._carriers:
                depth, above = depth + 1, self._carriers[above]
            tiers.setdefault(depth, []).append(i)
        self._tiers = [tiers[depth] for depth in sorted(tiers)]

    def blend(
        self, worlds: np.ndarray, parents: np.ndarray, bases: np.ndarray, frame: float
    ) -> np.ndarray:
        """The matrices to show. `parents @ bases` are those of the animation alone."""
        if not self._tiers:
            return worlds
        worlds, animated = worlds.copy(), parents @ bases
        for rows in self._tiers:
            own = animated[rows]
            for k, carrier in enumerate(map(self._carriers.get, rows)):
                if carrier is not None:
                    own[k] = worlds[carrier] @ np.linalg.pinv(animated[carrier]) @ own[k]
            shares = np.array([self._shares[i](frame) for i in rows]).clip(0.0, 1.0)
            worlds[rows] = _between(own, worlds[rows], shares)
        return worlds
