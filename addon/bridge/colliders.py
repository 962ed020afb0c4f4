"""Collision settings as shapes and surfaces of the core."""

import math
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ..engine import declarations, pc
from ..problems import Refusal
from ..properties.body import ANCHORS_ONLY
from .declared import read_declared
from .solids import Solid
from .values import Array, Place, Values, split_sample
from .walls import outlines_of

_THINNEST = 1e-4  # of the longest edge, for a flat object


class Frame(NamedTuple):
    """From an object's space to the axes of its body or anchor, in metres."""

    centre: Array
    linear: Array

    def carry(self, points: Array) -> Array:
        return (points - self.centre) @ self.linear.T


def _from_points(obj: Any, kind: str, solid: Solid, frame: Frame) -> Any:
    if kind == "WALLS":
        return pc.Walls([frame.carry(ring)[:, :2] for ring in outlines_of(obj, solid)])
    if not len(solid.triangles if kind == "MESH" else solid.points[1:]):
        raise Refusal(
            f'"{obj.name}" has no faces for its collision shape. Choose another shape.', obj
        )
    if kind == "MESH":
        return pc.Mesh(frame.carry(solid.points), solid.triangles)
    # Without the noise of their rotations, copies of an object have the same points and one hull.
    size = float(f"{np.abs(frame.linear).max():.6g}")
    return pc.Hull(
        Frame(frame.centre, size * (np.round(frame.linear / size, 5) + 0.0)).carry(solid.points)
    )


def _up_of_floor(obj: Object) -> float:
    """Along its Z. A negative scale along that, its own or a parent's, does not turn it over."""
    own, up, holder = obj.matrix_world.col[2].xyz.normalized(), 1.0, obj
    while holder:
        if holder == obj or abs(holder.matrix_world.col[2].xyz.normalized().dot(own)) > 0.99:
            up *= math.copysign(1.0, holder.scale.z * holder.delta_scale.z)
        holder = holder.parent
    return up


def _shape(obj: Any, solid: Solid, frame: Frame) -> Any:
    body = obj.springworks.body
    kind = body.collision_shape
    if kind in ANCHORS_ONLY and body.role == "DYNAMIC":
        raise Refusal(
            f'Body "{obj.name}" has a collision shape that only anchors can have. Choose Convex '
            "Hull, or make it an anchor.",
            obj,
        )
    if kind in ("CONVEX_HULL", "MESH", "WALLS"):
        return _from_points(obj, kind, solid, frame)
    if kind == "PLANE":
        up = _up_of_floor(obj)
        top = solid.middle + np.array([0, 0, up * solid.size[2] / 2 * bool(len(solid.points))])
        upright = bool(up * frame.linear[2, 2] >= 0)
        return pc.Plane(offset=frame.carry(top), orientation=(upright, not upright, 0, 0))
    size = solid.size * np.linalg.norm(frame.linear, axis=0)
    x, y, z = np.maximum(size, _THINNEST * size.max()).tolist()
    radius, offset = max(x, y) / 2, tuple(frame.carry(solid.middle).tolist())
    if kind == "BOX":
        return pc.Box((x, y, z), offset=offset)
    if kind == "SPHERE":
        return pc.Sphere(max(radius, z / 2), offset=offset)
    if kind == "CYLINDER":
        return pc.Cylinder(radius, z, offset=offset)
    return pc.Capsule(radius, max(z - 2 * radius, 0.0), offset=offset)


def read_surface(values: Values, obj: Any, solid: Solid, frame: Frame) -> dict[str, Any]:
    """The arguments that make a body or an anchor collide."""
    body = obj.springworks.body
    if body.collision_shape == "NONE":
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
