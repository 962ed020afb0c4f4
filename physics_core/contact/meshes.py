"""Prepares triangles for contact: welded, and each knowing its neighbours."""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array
from ..model.contact_tables import TRIANGLE, TRIANGLE_ROWS
from ..scene.shapes import Mesh, Walls

WALL_HEIGHT = 100.0  # up and down, in widths of the outline
_WELD = 1e-7  # of the size
_FLAT = 1e-4  # rad


class Surface(NamedTuple):
    points: Array  # (points, 3)
    triangle: Array  # the table, with indices into `points`
    edges: Array  # (2, edges): each both ways, sorted


def _welded(mesh: Mesh) -> tuple[Array, Array]:
    size = np.ptp(mesh.points, axis=0).max()
    cells = np.round((mesh.points - mesh.points.min(axis=0)) / (_WELD * size)).astype(np.int64)
    _, firsts, same = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    points, triangles = mesh.points[firsts], same.reshape(-1)[mesh.triangles]
    a, b, c = points[triangles.T]
    return points, triangles[np.linalg.norm(np.cross(b - a, c - a), axis=1) > 1e-14 * size**2]


def _raised(walls: Walls) -> tuple[Array, Array, Array]:
    """Two triangles for each wall. The first one starts with the wall's lower edge."""
    corners = np.vstack(walls.outlines)
    count, height = len(corners), WALL_HEIGHT * np.ptp(corners, axis=0).max()
    points = np.vstack([np.column_stack([corners, np.full(count, z)]) for z in (-height, height)])
    here = np.arange(count)
    rings = np.split(here, np.cumsum([len(outline) for outline in walls.outlines])[:-1])
    after, before = (np.concatenate([np.roll(ring, way) for ring in rings]) for way in (-1, 1))
    triangles = np.column_stack([here, after, after + count, here, after + count, here + count])
    return points, triangles.reshape(-1, 3), np.column_stack([before, np.full(count, -1)]).ravel()


def _beyond(triangles: Array, count: int) -> Array:
    ends = np.sort(np.stack([np.roll(triangles, way, axis=1).ravel() for way in (1, -1)]), axis=0)
    keys = ends[0] * count + ends[1]
    order = np.argsort(keys, kind="stable")
    shared = np.flatnonzero(np.diff(keys[order]) == 0)
    one, other, beyond = order[shared], order[shared + 1], np.full(len(keys), -1)
    beyond[one], beyond[other] = triangles.ravel()[other], triangles.ravel()[one]
    return beyond.reshape(-1, 3)


def surface_of(shape: Mesh | Walls) -> Surface:
    points, triangles, before = (
        _raised(shape) if isinstance(shape, Walls) else (*_welded(shape), -1)
    )
    beyond, corners = _beyond(triangles, len(points)), points[triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    away = points[beyond] - corners
    rise = np.abs((away * normals[:, None]).sum(axis=2))
    table = np.zeros((TRIANGLE_ROWS, len(triangles)), dtype=np.int64)
    table[: TRIANGLE.is_flat] = np.vstack([triangles.T, beyond.T])
    table[TRIANGLE.is_flat] = ((beyond >= 0) & (rise < _FLAT * np.linalg.norm(away, axis=2))).all(1)
    table[TRIANGLE.before] = before
    starts, ends = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    keys = np.unique(np.append(starts * len(points) + ends, ends * len(points) + starts))
    return Surface(points, table, np.array(np.divmod(keys, len(points))))
