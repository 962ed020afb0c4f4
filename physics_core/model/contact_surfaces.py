"""Prepares triangles for contact: welded, each knowing its neighbours, and sorted into a tree.

That takes seconds for a million triangles, so the result is kept for as long as there is room.
"""

import zlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..kernels.primitives import Array
from ..scene.hull import Polyhedron, triangles_of
from ..scene.shapes import Mesh, Walls
from .contact_tables import TRIANGLE, TRIANGLE_ROWS
from .contact_tree import branches_of, morton_order

WALL_HEIGHT = 100.0  # up and down, in widths of the outline
_WELD = 1e-7  # of the size
_FLAT = 1e-4  # rad
_KEPT_TRIANGLES = 2_000_000  # in all, beside the newest mesh
_KEPT_MESHES = 256


@dataclass(eq=False, frozen=True)
class Surface:
    middle: Array  # of the box around it, from which the rest is measured
    points: Array  # (3, points)
    triangle: Array  # the table, with indices into `points`
    edges: Array  # (2, edges): each both ways, sorted
    box: Array
    branch: Array


_kept: dict[tuple, tuple[list[Array], Surface]] = {}


def _cross(a: Array, b: Array) -> Array:
    return a[[1, 2, 0]] * b[[2, 0, 1]] - a[[2, 0, 1]] * b[[1, 2, 0]]


def _welded(mesh: Mesh) -> tuple[Array, Array]:
    given = np.ascontiguousarray(mesh.points.T)
    size = np.ptp(given, axis=1).max()
    x, y, z = np.round((given - given.min(axis=1)[:, None]) / (_WELD * size)).astype(np.int64)
    column = np.unique(x << 25 | y, return_inverse=True)[1]
    _, firsts, same = np.unique(column << 25 | z, return_index=True, return_inverse=True)
    points, triangles = given[:, firsts], same[mesh.triangles.T]
    a, b, c = (points.take(corner, axis=1) for corner in triangles)
    areas = np.linalg.norm(_cross(b - a, c - a), axis=0)
    order = morton_order(a + b + c)
    return points, triangles[:, order[areas[order] > 1e-14 * size**2]]


def _raised(walls: Walls) -> tuple[Array, Array, Array]:
    """Two triangles for each wall. The first one starts with the wall's lower edge."""
    corners = np.vstack(walls.outlines)
    count, height = len(corners), WALL_HEIGHT * np.ptp(corners, axis=0).max()
    points = np.vstack([np.column_stack([corners, np.full(count, z)]) for z in (-height, height)])
    here = np.arange(count)
    rings = np.split(here, np.cumsum([len(outline) for outline in walls.outlines])[:-1])
    after, before = (np.concatenate([np.roll(ring, way) for ring in rings]) for way in (-1, 1))
    triangles = np.column_stack([here, after, after + count, here, after + count, here + count])
    return points.T, triangles.reshape(-1, 3).T, np.column_stack([before, 0 * here - 1]).ravel()


def _adjacency(triangles: Array, count: int) -> tuple[Array, Array]:
    """The rows `TRIANGLE.beyond`, and `Surface.edges`."""
    start, end = (np.roll(triangles, way, axis=0).ravel() for way in (1, -1))
    keys = np.minimum(start, end) * count + np.maximum(start, end)
    order = np.argsort(keys, kind="stable")
    keys, corners = keys[order], triangles.ravel()
    shared = np.flatnonzero(np.diff(keys) == 0)
    one, other, beyond = order[shared], order[shared + 1], np.full(len(keys), -1)
    beyond[one], beyond[other] = corners[other], corners[one]
    keys = np.delete(keys, shared)
    both_ways = np.sort(np.append(keys, keys % count * count + keys // count))
    return beyond.reshape(3, -1), np.array(np.divmod(both_ways, count))


def _prepared(points: Array, triangles: Array, before: Array | int = -1) -> Surface:
    middle = (points.max(axis=1) + points.min(axis=1)) / 2
    points = np.ascontiguousarray(points - middle[:, None])
    beyond, edges = _adjacency(triangles, points.shape[1])
    a, b, c = corners = [points.take(corner, axis=1) for corner in triangles]
    normals, is_flat = _cross(b - a, c - a), (beyond >= 0).all(axis=0)
    normals /= np.linalg.norm(normals, axis=0)
    for corner, far in zip(corners, beyond, strict=True):
        away = points.take(far, axis=1) - corner
        is_flat &= np.abs((away * normals).sum(axis=0)) < _FLAT * np.linalg.norm(away, axis=0)
    table = np.zeros((TRIANGLE_ROWS, triangles.shape[1]), dtype=np.int64)
    table[: TRIANGLE.is_flat] = np.vstack([triangles, beyond])
    table[TRIANGLE.is_flat], table[TRIANGLE.before] = is_flat, before
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    return Surface(middle, points, table, edges, *branches_of(low, high))


@lru_cache(maxsize=_KEPT_MESHES)
def surface_of_hull(hull: Polyhedron) -> Surface:
    """It has the hull's points, in their order."""
    triangles = triangles_of(hull)
    return _prepared(hull.points.T, triangles[morton_order(hull.points[triangles].sum(1).T)].T)


def surface_of(shape: Mesh | Walls) -> Surface:
    """The same object for shapes of the same triangles."""
    arrays = shape.outlines if isinstance(shape, Walls) else [shape.points, shape.triangles]
    key = tuple((a.shape, zlib.crc32(np.ascontiguousarray(a).data)) for a in arrays)
    known = _kept.pop(key, None)
    if known is None or not all(map(np.array_equal, known[0], arrays)):
        given = _raised(shape) if isinstance(shape, Walls) else _welded(shape)
        known = [a.copy() for a in arrays], _prepared(*given)
        sizes = np.cumsum([other.triangle.shape[1] for _, other in reversed(_kept.values())])
        room = min(int((sizes <= _KEPT_TRIANGLES).sum()), _KEPT_MESHES)
        for old in list(_kept)[: len(_kept) - room]:
            del _kept[old]
    _kept[key] = known
    return known[1]
