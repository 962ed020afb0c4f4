"""The warning about meshes that start too far inside something to be parted from it."""

import numpy as np

from ..contact.crossings import deep_crossings
from ..kernels.primitives import Array
from ..model.contact_packing import pack_shapes
from ..model.packing import Layout
from ..scene.description import Anchor, Body
from ..scene.shapes import Compound, Mesh
from ..scene.track import Track
from .failures import Inaccuracy


def _has_mesh(body: Body) -> bool:
    parts = body.shape.shapes if isinstance(body.shape, Compound) else [body.shape]
    return any(isinstance(part, Mesh | Compound) for part in parts)


def _start_pose(layout: Layout, node: Body | Anchor) -> Array:
    position, turn = (
        layout.numbers.pieces(part).at(0.0)[0] if isinstance(part, Track) else part
        for part in (node.position, node.orientation)
    )
    return np.append(position, turn / np.linalg.norm(turn))


def overlaps_at_start(layout: Layout) -> list[Inaccuracy]:
    """One for all, since a heap would otherwise give hundreds."""
    if not any(map(_has_mesh, layout.bodies)):
        return []
    nodes: list[Body | Anchor] = [*layout.bodies, *layout.anchors]
    pose = np.transpose([_start_pose(layout, node) for node in nodes])
    if not (pairs := deep_crossings(layout, pack_shapes(layout), pose)):
        return []
    (a, b), more = pairs[0], len(pairs) - 1
    others = f" (as do {more} more pairs)" * bool(more)
    cause = (
        f"it starts too deep in {nodes[b]} for a mesh to be pushed out{others}. Move them clear of "
        "each other, or use convex shapes"
    )
    return [Inaccuracy(nodes[a], 0.0, cause)]
