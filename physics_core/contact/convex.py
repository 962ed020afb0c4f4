"""One convex shape in the world: how far it reaches, and which face it shows in a direction.

A shape is a core, rounded by a radius: a ball is a rounded point, and a capsule a rounded line.
"""

import math
from typing import NamedTuple

from ..kernels.blocks import farthest
from ..kernels.primitives import Array, Quaternion, Vector, kernel, law, number, quaternion, vector
from ..laws.vectors import add, cross, direction_of, dot, put_vector, scale, subtract
from ..model.contact_tables import (
    BOX,
    CAPSULE,
    CYLINDER,
    HULL,
    PLANE,
    ROUND,
    SHAPE,
    SHAPE_INDEX,
    Geometry,
)

_CAP_CORNERS = 8
_UPRIGHT = 1e-4  # rad: a cap that tilts less has no lowest point to speak of


class Convex(NamedTuple):
    """`x`, `y` and `z` are its axes or, for a triangle, its corners as seen from `centre`."""

    kind: int
    centre: Vector
    x: Vector
    y: Vector
    z: Vector
    half: Vector
    radius: float
    points: tuple[int, int]
    faces: tuple[int, int]


class Face(NamedTuple):
    """Of a box. `u` and `v` lead from its middle to two sides."""

    normal: Vector  # of either sign
    middle: Vector
    u: Vector
    v: Vector


@law
def turned_axes(turn: Quaternion) -> tuple[Vector, Vector, Vector]:
    w, i, j, k = turn
    x = (1.0 - 2.0 * (j * j + k * k), 2.0 * (i * j + w * k), 2.0 * (i * k - w * j))
    y = (2.0 * (i * j - w * k), 1.0 - 2.0 * (i * i + k * k), 2.0 * (j * k + w * i))
    return x, y, cross(x, y)


@law
def convex_of(shape: Array, index: Array, s: int) -> Convex:
    x, y, z = turned_axes(quaternion(shape, SHAPE.turn, s))
    return Convex(
        int(index[SHAPE_INDEX.kind, s]),
        vector(shape, SHAPE.centre, s),
        x,
        y,
        z,
        vector(shape, SHAPE.half, s),
        number(shape, SHAPE.radius, s),
        (index[SHAPE_INDEX.first_point, s], index[SHAPE_INDEX.stop_point, s]),
        (index[SHAPE_INDEX.first_face, s], index[SHAPE_INDEX.stop_face, s]),
    )


@law
def inwards(c: Convex, direction: Vector) -> Vector:
    return (dot(direction, c.x), dot(direction, c.y), dot(direction, c.z))


@law
def outwards(c: Convex, own: Vector) -> Vector:
    return add(add(scale(c.x, own[0]), scale(c.y, own[1])), scale(c.z, own[2]))


@law
def moved(c: Convex, shift: Vector) -> Convex:
    return Convex(c.kind, add(c.centre, shift), c.x, c.y, c.z, c.half, c.radius, c.points, c.faces)


@law
def triangle_of(mesh: Convex, p: Vector, q: Vector, r: Vector) -> Convex:
    """From three corners in a mesh's own axes."""
    middle = scale(add(add(p, q), r), 1.0 / 3.0)
    return Convex(
        mesh.kind,
        add(mesh.centre, outwards(mesh, middle)),
        outwards(mesh, subtract(p, middle)),
        outwards(mesh, subtract(q, middle)),
        outwards(mesh, subtract(r, middle)),
        mesh.half,
        0.0,
        mesh.points,
        mesh.faces,
    )


@law
def triangle_normal(c: Convex) -> Vector:
    return direction_of(cross(subtract(c.y, c.x), subtract(c.z, c.x)))


@law
def signed(size: float, way: float) -> float:
    return size if way >= 0.0 else -size


@kernel
def support(c: Convex, points: Array, direction: Vector) -> Vector:
    """The point of the core that is farthest in a direction."""
    if c.kind in (ROUND, PLANE):
        return c.centre
    x, y, z = own = inwards(c, direction)
    if c.kind > PLANE:
        return add(c.centre, c.x if x >= y and x >= z else c.y if y >= z else c.z)
    if c.kind == HULL:
        tip = vector(points, 0, farthest(points, c.points[0], c.points[1], own))
    elif c.kind == CYLINDER:
        to_rim = c.half[0] / (math.sqrt(x * x + y * y) + 1e-150)
        tip = (x * to_rim, y * to_rim, signed(c.half[2], z))
    else:
        tip = (signed(c.half[0], x), signed(c.half[1], y), signed(c.half[2], z))
    return add(c.centre, outwards(c, tip))


