"""How the mass of a shape is spread, if it is of one material."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array

_LEAK = 1e-4
_SHEET = 0.01  # of its longest extent: the thickness that an open surface is weighed with


class Bulk(NamedTuple):
    volume: float
    centre: Array
    spread: Array  # the mean of r·rᵀ about the centre

    def carried(self, linear: Array, shift: Array) -> "Bulk":
        volume = self.volume * abs(float(np.linalg.det(linear)))
        return Bulk(volume, linear @ self.centre + shift, linear @ self.spread @ linear.T)


def _of_simplices(volume: float, corners: Array, shares: Array, count: int) -> Bulk:
    """Of triangles, or of tetrahedra on the origin: `count` is 3 or 4."""
    sums = corners.sum(axis=0)
    centre = shares @ sums / count
    second = sum((shares[:, None] * p).T @ p for p in (*corners, sums)) / (count * (count + 1))
    return Bulk(volume, centre, second - np.outer(centre, centre))


def enclosed(points: Array, triangles: Array) -> Bulk | None:
    """What triangles enclose, or None if they enclose nothing.

    A surface is closed when ∮n = 0 and ∮r·nᵀ = V·1. That also accepts one split along seams.
    """
    middle, size = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0)
    if size.min() <= 1e-6 * size.max():
        return None
    a, b, c = corners = ((points - middle) / size)[triangles.T]
    areas = np.cross(b - a, c - a) / 2
    flux = (a + b + c).T @ areas / 3
    volume = np.trace(flux) / 3
    leak = max(np.abs(areas.sum(axis=0)).max(), np.abs(flux - volume * np.eye(3)).max())
    if abs(volume) < 1e-7 or leak > _LEAK * abs(volume):
        return None
    bulk = _of_simplices(abs(volume), corners, np.einsum("ij,ij->i", a, areas) / 3 / volume, 4)
    return bulk.carried(np.diag(size), middle) if np.linalg.eigvalsh(bulk.spread)[0] > 0 else None


def sheet(points: Array, triangles: Array) -> Bulk:
    """Triangles as a thin sheet. Some of them must have an area."""
    middle = points.mean(axis=0)
    a, b, c = corners = (points - middle)[triangles.T]
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
    volume = areas.sum() * _SHEET * np.ptp(points, axis=0).max()
    return _of_simplices(volume, corners, areas / areas.sum(), 3).carried(np.eye(3), middle)


def combined(parts: Sequence[Bulk]) -> Bulk:
    """Where parts overlap, both count."""
    volumes, centres, spreads = map(np.array, zip(*parts, strict=True))
    shares = volumes / volumes.sum()
    arms = centres - shares @ centres
    spread = np.tensordot(shares, spreads, 1) + (shares * arms.T) @ arms
    return Bulk(float(volumes.sum()), shares @ centres, spread)
