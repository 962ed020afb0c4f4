"""Packs the shapes of a scene into tables."""

import math
from collections.abc import Sequence

import numpy as np

from ..kernels.primitives import Array
from ..laws.vectors import add, rotate
from ..scene.description import Anchor, Body, Thrust
from ..scene.hull import Polyhedron
from ..scene.shapes import (
    Box,
    Capsule,
    Cylinder,
    Hull,
    Mesh,
    Shape,
    Sphere,
    Walls,
    plain_shapes,
    polyhedron_of,
)
from . import contact_tables
from .contact_geometry import Stored, gather
from .contact_surfaces import Surface, surface_of, surface_of_prism
from .contact_tables import SHAPE, SHAPE_INDEX, Geometry, Shapes
from .packing import Layout
from .records import aligned

ENDLESS = 1e30
_SIDES = 64  # of the prism that stands in for a cylinder against a mesh on a body
_NO_PAIRS = np.zeros((contact_tables.NEAR_ROWS, 0), dtype=np.int64)
_ZERO = (0.0, 0.0, 0.0)
_NO_RUN = (0, 0, 0, 0, 0, 0, 0, -1)


def _piece(
    shape: Shape, known: dict[bytes, Polyhedron], all_faceted: bool
) -> Polyhedron | Surface | None:
    if isinstance(shape, Hull):
        if (key := shape.points.tobytes()) not in known:
            known[key] = polyhedron_of(shape)
        return known[key]
    if all_faceted and isinstance(shape, Box | Cylinder):
        return surface_of_prism(4 if isinstance(shape, Box) else _SIDES, _core(shape)[2])
    return surface_of(shape) if isinstance(shape, Mesh | Walls) else None


def _core(shape: Shape) -> tuple[int, float, tuple[float, ...]]:
    """Its kind, its rounding radius and, unless points give them, the half extents of its core."""
    if isinstance(shape, Box):
        return contact_tables.BOX, 0.0, (shape.size[0] / 2, shape.size[1] / 2, shape.size[2] / 2)
    if isinstance(shape, Sphere):
        return contact_tables.ROUND, shape.radius, _ZERO
    if isinstance(shape, Capsule):
        return contact_tables.CAPSULE, shape.radius, (0.0, 0.0, shape.height / 2)
    if isinstance(shape, Cylinder):
        return contact_tables.CYLINDER, 0.0, (shape.radius, shape.radius, shape.height / 2)
    if isinstance(shape, Hull):
        return contact_tables.HULL, 0.0, _ZERO
    if isinstance(shape, Mesh | Walls):
        kind = contact_tables.WALLS if isinstance(shape, Walls) else contact_tables.TRIANGLES
        return kind, 0.0, _ZERO
    return contact_tables.PLANE, 0.0, (ENDLESS,) * 3


def _column(
    shape: Shape, piece: Polyhedron | Surface | None, stored: Stored | None, moves: bool
) -> tuple[tuple, tuple]:
    """The rows before `SHAPE.sensing`, and those of `SHAPE_INDEX`."""
    (kind, radius, half), offset = _core(shape), shape.offset
    grain, run = stored[2:] if stored else (0.0, _NO_RUN)
    if stored and kind >= contact_tables.HULL:
        offset, half = add(offset, rotate(shape.orientation, stored.middle)), stored.half
    corner = math.hypot(*half[kind == contact_tables.CYLINDER :])
    least = min(*half, piece.width / 2) if isinstance(piece, Polyhedron) else min(half)
    inner = max(least + radius, 0.01 * corner) if kind < contact_tables.PLANE else ENDLESS
    if moves and isinstance(piece, Surface) and kind == contact_tables.TRIANGLES:
        kind, inner = contact_tables.CONCAVE, max(min(piece.thickness, least), 0.01 * corner)
    bound, girth = corner + radius, getattr(shape, "radius", 0.0)
    if kind in (contact_tables.PLANE, contact_tables.WALLS):
        corner = math.hypot(*half[:2]) * (kind == contact_tables.WALLS)
    floats = (*offset, *shape.orientation, *half, radius, bound, corner, inner, girth, grain)
    return floats, (kind, 0, 0, 0, *run)


def shape_tables(given: Sequence[Shape], bodies: int = 0) -> tuple[Array, Array, Geometry]:
    """`Shapes.shape`, `index` and `geometry`, without nodes and materials.

    The first `bodies` of the shapes are those of bodies.
    """
    known: dict[bytes, Polyhedron] = {}
    parts = [plain_shapes(shape) for shape in given]
    given, moving = [part for own in parts for part in own], sum(map(len, parts[:bodies]))
    all_faceted = any(isinstance(shape, Mesh) for shape in given[:moving])
    pieces = [_piece(shape, known, all_faceted) for shape in given]
    geometry, stored = gather(tuple(dict.fromkeys(filter(None, pieces))))
    columns = [
        _column(shape, piece, piece and stored[piece], s < moving)
        for s, (shape, piece) in enumerate(zip(given, pieces, strict=True))
    ]
    shape = np.zeros((contact_tables.SHAPE_ROWS, len(columns)))
    shape[: SHAPE.sensing] = np.reshape([floats for floats, _ in columns], (-1, SHAPE.sensing)).T
    index = np.array([ints for _, ints in columns], dtype=np.int64)
    index = index.reshape(-1, contact_tables.SHAPE_INDEX_ROWS).T.copy()
    index[SHAPE_INDEX.owner] = np.repeat(np.arange(len(parts)), [len(own) for own in parts])
    return shape, index, geometry


def _material(owner: Body | Anchor) -> tuple[float, ...]:
    return (
        owner.friction,
        owner.friction if owner.static_friction is None else owner.static_friction,
        owner.rolling_friction,
        owner.restitution,
        owner.contact_stiffness or math.inf,
    )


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
    owners = layout.islands[g].colliders if g >= 0 else []
    bodies = sum(isinstance(owner, Body) for owner in owners)
    shape, index, geometry = shape_tables([owner.shape for owner in owners], bodies)
    of_owner = index[SHAPE_INDEX.owner]
    materials = np.reshape([_material(o) for o in owners], (-1, SHAPE.presence - SHAPE.friction))
    shape[SHAPE.friction : SHAPE.presence], shape[SHAPE.skin] = materials[of_owner].T, -1.0
    index[SHAPE_INDEX.node] = np.array([layout.node_of[o, g] for o in owners], np.int64)[of_owner]
    shape[SHAPE.presence] = 2.0
    is_body = index[SHAPE_INDEX.node] < len(layout.bodies)
    index[SHAPE_INDEX.mover] = np.where(is_body, of_owner, -1)
    firsts = np.searchsorted(of_owner, np.arange(len(owners))).tolist()
    return Shapes(
        shape,
        index,
        geometry,
        _NO_PAIRS,
        np.zeros(0),
        np.zeros(0, np.int64),
        _NO_PAIRS,
        np.zeros((contact_tables.PATCH_ROWS, contact_tables.PATCH_COLUMNS)),
        aligned(1, contact_tables.BOX_BATCH),
        np.zeros((contact_tables.FOUND_ROWS, 0)),
        0,
        np.zeros((contact_tables.FOUND_ROWS, 0)),
        np.zeros((3, len(of_owner))),
        *_steering(layout, dict(zip(owners, firsts, strict=True)), shape),
        g,
    )
