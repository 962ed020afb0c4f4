"""Packs the shapes of a scene into tables."""

import math
from typing import Any

import numpy as np

from ..contact.meshes import surface_of
from ..contact.tree import Tree
from ..kernels.primitives import Array
from ..laws.vectors import add, rotate
from ..scene.description import Anchor, Body, Thrust
from ..scene.hull import Polyhedron
from ..scene.shapes import Box, Capsule, Cylinder, Hull, Mesh, Sphere, Walls, polyhedron_of
from . import contact_tables
from .contact_tables import MOST_FACE_CORNERS, SHAPE, SHAPE_INDEX, TRIANGLE, Geometry, Shapes
from .packing import Layout

_ENDLESS = 1e30
_NO_PAIRS = np.zeros((contact_tables.NEAR_ROWS, 0), dtype=np.int64)


class _Library:
    """Gathers hulls and meshes. Each one's run is its first and stop point, and face."""

    def __init__(self) -> None:
        self._points, self._normals = [np.zeros((0, 3))], [np.zeros((0, 3))]
        self._faces: list[Array] = []
        self._triangles = [np.zeros((contact_tables.TRIANGLE_ROWS, 0), dtype=np.int64)]
        self._edges = [np.zeros((2, 0), dtype=np.int64)]
        self._point_count = self._triangle_count = 0
        self._hulls: dict[bytes, tuple] = {}

    def _add_points(self, points: Array) -> tuple[int, Array, Array]:
        """Returns where they start, and their middle and half extents."""
        middle, first = (points.max(axis=0) + points.min(axis=0)) / 2, self._point_count
        self._points.append(points - middle)
        self._point_count += len(points)
        return first, middle, np.ptp(points, axis=0) / 2

    def _add_hull(self, hull: Polyhedron) -> tuple:
        (first, middle, half), faces = self._add_points(hull.points), len(self._faces)
        for face in hull.faces:
            count = min(len(face), MOST_FACE_CORNERS)
            self._faces.append(first + face[np.arange(count) * len(face) // count])
        self._normals.append(hull.normals)
        return middle, half, (first, self._point_count, faces, len(self._faces))

    def hull(self, shape: Hull) -> tuple:
        if (key := shape.points.tobytes()) not in self._hulls:
            self._hulls[key] = self._add_hull(polyhedron_of(shape))
        return self._hulls[key]

    def surface(self, shape: Mesh | Walls) -> tuple:
        points, table, edges = surface_of(shape)
        (first, middle, half), faces = self._add_points(points), self._triangle_count
        table[: TRIANGLE.is_flat] += first * (table[: TRIANGLE.is_flat] >= 0)
        table[TRIANGLE.before] += first * (table[TRIANGLE.before] >= 0)
        self._triangles.append(table)
        self._edges.append(edges + first)
        self._triangle_count += table.shape[1]
        return middle, half, (first, self._point_count, faces, self._triangle_count)

    def geometry(self) -> Geometry:
        edges = np.hstack(self._edges)
        return Geometry(
            point=np.vstack(self._points).T.copy(),
            normal=np.vstack(self._normals).T.copy(),
            face_start=np.cumsum([0, *map(len, self._faces)], dtype=np.int64),
            corner=np.concatenate([np.zeros(0, dtype=np.int64), *self._faces]),
            triangle=np.ascontiguousarray(np.hstack(self._triangles)),
            fan_start=np.searchsorted(edges[0], np.arange(self._point_count + 1)).astype(np.int64),
            fan=edges[1].copy(),
        )


def _core(shape: Any, library: _Library) -> tuple:
    """Its kind, rounding radius, and the middle, half extents and run of geometry of its core."""
    zero, no_run = (0.0, 0.0, 0.0), (0, 0, 0, 0)
    if isinstance(shape, Sphere):
        return contact_tables.ROUND, shape.radius, zero, zero, no_run
    if isinstance(shape, Capsule):
        return contact_tables.CAPSULE, shape.radius, zero, (0.0, 0.0, shape.height / 2), no_run
    if isinstance(shape, Cylinder):
        return (
            contact_tables.CYLINDER,
            0.0,
            zero,
            (shape.radius, shape.radius, shape.height / 2),
            no_run,
        )
    if isinstance(shape, Box):
        return contact_tables.BOX, 0.0, zero, tuple(edge / 2 for edge in shape.size), no_run
    if isinstance(shape, Hull):
        return contact_tables.HULL, 0.0, *library.hull(shape)
    if isinstance(shape, Mesh | Walls):
        kind = contact_tables.WALLS if isinstance(shape, Walls) else contact_tables.TRIANGLES
        return kind, 0.0, *library.surface(shape)
    return contact_tables.PLANE, 0.0, zero, (_ENDLESS,) * 3, no_run


def _columns(owner: Body | Anchor, node: int, library: _Library) -> tuple[tuple, tuple]:
    shape = owner.shape
    kind, radius, middle, half, run = _core(shape, library)
    corner = math.hypot(*half[kind == contact_tables.CYLINDER :])
    inner = max(min(half) + radius, 0.01 * corner) if kind < contact_tables.PLANE else _ENDLESS
    bound, girth = corner + radius, getattr(shape, "radius", 0.0)
    if kind in (contact_tables.PLANE, contact_tables.WALLS):
        corner = math.hypot(*half[:2]) * (kind == contact_tables.WALLS)
    floats = (
        *add(shape.offset, rotate(shape.orientation, middle)),
        *shape.orientation,
        *half,
        *(radius, bound, corner, inner, girth, 0.0),
        *(owner.friction, owner.restitution, owner.contact_stiffness or math.inf),
    )
    return floats, (kind, node, *run)


def _steering(
    layout: Layout, number: dict[Body | Anchor, int], shape: Array
) -> tuple[Array, Array]:
    rules, steered = [], []
    for i, load in enumerate(load for island in layout.islands for load in island.loads):
        if isinstance(load, Thrust) and load.steering and load.body in number:
            rule, own = load.steering, number[load.body]
            shape[SHAPE.sensing, own] = rule.sensing - 1.0
            rules.append((*rule.axis, math.cos(rule.turn), math.sin(rule.turn), rule.threshold))
            steered.append((i, own))
    table = np.array(rules, dtype=np.float64).reshape(-1, contact_tables.STEERING_ROWS)
    return table.T.copy(), np.array(steered, dtype=np.int64).reshape(-1, 2).T.copy()


def pack_shapes(layout: Layout) -> Shapes:
    g = next((g for g, island in enumerate(layout.islands) if island.colliders), -1)
    owners, library = layout.islands[g].colliders if g >= 0 else [], _Library()
    columns = [_columns(owner, layout.node_of[owner, g], library) for owner in owners]
    shape = np.zeros((contact_tables.SHAPE_ROWS, len(owners)))
    shape[: SHAPE.centre] = np.reshape([floats for floats, _ in columns], (-1, SHAPE.centre)).T
    shape[SHAPE.skin] = -1.0
    index = np.array([ints for _, ints in columns], dtype=np.int64)
    return Shapes(
        shape,
        index.reshape(-1, contact_tables.SHAPE_INDEX_ROWS).T.copy(),
        library.geometry(),
        _NO_PAIRS,
        _NO_PAIRS,
        np.zeros((contact_tables.PATCH_ROWS, contact_tables.PATCH_COLUMNS)),
        np.zeros((3, len(owners))),
        *_steering(layout, {owner: s for s, owner in enumerate(owners)}, shape),
        g,
    )


def tree_of(shapes: Shapes, s: int) -> Tree:
    """Of a mesh's triangles, in its own axes."""
    faces = slice(*shapes.index[[SHAPE_INDEX.first_face, SHAPE_INDEX.stop_face], s])
    corners = shapes.geometry.point[:, shapes.geometry.triangle[:3, faces]]
    return Tree(corners.min(axis=1), corners.max(axis=1))
