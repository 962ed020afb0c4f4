"""Collision shapes as line segments (n, 2, 3), for showing them."""

from __future__ import annotations

import numpy as np

from ..engine import embedding, pc
from .colliders import Frame
from .rotations import to_matrices
from .values import Array

_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), 0 * _ANGLES])
_SQUARE = np.array([(1, 1, 0), (-1, 1, 0), (-1, -1, 0), (1, -1, 0)], dtype=float)
_UP = np.array([0.0, 0.0, 1.0])
_MOST_TRIANGLES = 20_000


def _prism(ring: Array, height: float, every: int) -> list[Array]:
    low, high = ring - height / 2 * _UP, ring + height / 2 * _UP
    return [low, high, *np.stack([low, high], axis=1)[::every]]


def _rounded(radius: float, height: float) -> list[Array]:
    upright = [radius * _CIRCLE[:, order] for order in ([0, 2, 1], [2, 0, 1])]
    rings = [radius * _CIRCLE + z * _UP for z in {height / 2, -height / 2}]
    return rings + [ring + np.sign(ring[:, 2:].round(9)) * height / 2 * _UP for ring in upright]


def _rings(shape: embedding.Shape, size: float) -> list[Array]:
    if isinstance(shape, pc.Sphere | pc.Capsule):
        return _rounded(shape.radius, getattr(shape, "height", 0.0))
    if isinstance(shape, pc.Cylinder):
        return _prism(shape.radius * _CIRCLE, shape.height, 6)
    if isinstance(shape, pc.Box):
        return _prism(_SQUARE * shape.size / 2, shape.size[2], 1)
    if isinstance(shape, pc.Hull):
        solid = embedding.polyhedron_of(shape)
        return [solid.points[face] for face in solid.faces]
    if isinstance(shape, pc.Walls):
        flat = [np.column_stack([ring, 0 * ring[:, 0]]) for ring in shape.outlines]
        return [ring for outline in flat for ring in _prism(outline, 0.05 * size, 1)]
    return [_SQUARE * size * share for share in (0.25, 0.5, 0.75)]


def _segments(shape: embedding.Shape, size: float) -> Array:
    if isinstance(shape, pc.Mesh):
        corners = shape.points[shape.triangles[:: 1 + len(shape.triangles) // _MOST_TRIANGLES]]
        segments = np.stack([corners, np.roll(corners, 1, axis=1)], axis=2).reshape(-1, 2, 3)
    else:
        rings = _rings(shape, size)
        segments = np.vstack([np.stack([ring, np.roll(ring, 1, axis=0)], axis=1) for ring in rings])
    return segments @ to_matrices(np.array(shape.orientation)).T + shape.offset


def outline_of(shape: embedding.Shape, frame: Frame, size: float) -> Array:
    """In the object's own space. `size` is the object's, in metres."""
    segments = np.vstack([_segments(part, size) for part in embedding.plain_shapes(shape)])
    return segments @ np.linalg.pinv(frame.linear).T + frame.centre
