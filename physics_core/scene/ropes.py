"""The description of a rope, and of the wheels that it runs around."""

import math
from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from ..errors import SceneError
from ..kernels.primitives import Quaternion, Vector
from ..laws.joints import span_length
from ..laws.vectors import add, conjugate, cross, direction_of, dot, norm, rotate, scale, subtract
from . import checks
from .description import ZERO, Anchor, Body, Item, Varying
from .joint_kinds.frame import UNITS
from .rows import ANGLE, CORD, LIMIT, SPAN, Conditions, Coordinate, Part, Projection, Row, StartPose

MOST_POINTS = 200  # its row joins all their bodies, so its cost grows with their square
_STRAIGHT = 1e-6  # rad: a bend this small shows no side


class Wheel(NamedTuple):
    """A pulley that turns freely about `axis` at `point`, both in its body's axes.

    With a `side` of 1 the rope runs anticlockwise about the axis, and with −1 clockwise. With 0
    it takes the side that lies away from its neighbours at the start.
    """

    body: Body | Anchor
    point: Vector = ZERO
    radius: float = 0.1
    axis: Vector = (0.0, 0.0, 1.0)
    side: int = 0


class _Station(NamedTuple):
    """A point or a wheel in the start pose. The rope runs anticlockwise about `axis`."""

    body: Part
    point: Vector
    radius: float
    into_body: Quaternion
    place: Vector  # in the world, as is the axis
    axis: Vector


