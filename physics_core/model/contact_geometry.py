"""Gathers the hulls and meshes of a scene into one `Geometry`."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array, Vector
from ..scene.hull import Polyhedron
from .contact_surfaces import Surface, surface_of_hull
from .contact_tables import (
    BRANCH,
    BRANCH_BOX_WIDTH,
    BRANCH_WIDTH,
    MOST_FACE_CORNERS,
    TRIANGLE,
    TRIANGLE_ROWS,
    Geometry,
)


class Stored(NamedTuple):
    middle: Vector  # of the box around it, from which its points are measured
    half: tuple[float, ...]
    grain: float
    run: tuple[int, ...]  # the rows from `SHAPE_INDEX.first_point` on


def _shifted(indices: Array, first: int) -> Array:
    return np.where(indices < 0, -1, indices + first) if first else indices


def _ring(face: Array) -> Array:
    count = min(len(face), MOST_FACE_CORNERS)
    return face[np.arange(count) * len(face) // count]


@lru_cache(maxsize=2)
def gather(
    pieces: tuple[Polyhedron | Surface, ...],
) -> tuple[Geometry, dict[Polyhedron | Surface, Stored]]:
    points, normals, faces = [np.zeros((3, 0))], [np.zeros((3, 0))], []
    triangles, edges = [np.zeros((TRIANGLE_ROWS, 0), np.int64)], [np.zeros((2, 0), np.int64)]
    boxes, branches = [np.zeros((0, BRANCH_BOX_WIDTH))], [np.zeros((0, BRANCH_WIDTH), np.int64)]
    outward = [np.zeros((3, 0))]
    stored, first, first_triangle, root = {}, 0, 0, 0
    for piece in pieces:
        surface, first_face = piece, len(faces)
        if isinstance(surface, Polyhedron):
            normals.append(surface.normals.T)
            faces += [first + _ring(face) for face in surface.faces]
            surface = surface_of_hull(surface)
        middle, table, branch = surface.middle, surface.triangle.copy(), surface.branch.copy()
        for rows in (slice(TRIANGLE.is_flat), TRIANGLE.before):
            table[rows] = _shifted(table[rows], first)
        branch[:, BRANCH.child] = _shifted(branch[:, BRANCH.child], root)
        branch[:, BRANCH.triangle] += first_triangle
        points.append(surface.points)
        outward.append(surface.outward)
        triangles.append(table)
        edges.append(surface.edges + first)
        boxes.append(surface.box)
        branches.append(branch)
        run = (
            first_face,
            len(faces),
            first_triangle,
            first_triangle + table.shape[1],
            surface.winding,
            root,
        )
        first_triangle, root = run[3], root + len(branch)
        stop, half = first + points[-1].shape[1], points[-1].max(axis=1)
        stored[piece] = Stored(
            tuple(middle.tolist()), tuple(half.tolist()), surface.grain, (first, stop, *run)
        )
        first = stop
    start, end = np.hstack(edges)
    geometry = Geometry(
        point=np.ascontiguousarray(np.hstack(points)),
        outward=np.hstack(outward),
        normal=np.ascontiguousarray(np.hstack(normals)),
        face_start=np.cumsum([0, *map(len, faces)], dtype=np.int64),
        corner=np.concatenate([np.zeros(0, dtype=np.int64), *faces]),
        triangle=np.ascontiguousarray(np.hstack(triangles)),
        fan_start=np.searchsorted(start, np.arange(first + 1)).astype(np.int64),
        fan=end.copy(),
        box=np.ascontiguousarray(np.vstack(boxes)),
        branch=np.ascontiguousarray(np.vstack(branches)),
    )
    return geometry, stored