@law
def reach_along(c: Convex, points: Array, direction: Vector) -> float:
    """How far the surface reaches from the centre along a unit vector."""
    if c.kind in (BOX, ROUND, CAPSULE):
        x, y, z = inwards(c, direction)
        return abs(x) * c.half[0] + abs(y) * c.half[1] + abs(z) * c.half[2] + c.radius
    return dot(subtract(support(c, points, direction), c.centre), direction)


@law
def _put_quad(patch: Array, row: int, middle: Vector, u: Vector, v: Vector) -> None:
    ahead, behind = add(middle, u), subtract(middle, u)
    put_vector(patch, row, 0, add(ahead, v))
    put_vector(patch, row, 1, add(behind, v))
    put_vector(patch, row, 2, subtract(behind, v))
    put_vector(patch, row, 3, subtract(ahead, v))


@law
def box_face(c: Convex, own: Vector) -> Face:
    """The face that looks most in a direction, which is given in the box's own axes."""
    x, y, z = scale(c.x, c.half[0]), scale(c.y, c.half[1]), scale(c.z, c.half[2])
    if abs(own[0]) >= abs(own[1]) and abs(own[0]) >= abs(own[2]):
        normal, way, out, u, v = c.x, own[0], x, y, z
    elif abs(own[1]) >= abs(own[2]):
        normal, way, out, u, v = c.y, own[1], y, z, x
    else:
        normal, way, out, u, v = c.z, own[2], z, x, y
    return Face(normal, add(c.centre, scale(out, signed(1.0, way))), u, v)


@kernel
def face_of(
    c: Convex, geometry: Geometry, direction: Vector, patch: Array, row: int
) -> tuple[int, Vector]:
    """Write the corners of the core's face, line or point that looks most that way.

    Returns their count, which for a plane is 0, and a face's normal, of either sign.
    """
    own = inwards(c, direction)
    if c.kind == BOX:
        normal, middle, u, v = box_face(c, own)
        _put_quad(patch, row, middle, u, v)
        return 4, normal
    if c.kind in (ROUND, PLANE):
        put_vector(patch, row, 0, c.centre)
        return int(c.kind == ROUND), c.z
    if c.kind > PLANE:
        put_vector(patch, row, 0, add(c.centre, c.x))
        put_vector(patch, row, 1, add(c.centre, c.y))
        put_vector(patch, row, 2, add(c.centre, c.z))
        return 3, triangle_normal(c)
    if c.kind == HULL:
        face = farthest(geometry.normal, c.faces[0], c.faces[1], own)
        first, stop = geometry.face_start[face], geometry.face_start[face + 1]
        for k in range(stop - first):
            corner = vector(geometry.point, 0, geometry.corner[first + k])
            put_vector(patch, row, k, add(c.centre, outwards(c, corner)))
        return stop - first, outwards(c, vector(geometry.normal, 0, face))
    tilt = math.sqrt(own[0] * own[0] + own[1] * own[1])
    out = outwards(c, (own[0] / tilt, own[1] / tilt, 0.0)) if tilt > _UPRIGHT else c.x
    rim, top = scale(out, c.half[0]), scale(c.z, signed(c.half[2], own[2]))
    if c.kind == CAPSULE or tilt > abs(own[2]):
        put_vector(patch, row, 0, add(add(c.centre, rim), top))
        put_vector(patch, row, 1, subtract(add(c.centre, rim), top))
        return 2, out
    middle, aside = add(c.centre, top), cross(c.z, rim)
    for k in range(_CAP_CORNERS):
        angle = k * (2.0 * math.pi / _CAP_CORNERS)
        spoke = add(scale(rim, math.cos(angle)), scale(aside, math.sin(angle)))
        put_vector(patch, row, k, add(middle, spoke))
    return _CAP_CORNERS, c.z
