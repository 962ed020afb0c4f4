"""Collision shapes. `offset` and `orientation` are from the owner's centre of mass and axes."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from ..kernels.primitives import Array
from ..laws.vectors import rotate
from . import checks
from .hull import Polyhedron, convex_hull, spread_of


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
    """A convex shape, which a body can have as well as an anchor."""

    def _spread(self) -> Array:
        """The mean of r·rᵀ over its volume, about its own centre and in its own axes."""
        raise NotImplementedError

    def _inertia(self, mass: float) -> Array:
        axes = np.array(rotate(self.orientation, tuple(np.eye(3))))
        spread = axes @ self._spread() @ axes.T
        return mass * (np.trace(spread) * np.eye(3) - spread)


def inertia_of_solid(solid: Solid, mass: float) -> Array:
    return solid._inertia(mass)


@dataclass(eq=False)
class Sphere(Solid):
    radius: float = 0.5

    def check(self, name: str) -> None:
        super().check(name)
        self.radius = checks.positive(name, "radius", self.radius)

    def _spread(self) -> Array:
        return np.eye(3) * self.radius**2 / 5


@dataclass(eq=False)
class Box(Solid):
    """`size` is its three full edges."""

    size: Any = (1.0, 1.0, 1.0)

    def check(self, name: str) -> None:
        super().check(name)
        self.size = checks.components(name, "size", self.size)
        if min(self.size) < 1 / checks.LARGEST:
            checks.refuse(name, "size", "three edges above zero", self.size)

    def _spread(self) -> Array:
        return np.diag(np.square(self.size) / 12)


@dataclass(eq=False)
class Cylinder(Solid):
    """Its axis is its own Z."""

    radius: float = 0.5
    height: float = 1.0

    def check(self, name: str) -> None:
        super().check(name)
        self.radius = checks.positive(name, "radius", self.radius)
        self.height = checks.positive(name, "height", self.height)

    def _spread(self) -> Array:
        return np.diag([self.radius**2 / 4, self.radius**2 / 4, self.height**2 / 12])


@dataclass(eq=False)
class Capsule(Solid):
    """Its axis is its own Z, and `height` is that of the straight part between its round ends."""

    radius: float = 0.5
    height: float = 1.0

    def check(self, name: str) -> None:
        super().check(name)
        self.radius = checks.positive(name, "radius", self.radius)
        self.height = checks.scalar(name, "height", self.height, 0.0)

    def _spread(self) -> Array:
        r, h = self.radius, self.height
        ends = 4 * r / (4 * r + 3 * h)  # their share of the volume
        across = ends * r**2 / 5 + (1 - ends) * r**2 / 4
        along = ends * (r**2 / 5 + 3 * r * h / 8 + h**2 / 4) + (1 - ends) * h**2 / 12
        return np.diag([across, across, along])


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

    def _spread(self) -> Array:
        return spread_of(polyhedron_of(self))


def polyhedron_of(hull: Hull) -> Polyhedron:
    return convex_hull(hull.points.tobytes())


@dataclass(eq=False)
class Plane(Shape):
    """An endless floor whose normal is its own +Z. All below it is solid."""


@dataclass(eq=False)
class Mesh(Shape):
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