@dataclass(eq=False)
class Rope(Item):
    """Slides through `points` with one tension, and only pulls.

    Each is a body or an anchor with a point in its axes or, between the ends, a `Wheel`. Without a
    `rest_length` the rope is just taut at the start. Without a `stiffness` it does not stretch.
    """

    points: Any
    _: KW_ONLY
    rest_length: Varying = None
    stiffness: Varying = None
    damping: Varying = 0.0
    name: str = ""

    def __str__(self) -> str:
        return f'Rope "{self.name}"' if self.name else "Rope"

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(dict.fromkeys(point[0] for point in self.points))

    def _point(self, n: int, given: object) -> tuple[Part, Vector] | Wheel:
        name, field = str(self), f"points[{n}]"
        is_pair = isinstance(given, tuple | list) and len(given) == 2
        if not (isinstance(given, Wheel) or is_pair) or not isinstance(given[0], Body | Anchor):  # pyright: ignore[reportIndexIssue]
            checks.refuse(name, field, "a Body or an Anchor with a point, or a Wheel", given)
        assert isinstance(given, tuple | list)
        point = checks.components(name, field, given[1])
        if not isinstance(given, Wheel):
            return given[0], point
        if n in (0, len(self.points) - 1):
            raise SceneError(f"{name} ends on a wheel. Add a point where it is tied.")
        if given.side not in (-1, 0, 1):
            checks.refuse(name, f"{field}.side", "−1, 0 or 1", given.side)
        radius = checks.scalar(name, f"{field}.radius", given.radius, 0.0)
        axis = checks.unit(name, f"{field}.axis", given.axis)
        return Wheel(given.body, point, radius, axis, given.side)

    def check(self) -> None:
        if not isinstance(self.points, tuple | list):
            checks.refuse(str(self), "points", "a sequence of (body, point)", self.points)
        if len(self.points) < 2:
            count = "only one point" if self.points else "no points"
            raise SceneError(f"{self} has {count}. Give it at least two points, one for each end.")
        if len(self.points) > MOST_POINTS:
            raise SceneError(f"{self} has over {MOST_POINTS} points. Leave some out.")
        self.points = tuple(self._point(n, given) for n, given in enumerate(self.points))
        if not any(isinstance(part, Body) for part in self.parts):
            raise SceneError(f"{self} holds only anchors. Put one of its points on a Body.")
        given = [name for name in ("rest_length", "stiffness") if getattr(self, name) is not None]
        self._vary("damping", *given, least=0.0)

    def _stations(self, pose: StartPose) -> list[_Station]:
        found = []
        for given in self.points:
            wheel = given if isinstance(given, Wheel) else Wheel(*given, radius=0.0)
            position, turn = pose(wheel.body)
            place, axis = add(position, rotate(turn, wheel.point)), rotate(turn, wheel.axis)
            found.append(_Station(*wheel[:3], conjugate(turn), place, axis))
        for n, given in enumerate(self.points):
            if isinstance(given, Wheel):
                before, own, after = found[n - 1 : n + 2]
                arriving = direction_of(subtract(own.place, before.place))
                bend = dot(
                    cross(arriving, direction_of(subtract(after.place, own.place))), own.axis
                )
                side = given.side or (-1.0 if bend < -_STRAIGHT else 1.0)
                found[n] = own._replace(axis=scale(own.axis, side))
        return found

    def _bearing(self, wheel: _Station, other: _Station) -> tuple[Coordinate, Vector, float]:
        """The angle at which a wheel sees its neighbour, and the direction of that at the start.

        Also the angle between that direction and the rope, which their radii make.
        """
        way = subtract(other.place, wheel.place)
        aside = cross(wheel.axis, way)
        step = other.radius * dot(other.axis, wheel.axis) - wheel.radius
        if norm(aside) <= abs(step) or norm(way) <= _step(wheel, other):
            raise SceneError(
                f'{self}: its wheel on "{wheel.body.name}" overlaps the next point, on '
                f'"{other.body.name}". Move them apart, shrink the wheel, or turn its axis.'
            )
        aside = direction_of(aside)
        ahead = cross(aside, wheel.axis)
        normals = (rotate(wheel.into_body, normal) for normal in (ahead, aside))
        bearing = Coordinate(ANGLE, tuple(_towards(wheel, other, normal) for normal in normals))
        return bearing, ahead, math.asin(step / norm(way))

    def _path(self, pose: StartPose) -> tuple[list[tuple[float, Coordinate]], float, float]:
        """length = Σ weight·coordinate + a constant. Returns those, and the length at the start."""
        stations, terms, straight, wrapped = self._stations(pose), [], 0.0, 0.0
        for one, other in pairwise(stations):
            step, parts = _step(one, other), tuple(_towards(one, other, unit) for unit in UNITS)
            terms.append((1.0, Coordinate(SPAN, parts, (step,))))
            straight += span_length(norm(subtract(other.place, one.place)), step)
        for before, wheel, after in zip(stations, stations[1:], stations[2:], strict=False):
            if wheel.radius:
                back, behind, entry = self._bearing(wheel, before)
                on, ahead, exit_ = self._bearing(wheel, after)
                bend = math.atan2(dot(cross(ahead, behind), wheel.axis), -dot(behind, ahead))
                wrap = (bend - entry - exit_ + _STRAIGHT) % math.tau - _STRAIGHT
                wrapped += wheel.radius * (wrap + entry + exit_)
                terms += [(wheel.radius, on), (-wheel.radius, back)]
        return terms, wrapped, float(straight + wrapped)

    def start_length(self, pose: StartPose) -> float:
        return self._path(pose)[2]

    def conditions(self, pose: StartPose) -> Conditions:
        """Its gap is its slack, and its target is its rest length."""
        terms, wrapped, _ = self._path(pose)
        role = LIMIT if self.stiffness is None else CORD
        row = Row(role, tuple((-weight, length) for weight, length in terms), wrapped, -1.0)
        first, second = (
            next(point[1] for point in self.points if point[0] is part)
            for part in (self.parts * 2)[:2]
        )
        return Conditions([row], points=(first, second))


def _towards(one: _Station, other: _Station, normal: Vector) -> Projection:
    return Projection(one.body, other.body, normal, other.point, one.point)


def _step(one: _Station, other: _Station) -> float:
    """The difference of two radii or, where the rope crosses over, their sum."""
    return norm(subtract(scale(one.axis, one.radius), scale(other.axis, other.radius)))
