"""The closed outlines of a mesh or a curve, as seen along its own Z."""

from collections import Counter

import numpy as np
from bpy.types import Object

from ..problems import Refusal
from .solids import Array, Solid

_WELD = 1e-6  # of the size


def _welded(points: Array, size: float) -> Array:
    return np.unique(np.round(points / (_WELD * size)), axis=0, return_inverse=True)[1].reshape(-1)


def _rim(solid: Solid) -> list[list[int]]:
    """The edges around the faces that look up or, if there are none, all edges."""
    a, b, c = solid.points[solid.triangles.T]
    normals = np.cross(b - a, c - a)
    rise = normals[:, 2] / (np.linalg.norm(normals, axis=1) + 1e-300)
    is_flat = solid.size[2] <= _WELD * solid.size.max()
    level = solid.triangles[
        (np.abs(rise) if is_flat or rise.max(initial=0) < 0.01 else rise) > 0.01
    ]
    if not len(level):
        return solid.edges.tolist()
    same = _welded(solid.points, solid.size.max())
    edges = np.stack([level, np.roll(level, 1, axis=1)], axis=2).reshape(-1, 2)
    keys = list(map(frozenset, same[edges].tolist()))
    uses = Counter(keys)
    return [edge for edge, key in zip(edges.tolist(), keys, strict=True) if uses[key] == 1]


def outlines_of(obj: Object, solid: Solid) -> list[Array]:
    """The corners (n, 3) of each, in the object's space."""
    corner, place, neighbours = _welded(solid.points[:, :2], solid.size.max()).tolist(), {}, {}
    for edge in _rim(solid):
        for one, other in (edge, edge[::-1]):
            if corner[one] != corner[other]:
                place[corner[one]] = one
                neighbours.setdefault(corner[one], set()).add(corner[other])
    if not neighbours or any(len(near) != 2 for near in neighbours.values()):
        raise Refusal(
            f'"{obj.name}" has no closed outline to make walls of. Use a cyclic curve, a ring of '
            "edges or a face, lying in the object's XY plane.",
            obj,
        )
    rings = []
    while neighbours:
        ring = [min(neighbours)]
        while ahead := neighbours.pop(ring[-1]) & neighbours.keys():
            ring.append(min(ahead))
        rings.append(solid.points[[place[k] for k in ring]])
    return rings
