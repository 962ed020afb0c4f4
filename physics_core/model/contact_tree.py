"""Sorts boxes into a bounding volume hierarchy."""

import numpy as np

from ..kernels.primitives import Array
from .contact_tables import FAN

_BITS = 16
_EMPTY = 1e30


def morton_order(centres: Array) -> Array:
    """The order in which boxes that are near in the list are near in space."""
    low = centres.min(axis=1, keepdims=True)
    cells = ((centres - low) * ((2**_BITS - 1) / ((centres - low).max() or 1.0))).astype(np.int64)
    for shift, mask in (
        (16, 0x0000FF0000FF),
        (8, 0x00F00F00F00F),
        (4, 0x0C30C30C30C3),
        (2, 0x249249249249),
    ):
        cells = (cells | cells << shift) & mask
    return np.argsort(cells[0] | cells[1] << 1 | cells[2] << 2, kind="stable")


def branches_of(low: Array, high: Array) -> tuple[Array, Array]:
    """`Geometry.box` and `Geometry.branch` over boxes that are in Morton's order, root first."""
    level, first = np.hstack([low.T, -high.T]), np.arange(low.shape[1])
    child, levels = np.full(len(level), -1), []
    while True:
        spare = -len(level) % FAN if len(level) > 1 else 0
        level = np.pad(level, ((0, spare), (0, 0)), constant_values=_EMPTY)
        first, child = np.pad(first, (0, spare)), np.pad(child, (0, spare), constant_values=-1)
        levels.insert(0, (level, child, first))
        if len(level) == 1:
            break
        level, first = level.reshape(-1, FAN, 6).min(axis=1), first[::FAN]
        child = FAN * np.arange(len(level))
    stops = np.cumsum([len(level) for level, _, _ in levels])
    lower, upper = np.hsplit(np.vstack([level for level, _, _ in levels]), 2)
    children = [
        np.where(c < 0, -1, c + stop) for (_, c, _), stop in zip(levels, stops, strict=True)
    ]
    branch = np.column_stack([np.concatenate(children), np.concatenate([f for _, _, f in levels])])
    return np.hstack([lower - upper, -upper - lower]) / 2, branch.astype(np.int64)
