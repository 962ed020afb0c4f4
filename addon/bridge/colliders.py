"""Collision settings as shapes and surfaces of the core."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Vector

from ..engine import declarations, embedding, pc
from ..problems import Refusal
from ..properties.body import ANCHORS_ONLY
from .adapter import Body, BoneBody, owner_of
from .declared import read_declared
from .rotations import rotation_part, to_quaternions, unit_columns
from .solids import Member, Solid
from .values import Array, Place, Values, split_sample
from .walls import outlines_of

_THINNEST = 1e-4  # of the longest edge, for a flat object
_SQUARE = 1e-3  # the cosine between axes that are still at right angles
_CORNERS = np.array(list(np.ndindex(2, 2, 2)))


class Frame(NamedTuple):
    """From an object's space to the axes of its body or anchor, in metres."""

    centre: Array
    linear: Array

    def carry(self, points: Array) -> Array:
        return (points - self.centre) @ self.linear.T


def _from_points(obj: Body, kind: str, solid: Solid, frame: Frame, moves: bool) -> embedding.Shape:
    if kind == "WALLS":
        return pc.Walls([frame.carry(ring)[:, :2] for ring in outlines_of(owner_of(obj), solid)])
    if not len(solid.triangles if kind == "MESH" else solid.points[1:]):
        raise Refusal(
            f'"{obj.name}" has no faces for its collision shape. Choose another shape.', obj
        )
    if kind == "MESH" and not moves:
        return pc.Mesh(frame.carry(solid.points), solid.triangles)
    # Without the noise of their rotations, copies have the same points, and are prepared once.
    size = float(f"{np.abs(frame.linear).max():.6g}")
    points = Frame(frame.centre, size * (np.round(frame.linear / size, 5) + 0.0)).carry(
        solid.points
    )
    return pc.Mesh(points, solid.triangles) if kind == "MESH" else pc.Hull(points)


def _z_of(obj: Object) -> Vector:
    return obj.matrix_world.transposed()[2].xyz.normalized()


def _up_of_floor(obj: Object) -> float:
    """Along its Z. A negative scale along that, its own or a parent's, does not turn it over."""
    own, up, holder = _z_of(obj), 1.0, obj
    while holder:
        if holder == obj or abs(_z_of(holder).dot(own)) > 0.99:
            up *= math.copysign(1.0, holder.scale.z * holder.delta_scale.z)
        holder = holder.parent
    return up


def _along_bone(body: BoneBody, frame: Frame) -> embedding.Shape:
    """A capsule's round ends reach past the rod's, so that those of a limb leave no notch."""
    kind, (ends, radius) = body.springworks.body.collision_shape, body.rod
    a, b = frame.carry(ends)
    radius *= abs(float(np.linalg.det(frame.linear))) ** (1 / 3)
    length, middle = float(np.linalg.norm(b - a)), (a + b) / 2
    if kind == "SPHERE" or length < _THINNEST * radius:
        return pc.Sphere(radius, offset=middle)
    turn = Vector((0, 0, 1)).rotation_difference((b - a).tolist())[:]
    if kind == "BOX":
        return pc.Box((2 * radius, 2 * radius, length), offset=middle, orientation=turn)
    shape = pc.Capsule if kind == "CAPSULE" else pc.Cylinder
    return shape(radius, length, offset=middle, orientation=turn)


def own_shape(obj: Body, solid: Solid, frame: Frame, moves: bool) -> embedding.Shape:
    """Without its parts. It `moves` if it is a body or a part of a compound."""
    kind = obj.springworks.body.collision_shape
    if kind in ANCHORS_ONLY and moves:
        raise Refusal(
            f'"{obj.name}" has a collision shape that only anchors can have. Choose Mesh or Convex '
            "Hull, or make it an anchor of its own.",
            obj,
        )
    if kind in ("CONVEX_HULL", "MESH", "WALLS"):
        return _from_points(obj, kind, solid, frame, moves)
    if kind == "PLANE":
        up = _up_of_floor(owner_of(obj))
        top = solid.middle + np.array([0, 0, up * solid.size[2] / 2 * bool(len(solid.points))])
        upright = bool(up * frame.linear[2, 2] >= 0)
        return pc.Plane(offset=frame.carry(top), orientation=(upright, not upright, 0, 0))
    size = solid.size * np.linalg.norm(frame.linear, axis=0)
    if isinstance(obj, BoneBody):
        return _along_bone(obj, frame)
    x, y, z = np.maximum(size, _THINNEST * size.max()).tolist()
    radius, offset = max(x, y) / 2, tuple(frame.carry(solid.middle).tolist())
    if kind == "BOX":
        return pc.Box((x, y, z), offset=offset)
    if kind == "SPHERE":
        return pc.Sphere(max(radius, z / 2), offset=offset)
    if kind == "CYLINDER":
        return pc.Cylinder(radius, z, offset=offset)
    return pc.Capsule(radius, max(z - 2 * radius, 0.0), offset=offset)


def _part(member: Member, frame: Frame) -> embedding.Shape:
    linear, solid = frame.linear @ member.matrix[:3, :3], member.solid
    turn = rotation_part(linear[None])[0]
    own = Frame(np.zeros(3), turn.T @ linear)
    is_sheared = np.abs(np.triu(unit_columns(linear).T @ unit_columns(linear), 1)).max() > _SQUARE
    if is_sheared and member.obj.springworks.body.collision_shape == "BOX":
        shape = pc.Hull(own.carry(solid.middle + solid.size * (_CORNERS - 0.5)))
    else:
        shape = own_shape(member.obj, solid, own, moves=True)
    offset = frame.carry(member.matrix[:3, 3])
    return pc.Compound([shape], offset=offset, orientation=to_quaternions(turn))  # pyright: ignore


def _shape(obj: Body, solid: Solid, frame: Frame) -> embedding.Shape:
    body, shapes = obj.springworks.body, [_part(member, frame) for member in solid.members]
    if body.collision_shape not in ("NONE", "COMPOUND"):
        shapes.append(own_shape(obj, solid, frame, moves=body.role == "DYNAMIC"))
    if not shapes:
        raise Refusal(
            f'"{obj.name}" has a compound shape with no parts. Give its children collision shapes, '
            "and a role other than Dynamic.",
            obj,
        )
    return pc.Compound(shapes) if solid.members else shapes[0]  # pyright: ignore


def read_surface(values: Values, obj: Body, solid: Solid, frame: Frame) -> dict[str, Any]:
    """The arguments that make a body or an anchor collide."""
    body = obj.springworks.body
    if body.collision_shape == "NONE" and not solid.members:
        return {}
    return {
        "shape": _shape(obj, solid, frame),
        "collision_groups": tuple(i for i, is_in in enumerate(body.collision_groups[:]) if is_in),
        **read_declared(values, body, declarations.SURFACE),
    }


def is_rescaled(values: Values, place: Place) -> bool:
    """Whether an object's scale changes in its samples."""
    if place.key is None:
        return False
    worlds = np.matmul(*split_sample(values.samples.pieces(place.key)[1][:, 0]))
    sizes = np.linalg.norm(worlds[:, :3, :3], axis=1)
    return bool((np.ptp(sizes, axis=0) > 1e-3 * sizes.max(axis=0)).any())
