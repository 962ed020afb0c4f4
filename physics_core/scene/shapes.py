"""Collision shapes. `offset` and `orientation` are from the owner's centre of mass and axes."""

import copy
import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from ..errors import SceneError
from ..kernels.primitives import Array
from ..laws.vectors import add, multiply, rotate
from . import checks
from .hull import Polyhedron, convex_hull, triangles_of
from .volumes import Bulk, combined, enclosed, sheet

MOST_BODY_TRIANGLES = 20_000
MOST_PARTS = 1000
_ORIGIN = np.zeros(3)


@dataclass(eq=False)
class Shape:
    _: KW_ONLY
    offset: Any = (0.0, 0.0, 0.0)
    orientation: Any = (1.0, 0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        self.check(type(self).__name__)

    def check(self, name: str) -> None:
        self.offset = checks.components(name, "offset", self.offset)
        self.orientation = checks.unit(name, "orientation", self.orientation, 4)


@dataclass(eq=False)
class Solid(Shape):
    """A shape that a body can have as well as an anchor."""

    def _bulk(self) -> Bulk:
        """In its own axes."""
        raise NotImplementedError


def bulk_of(solid: Solid) -> Bulk:
    """In the axes of its owner."""
    axes = np.array(rotate(solid.orientation, tuple(np.eye(3))))
    return solid._bulk().carried(axes, np.array(solid.offset))


def inertia_of_solid(solid: Solid, mass: float) -> Array:
    """About its own centre of volume."""
    spread = bulk_of(solid).spread
    return mass * (np.trace(spread) * np.eye(3) - spread)


@dataclass(eq=False)
class Sphere(Solid):
    radius: float = 0.5

    def check(self, name: str) -> None:
        super().check(name)
        self.radius = checks.positive(name, "radius", self.radius)

    def _bulk(self) -> Bulk:
        return Bulk(4 / 3 * math.pi * self.radius**3, _ORIGIN, np.eye(3) * self.radius**2 / 5)


@dataclass(eq=False)
class Box(Solid):
    """`size` is its three full edges."""

    size: Any = (1.0, 1.0, 1.0)

    def check(self, name: str) -> None:
        super().check(name)
        self.size = checks.components(name, "size", self.size)
        if min(self.size) < 1 / checks.LARGEST:
            checks.refuse(name, "size", "three edges above zero", self.size)

    def _bulk(self) -> Bulk:
        return Bulk(math.prod(self.size), _ORIGIN, np.diag(np.square(self.size) / 12))


@dataclass(eq=False)
class Cylinder(Solid):
    """Its axis is its own Z."""

    radius: float = 0.5
    height: float = 1.0

    def check(self, name: str) -> None:
        super().check(name)
        self.radius = checks.positive(name, "radius", self.radius)
        self.height = checks.positive(name, "height", self.height)

    def _bulk(self) -> Bulk:
        r, h = self.radius, self.height
        return Bulk(math.pi * r**2 * h, _ORIGIN, np.diag([r**2 / 4, r**2 / 4, h**2 / 12]))


@dataclass(eq=False)
class Capsule(Solid):
    """Its axis is its own Z, and `height` is that of the straight part between its round ends."""

    radius: float = 0.5
    height: float = 1.0

    def check(self, name: str) -> None:
        super().check(name)
        self.radius = checks.positive(name, "radius", self.radius)
        self.height = checks.scalar(name, "height", self.height, 0.0)

    def _bulk(self) -> Bulk:
        r, h = self.radius, self.height
        ends = 4 * r / (4 * r + 3 * h)  # their share of the volume
        across = ends * r**2 / 5 + (1 - ends) * r**2 / 4
        along = ends * (r**2 / 5 + 3 * r * h / 8 + h**2 / 4) + (1 - ends) * h**2 / 12
        return Bulk(math.pi * r**2 * (h + 4 * r / 3), _ORIGIN, np.diag([across, across, along]))


def _points(name: str, field: str, value: Any, width: int, least: int) -> Array:
    wanted = f"{least} or more points of {width} numbers, not all alike"
    points = checks.array(name, field, value, wanted)
    if points.shape[1:] != (width,) or len(points) < least or not np.ptp(points, axis=0).any():
        checks.refuse(name, field, wanted, value)
    return points


@dataclass(eq=False)
class Hull(Solid):
    """The smallest convex shape around `points`."""

    points: Any

    def check(self, name: str) -> None:
        super().check(name)
        self.points = _points(name, "points", self.points, 3, 2)

    def _bulk(self) -> Bulk:
        solid = polyhedron_of(self)
        return bulk_of_triangles(solid.points, triangles_of(solid))


def bulk_of_triangles(points: Array, triangles: Array) -> Bulk:
    return enclosed(points, triangles) or sheet(points, triangles)


def polyhedron_of(hull: Hull) -> Polyhedron:
    return convex_hull(hull.points.tobytes())


@dataclass(eq=False)
class Plane(Shape):
    """An endless floor whose normal is its own +Z. All below it is solid."""


@dataclass(eq=False)
class Mesh(Solid):
    """Triangles, which are solid from both sides. Each is three indices into `points`."""

    points: Any
    triangles: Any

    def check(self, name: str) -> None:
        super().check(name)
        self.points = _points(name, "points", self.points, 3, 3)
        wanted = "one or more rows of three indices into points"
        rows = checks.array(name, "triangles", self.triangles, wanted)
        in_range = rows.size and rows.min() >= 0 and rows.max() < len(self.points)
        if rows.shape[1:] != (3,) or not in_range or (rows % 1).any():
            checks.refuse(name, "triangles", wanted, self.triangles)
        self.triangles = rows.astype(np.int64)
        for some in (self.triangles[:8], self.triangles):
            a, b, c = self.points[some.T]
            if np.cross(b - a, c - a).any():
                return
        checks.refuse(name, "triangles", "such that one at least has an area", self.triangles)

    def _bulk(self) -> Bulk:
        return bulk_of_triangles(self.points, self.triangles)


@dataclass(eq=False)
class Compound(Solid):
    """Several shapes that move as one. Their offsets and orientations are from its own."""

    shapes: Sequence[Solid]

    def check(self, name: str) -> None:
        super().check(name)
        given = self.shapes if isinstance(self.shapes, list | tuple) else ()
        if not given or not all(isinstance(s, Solid) and s is not self for s in given):
            wanted = "a list of one or more shapes, with no Plane or Walls"
            checks.refuse(name, "shapes", wanted, self.shapes)
        for shape in given:
            shape.check(name)
        if (count := len(plain_shapes(self))) > MOST_PARTS:
            raise SceneError(
                f"{name}: its shape has {count:,} parts, and the limit is {MOST_PARTS:,}. "
                "Use fewer, or a mesh."
            )

    def _bulk(self) -> Bulk:
        return combined([bulk_of(shape) for shape in self.shapes])


def plain_shapes(shape: Shape) -> list[Shape]:
    """The plain shapes in it, placed in the axes of its owner."""
    if not isinstance(shape, Compound):
        return [shape]
    parts = [copy.copy(part) for member in shape.shapes for part in plain_shapes(member)]
    for part in parts:
        part.offset = add(shape.offset, rotate(shape.orientation, part.offset))
        part.orientation = multiply(shape.orientation, part.orientation)
    return parts


def check_on_body(name: str, shape: Shape) -> None:
    count = sum(len(part.triangles) for part in plain_shapes(shape) if isinstance(part, Mesh))
    if count > MOST_BODY_TRIANGLES:
        raise SceneError(
            f"{name}: its mesh has {count:,} triangles, and a body collides with at most "
            f"{MOST_BODY_TRIANGLES:,}. Decimate it, or use a convex hull."
        )


@dataclass(eq=False)
class Walls(Shape):
    """Upright walls along closed polygons in its own XY plane.

    `outlines` is the (x, y) corners of one polygon, or a list of several polygons.
    """

    outlines: Any

    def check(self, name: str) -> None:
        super().check(name)
        try:
            several = np.ndim(self.outlines[0]) == 2
        except (TypeError, IndexError, KeyError, ValueError):
            several = False
        given, self.outlines = self.outlines if several else [self.outlines], []
        for outline in given:
            corners = _points(name, "outlines", outline, 2, 3)
            steps = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
            corners = corners[steps > 1e-9 * math.hypot(*np.ptp(corners, axis=0))]
            self.outlines.append(_points(name, "outlines", corners, 2, 3))
