"""Sizes a link's look to its ends, as they are at the start."""

import math
from typing import NamedTuple

from bpy.types import Object
from mathutils import Matrix, Quaternion, Vector

from ..bridge.animation import animated_paths
from ..bridge.displacement import own_basis, parent_frame
from ..bridge.values import Array
from ..properties.link import AXES, LinkSettings

_MOST_HIDDEN = 0.7  # of the length, inside the two ends


class Mount(NamedTuple):
    """One end: its matrix, and in its own space the attachment point and the box around it."""

    world: Matrix
    point: Vector
    middle: Vector | None = None
    size: Vector | None = None

    def width(self) -> float:
        """The middle one of the box's edges, which is what a plate or a rod looks like."""
        assert self.size is not None
        edges = (abs(edge * s) for edge, s in zip(self.size, self.world.to_scale(), strict=True))
        return sorted(edges)[1]

    def depth(self, direction: Vector) -> float:
        """How far it is from the point to the outside of the box."""
        if self.size is None or self.middle is None:
            return 0.0
        way, offset = self.world.to_3x3().inverted_safe() @ direction, self.point - self.middle
        if any(abs(at) > edge * 0.501 for at, edge in zip(offset, self.size, strict=True)):
            return 0.0
        exits = [
            (math.copysign(edge / 2, step) - at) / step
            for at, edge, step in zip(offset, self.size, way, strict=True)
            if step
        ]
        return max(min(exits, default=0.0), 0.0)


class Fit(NamedTuple):
    radius: float
    wire: float
    turns: float
    stems: tuple[float, float, float]  # inside A, inside B, and the whole length
    heading: Quaternion


def mount_as_modeled(obj: Object, bone: str, point: Array | Vector) -> Mount:
    """For a link that the simulation has not read yet."""
    world = parent_frame(obj) @ own_basis(obj)
    if bone and obj.pose and bone in obj.pose.bones:
        return Mount(world @ obj.pose.bones[bone].matrix, Vector(point))
    if obj.type != "MESH":
        return Mount(world, Vector(point))
    box = obj.bound_box
    low, high = Vector(box[0]), Vector(box[6])
    return Mount(world, Vector(point), (low + high) / 2, high - low)


def _heading(direction: Vector) -> Quaternion:
    """Its X is the world's as far as can be, so that a look faces the front view."""
    pole = Vector((0, 0, -1 if direction.z <= 0 else 1))
    upright = Quaternion((0, 1, 0, 0)) if direction.z <= 0 else Quaternion()
    return pole.rotation_difference(direction) @ upright


def _sizes(style: str, width: float, gap: float, room: float) -> tuple[float, float, float]:
    """`gap` is between the ends at rest, and `room` at the start, where the turns must fit."""
    if style == "Spiral":
        radius = 0.45 * width
        return radius, 0.07 * radius, 4
    radius = max(min(0.28 * width, gap / 6), gap / 100)
    if style == "Damper":
        return 0.6 * radius, 0.45 * radius, 1
    if style == "Cord":
        return radius, 0.3 * radius, min(round(gap / radius / 0.9), 60)
    if style == "Line":
        return radius, 0.2 * radius, 1
    turns = min(round(gap / radius / 0.85), 24)
    return radius, min(0.22 * radius, max(0.8 * room / max(turns, 1), 0.05 * radius)), turns


def _compression(link: LinkSettings, length: float) -> float:
    """By how much a spring starts shorter than it is at rest, which is the length it is made to."""
    if link.auto_rest_length or link.kind in ("DAMPER", "TORSION", "CORD"):
        return 0.0
    if "springworks.link.rest_length" in animated_paths(link.id_data):
        return 0.0
    return link.rest_length - length if length < link.rest_length < math.inf else 0.0


def fit(link: LinkSettings, style: str, a: Mount, b: Mount) -> Fit:
    between = b.world @ b.point - a.world @ a.point
    distance = between.length
    if not distance < math.inf:
        between, distance, a, b = Vector(), 0.0, *[Mount(Matrix(), Vector())] * 2
    axis = between
    if style in ("Slide", "Spiral"):
        axis = Vector(AXES.get(link.axis) or link.custom_axis)
    axis = axis.normalized() if 0 < axis.length < math.inf else Vector((0, 0, -1))
    reach = between.dot(axis)
    toward, length = -axis if reach < 0 else axis, abs(reach)
    stems = [a.depth(toward), b.depth(-toward)]
    if style != "Spiral" and sum(stems) > _MOST_HIDDEN * length:
        stems = [stem * _MOST_HIDDEN * length / sum(stems) for stem in stems]
    widths = [width for end in (a, b) if end.size is not None and (width := end.width()) > 0]
    width = (max if style == "Spiral" else min)(widths, default=0.3 * distance or 0.5)
    gap = length - sum(stems) if length > 0.1 * distance else distance or 3 * width
    sizes = _sizes(style, width, gap + _compression(link, length), gap)
    heading = _heading(axis if style == "Spiral" else toward)
    return Fit(*sizes, (stems[0], stems[1], length), heading)
