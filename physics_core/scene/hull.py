"""The convex hull of a cloud of points."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..kernels.primitives import Array

MOST_CORNERS = 2000  # the most outlying ones; on a ball, the rest lie within 0.2% of them
_FLAT = 1e-5  # of the size: points this near a face lie in it
_THINNEST = 1e-3  # of the size: a flat cloud is given this thickness


@dataclass(eq=False, frozen=True)
class Polyhedron:
    points: Array
    normals: Array
    faces: list[Array]  # indices of each face's corners, in order around it
    width: float  # the least across one of its largest faces


def _thickened(points: Array) -> Array:
    axes = np.linalg.eigh(np.cov(points.T))[1].T
    sizes = np.ptp(points @ axes.T, axis=0)
    for axis in axes[sizes < 0.1 * _THINNEST * sizes.max()]:
        half = 0.5 * _THINNEST * sizes.max() * axis
        points = np.vstack([points - half, points + half])
    return points


def _planes(points: Array, triangles: Array, inside: Array) -> Array:
    a, b, c = points[triangles.T]
    normals = np.cross(b - a, c - a)
    normals *= np.sign(((a - inside) * normals).sum(axis=1, keepdims=True))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return np.column_stack([normals, -(normals * a).sum(axis=1)])


def _first_corners(points: Array) -> list[int]:
    corners = [int(np.linalg.norm(points, axis=1).argmax())]
    rest = points - points[corners[0]]
    for _ in range(3):
        corners.append(int(np.linalg.norm(rest, axis=1).argmax()))
        along = rest[corners[-1]] / np.linalg.norm(rest[corners[-1]])
        rest = rest - np.outer(rest @ along, along)
    return corners


def _wrap(points: Array) -> Array:
    """Quickhull, on points of size 1 that are shaken so that no four lie in a plane."""
    points = points + np.random.default_rng(0).uniform(-1e-9, 1e-9, points.shape)
    corners, lifted = _first_corners(points), np.column_stack([points, np.ones(len(points))])
    inside = points[corners].mean(axis=0)
    triangles = np.array([corners[:i] + corners[i + 1 :] for i in range(4)])
    planes = _planes(points, triangles, inside)
    heights, outside = lifted @ planes.T, np.arange(len(points))
    over, height = heights.argmax(axis=1), heights.max(axis=1)
    for _ in range(MOST_CORNERS - 4):
        outside, over, height = (a[height > 0.1 * _FLAT] for a in (outside, over, height))
        if not len(outside):
            break
        apex = int(outside[height.argmax()])
        seen, rim = planes @ lifted[apex] > 0, set()
        for a, b, c in np.sort(triangles[seen]).tolist():
            rim ^= {(a, b), (a, c), (b, c)}
        fan = np.array([(*edge, apex) for edge in sorted(rim)])
        fan_planes, orphans = _planes(points, fan, inside), seen[over]
        heights = lifted[outside[orphans]] @ fan_planes.T
        over = (np.cumsum(~seen) - 1)[over]
        over[orphans], height[orphans] = (~seen).sum() + heights.argmax(1), heights.max(1)
        triangles = np.vstack([triangles[~seen], fan])
        planes = np.vstack([planes[~seen], fan_planes])
    return triangles


def _outline(points: Array, members: Array, normal: Array) -> Array:
    """The corners among points on the rim of or inside a face, by Andrew's monotone chain."""
    across = np.cross(normal, np.eye(3)[np.abs(normal).argmin()] + 0.137)
    flat = (points[members] @ np.column_stack([across, np.cross(normal, across)])).tolist()
    order, ring = sorted(range(len(flat)), key=flat.__getitem__), []
    for run in (order, order[::-1]):
        chain: list[int] = []
        for i in run:
            while len(chain) > 1:
                (ax, ay), (bx, by), (cx, cy) = flat[chain[-2]], flat[chain[-1]], flat[i]
                if (bx - ax) * (cy - ay) - (by - ay) * (cx - ax) > 1e-12:
                    break
                chain.pop()
            chain.append(i)
        ring += chain[:-1]
    return members[ring]


@lru_cache(maxsize=64)
def convex_hull(cloud: bytes) -> Polyhedron:
    """`cloud` holds rows of three float64."""
    points = _thickened(np.unique(np.frombuffer(cloud).reshape(-1, 3), axis=0))
    unit = (points - points.mean(axis=0)) / np.ptp(points, axis=0).max()
    used, triangles = np.unique(_wrap(unit), return_inverse=True)
    points, unit, triangles = points[used], unit[used], triangles.reshape(-1, 3)
    a, b, c = unit[triangles.T]
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    triangles = triangles[np.argsort(-areas, kind="stable")[: (areas > 1e-10).sum()]]
    planes, covered = _planes(unit, triangles, unit.mean(axis=0)), np.zeros(len(triangles), bool)
    normals, faces = [], []
    for i, plane in enumerate(planes):
        if not covered[i]:
            within = np.abs(unit @ plane[:3] + plane[3]) < _FLAT
            covered |= within[triangles].all(axis=1)
            normals.append(plane[:3])
            faces.append(_outline(unit, np.flatnonzero(within), plane[:3]))
    width = np.ptp(points @ np.transpose(normals[:64]), axis=0).min()
    return Polyhedron(points, np.array(normals), faces, float(width))


def triangles_of(solid: Polyhedron) -> Array:
    """Its faces as rows of three indices, counter-clockwise from outside."""
    fans = np.array([(f[0], f[i], f[i + 1]) for f in solid.faces for i in range(1, len(f) - 1)])
    a, b, c = solid.points[fans.T]
    return fans[np.cross(b - a, c - a).any(axis=1)]
