"""Separating axes for whole arrays of pairs. `part` is a shape's triangle, or −1 for all of it."""

import numpy as np

from ..kernels.primitives import Array
from ..laws.vectors import TINY
from ..model.contact_tables import CONCAVE, CYLINDER, HULL, SHAPE_INDEX, Geometry
from .arrays import Placed, cross, direction_of, dot, inwards, norm, outwards, runs
from .nearest import corners_of

_UP = np.array([[0.0], [0.0], [1.0]])
_MOST_HEIGHTS = 500_000  # points times directions: with more, boxes stand in for hulls


def reaches(shapes: Placed, part: Array, directions: Array, geometry: Geometry) -> Array:
    """How far each reaches from its centre along some unit vectors (3, vectors, shapes)."""
    own, kind, points = inwards(shapes.axes, directions), shapes.kind, geometry.point
    reach = dot(np.abs(own), shapes.half[:, None]) + shapes.radius
    if (kind == CYLINDER).any():
        rim = np.hypot(own[0], own[1]) * shapes.half[0] + np.abs(own[2]) * shapes.half[2]
        reach = np.where(kind == CYLINDER, rim, reach)
    first, stop = shapes.index[[SHAPE_INDEX.first_point, SHAPE_INDEX.stop_point]]
    clouds = np.flatnonzero(((kind == HULL) | (kind == CONCAVE)) & (part < 0))
    counts = stop[clouds] - first[clouds]
    if 0 < counts.sum() * own.shape[1] < _MOST_HEIGHTS:
        item, k = runs(first[clouds], stop[clouds])
        heights = dot(own[:, :, clouds[item]], points[:, None, k])
        reach[:, clouds] = np.maximum.reduceat(heights, counts.cumsum() - counts, axis=1)
    if len(flat := np.flatnonzero(part >= 0)):
        corners = corners_of(geometry, part[flat])
        reach[:, flat] = dot(own[:, None, :, flat], corners[:, :, None]).max(axis=0)
    return reach


def widest_gap(a: Placed, b: Placed, part: Array, geometry: Geometry) -> tuple[Array, Array]:
    """The best of their own axes, of the cross products of those, and of the line between."""
    offset, of_a, of_b = b.centre - a.centre, a.axes.swapaxes(0, 1), b.axes.swapaxes(0, 1)
    between, edges = offset.copy(), of_b.copy()
    if len(flat := np.flatnonzero(part >= 0)):
        corners = outwards(b.axes[:, :, flat], corners_of(geometry, part[flat]))
        edges[:, :, flat] = corners - np.roll(corners, 1, axis=1)
        between[:, flat] += corners.mean(axis=1)
    across = [between - z * dot(between, z) for z in (a.axes[2], b.axes[2])]
    crossed = cross(of_a[:, :, None], edges[:, None]).reshape(3, 9, -1)
    faces = cross(edges, np.roll(edges, 1, axis=1))
    axes = np.hstack([of_a, faces, crossed, np.stack([between, *across], axis=1)])
    axes = direction_of(np.where(norm(axes) > TINY, axes, _UP[:, None]))
    axes *= np.copysign(1.0, dot(axes, between[:, None]))
    gaps = dot(axes, offset[:, None]) - reaches(b, part, -axes, geometry)
    gaps -= reaches(a, np.full(len(part), -1), axes, geometry)
    best, pairs = gaps.argmax(axis=0), np.arange(len(part))
    return gaps[best, pairs], axes[:, best, pairs]
