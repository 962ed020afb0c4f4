"""Prepares triangles for contact: welded, each knowing its neighbours, and sorted into a tree.

That takes seconds for a million triangles, so the result is kept for as long as there is room.
"""

import zlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..errors import SceneError
from ..kernels.primitives import Array
from ..laws.vectors import TINY
from ..scene.hull import Polyhedron, triangles_of
from ..scene.shapes import MOST_BODY_TRIANGLES, Mesh, Walls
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
    winding: int
    outward: Array
    grain: float
    thickness: float  # twice its volume over its area: a rod's radius, or a plate's thickness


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
    triangles = triangles[:, order[areas[order] > 1e-14 * size**2]]
    if not triangles.size:
        raise SceneError(
            "Mesh: none of its triangles has an area. Give it some that are not slivers."
        )
    used = np.bincount(triangles.ravel(), minlength=points.shape[1]) > 0
    return points[:, used], (used.cumsum() - 1)[triangles]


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


def _adjacency(triangles: Array, count: int) -> tuple[Array, Array, Array, bool]:
    """The rows `TRIANGLE.beyond`, `Surface.edges`, which triangles stand for their edges, and
    whether each edge is run along once each way."""
    start, end = (np.roll(triangles, way, axis=0).ravel() for way in (1, -1))
    keys = np.minimum(start, end) * count + np.maximum(start, end)
    order = np.argsort(keys, kind="stable")
    keys, corners = keys[order], triangles.ravel()
    shared = np.flatnonzero(np.diff(keys) == 0)
    one, other, beyond = order[shared], order[shared + 1], np.full(len(keys), -1)
    beyond[one], beyond[other] = corners[other], corners[one]
    is_first = np.ones(len(keys), dtype=bool)
    is_first[other] = False
    is_closed = 2 * len(shared) == len(keys) and bool((start[one] == end[other]).all())
    keys = np.delete(keys, shared)
    both_ways = np.sort(np.append(keys, keys % count * count + keys // count))
    return (
        beyond.reshape(3, -1),
        np.array(np.divmod(both_ways, count)),
        is_first.reshape(3, -1),
        is_closed,
    )


def _ownership(triangles: Array, is_sharp: Array, is_first: Array, count: int) -> Array:
    """The row `TRIANGLE.owns`. A corner is sharp if one of its edges is."""
    k, t = (np.roll(is_sharp, 1, axis=0) | np.roll(is_sharp, -1, axis=0)).nonzero()
    owner, owns = np.full(count, -1), np.zeros(triangles.size, dtype=bool)
    owner[triangles[k, t]] = k * triangles.shape[1] + t
    owns[owner[owner >= 0]] = True
    return 2 ** np.arange(6) @ np.vstack([owns.reshape(3, -1), is_sharp & is_first])


def _pseudonormals(triangles: Array, corners: list[Array], normals: Array, count: int) -> Array:
    """The normals around each point, each weighed by its triangle's angle there."""
    sums = np.zeros((3, count))
    for k in range(3):
        u, v = corners[k - 1] - corners[k], corners[k - 2] - corners[k]
        angles = np.arctan2(np.linalg.norm(_cross(u, v), axis=0), (u * v).sum(axis=0))
        sums += [np.bincount(triangles[k], angles * row, count) for row in normals]
    return sums / (np.linalg.norm(sums, axis=0) + TINY)


def _prepared(points: Array, triangles: Array, before: Array | int = -1) -> Surface:
    middle = (points.max(axis=1) + points.min(axis=1)) / 2
    points = np.ascontiguousarray(points - middle[:, None])
    count = points.shape[1]
    beyond, edges, is_first, is_closed = _adjacency(triangles, count)
    a, b, c = corners = [points.take(corner, axis=1) for corner in triangles]
    normals, is_sharp = _cross(b - a, c - a), beyond < 0
    areas, volume = np.linalg.norm(normals, axis=0) / 2, float((a * normals).sum()) / 6
    normals /= 2 * areas
    for k, far in enumerate(beyond):
        away = points.take(far, axis=1) - corners[k]
        is_sharp[k] |= np.abs((away * normals).sum(axis=0)) >= _FLAT * np.linalg.norm(away, axis=0)
    table = np.zeros((TRIANGLE_ROWS, triangles.shape[1]), dtype=np.int64)
    table[: TRIANGLE.is_flat] = np.vstack([triangles, beyond])
    table[TRIANGLE.is_flat], table[TRIANGLE.before] = ~is_sharp.any(axis=0), before
    table[TRIANGLE.owns] = _ownership(triangles, is_sharp, is_first, count)
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    winding, outward = int(np.sign(volume)) * is_closed, np.zeros_like(points)
    if winding and len(areas) <= MOST_BODY_TRIANGLES:
        outward = winding * _pseudonormals(triangles, corners, normals, count)
    sizes = np.sqrt(2 * areas.mean()), 2 * abs(volume * winding) / areas.sum()
    return Surface(middle, points, table, edges, *branches_of(low, high), winding, outward, *sizes)


@lru_cache(maxsize=_KEPT_MESHES)
def surface_of_prism(sides: int, half: tuple[float, ...]) -> Surface:
    """A box, or what stands in for a cylinder against a mesh on a body."""
    angles, here = (np.arange(sides) + 0.5) * (2 * np.pi / sides), np.arange(sides)
    ring = np.array([np.cos(angles), np.sin(angles)]) / np.cos(np.pi / sides)
    points = np.vstack([np.tile(ring, 2), np.repeat([-1.0, 1.0], sides)]) * np.array(half)[:, None]
    after, inner = np.roll(here, -1), here[1:-1]
    walls = [[here, after, after + sides], [here, after + sides, here + sides]]
    caps = [[0 * inner, inner + 1, inner], np.add([0 * inner, inner, inner + 1], sides)]
    triangles = np.hstack(walls + caps)
    return _prepared(points, triangles[:, morton_order(points[:, triangles].sum(axis=1))])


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
