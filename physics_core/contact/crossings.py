"""Finds meshes that cut so far through another surface that contact cannot tell the way out."""

import numpy as np

from ..kernels.primitives import Array
from ..model.contact_tables import CAPSULE, PLANE, SHAPE_INDEX, Geometry, Shapes
from ..model.packing import Layout
from .arrays import Placed, cross, direction_of, dot, inwards, norm
from .broad_phase import Candidates
from .concave import deepest_overlap, is_whole
from .tree import Tree, with_triangles

_CHUNK = 1000  # triangles that are tried at once


def _corners(shape: Placed, triangles: Array, geometry: Geometry, inset: float) -> Array:
    """(3, 3 corners, triangles) in the world, with a closed surface drawn in by `inset`."""
    points = geometry.triangle[:3].take(triangles, 1)
    own = geometry.point[:, points] - inset * geometry.outward[:, points]
    return shape.centre[:, :, None] + np.einsum("ij,ikn->jkn", shape.axes[:, :, 0], own)


def _near(shape: Placed, other: Placed, geometry: Geometry) -> Array:
    """Its triangles that are within the other's bounds."""
    centre = inwards(shape.axes, other.centre - shape.centre)
    return with_triangles(geometry, shape.index[SHAPE_INDEX.root], centre, other.bound[None])[1]


def _pierces(one: Array, other: Array, beyond: float, inside: float = 0.0) -> bool:
    """Whether an edge of a triangle goes through its partner, at least `inside` from the rim of
    that, and on by `beyond` on both sides."""
    edges = direction_of(np.roll(other, -1, axis=1) - other)
    normal = direction_of(cross(edges[:, 0], edges[:, 1]))[:, None]
    height = dot(one - other[:, :1], normal)
    after = np.roll(height, -1, axis=0)
    through = (np.maximum(height, after) > beyond) & (np.minimum(height, after) < -beyond)
    k, pair = through.nonzero()
    share = height[k, pair] / (height - after)[k, pair]
    point = one[:, k, pair] + share * (one[:, (k + 1) % 3, pair] - one[:, k, pair])
    sides = dot(cross(edges[:, :, pair], point[:, None] - other[:, :, pair]), normal[:, :, pair])
    return bool((sides >= inside).all(axis=0).any())


def _cross_deeply(a: Placed, b: Placed, geometry: Geometry) -> bool:
    """A solid is drawn in by the overlap that is allowed. A sheet must reach that far through."""
    depth, is_solid = float(deepest_overlap(a)[0]), bool(a.index[SHAPE_INDEX.winding, 0])
    turn = np.abs(a.axes - b.axes).max() * a.bound
    if (norm(a.centre - b.centre) + norm(a.half - b.half) + turn)[0] < depth:
        return True  # a copy that was left in place lies on the other's surface, and cuts nothing
    inset, beyond = (depth, 1e-3 * depth) if is_solid else (0.0, depth)
    of_a = _corners(a, _near(a, b, geometry), geometry, inset)
    of_b = _corners(b, _near(b, a, geometry), geometry, 0.0)
    if not (of_a.size and of_b.size):
        return False
    tree = Tree(of_b.min(axis=1), of_b.max(axis=1))
    for first in range(0, of_a.shape[2], _CHUNK):
        some = of_a[:, :, first : first + _CHUNK]
        i, j = tree.overlaps(some.min(axis=1), some.max(axis=1))
        one, other = some[:, :, i], of_b[:, :, j]
        if _pierces(one, other, beyond) or _pierces(other, one, beyond, beyond):
            return True
    return False


def deep_crossings(layout: Layout, shapes: Shapes, pose: Array) -> list[tuple[int, int]]:
    """Pairs of nodes, of which the first is a body. `pose` is like `Work.node`."""
    placed, node = Placed(shapes.shape.copy(), shapes.index), shapes.index[SHAPE_INDEX.node]
    placed.move_to(pose[:7].take(node, 1))
    a, b, _ = Candidates(layout, shapes).within(placed, np.zeros(len(node)))
    kind = placed.kind
    surfaces = is_whole(kind[a], kind[b]) & (kind[b] > CAPSULE) & (kind[b] != PLANE)
    found = [
        (int(node[i]), int(node[j]))
        for i, j in zip(a[surfaces], b[surfaces], strict=True)
        if _cross_deeply(placed.take(i[None]), placed.take(j[None]), shapes.geometry)
    ]
    return list(dict.fromkeys(found))
