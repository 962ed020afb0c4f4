"""A joint's point and axes as each of its ends carries them, and what can be measured between."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, cast

from ...kernels.primitives import Quaternion, Vector
from ...laws.vectors import conjugate, cross, direction_of, multiply, rotate, scale, subtract
from ..rows import ANGLE, ROTATION, Coordinate, Projection, Row, StartPose, lock, plain

if TYPE_CHECKING:
    from ..joints import Joint

X, Y, Z = range(3)
UNITS = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


class Freedoms(NamedTuple):
    """What a kind of joint holds, and what it leaves free."""

    rows: list[Row]
    sprung: list[Coordinate]  # what its stiffness and damping act on
    travel: Coordinate | None = None  # what its limits, its motor and couplings act on


class Kind(NamedTuple):
    freedoms: Callable[["Joint", "Frame"], Freedoms]
    takes: tuple[str, ...]  # the settings that it reads, of those that not every kind does


SPRUNG = ("stiffness", "damping")
DRIVEN = (*SPRUNG, "limits", "motor_speed", "motor_target")


class Frame:
    """Z is the joint's axis. At the joint's zero, both ends have the same axes in the world."""

    def __init__(self, joint: "Joint", pose: StartPose, z: Vector, near_x: Vector | None) -> None:
        self.a, self.b = joint.a, joint.b
        if joint.frames:
            frames = cast("list[tuple[Vector, Quaternion]]", joint.frames)  # as it was checked
            (self.point_a, self.into_a), (self.point_b, self.into_b) = frames
            axes = UNITS
        else:
            (place_a, turn_a), (place_b, turn_b) = pose(joint.a), pose(joint.b)
            point = joint.point or place_b
            y = direction_of(cross(z, near_x or UNITS[min(range(3), key=lambda k: abs(z[k]))]))
            axes = (cross(y, z), y, z)
            self.into_a, self.into_b = conjugate(turn_a), conjugate(turn_b)
            self.point_a = rotate(self.into_a, subtract(point, place_a))
            self.point_b = rotate(self.into_b, subtract(point, place_b))
        self.of_a = [rotate(self.into_a, axis) for axis in axes]
        self.of_b = [rotate(self.into_b, axis) for axis in axes]

    def cosine(self, of_a: Vector, of_b: Vector) -> Projection:
        return Projection(self.a, self.b, of_a, of_b)

    def shift(self, axis: int) -> Coordinate:
        return plain(Projection(self.a, self.b, self.of_a[axis], self.point_b, self.point_a))

    def turn(self, axis: int, hand: int) -> Coordinate:
        """About an axis of A, as another axis of B shows it."""
        ahead, own = self.of_a[hand], self.of_b[hand]
        aside = cross(self.of_a[axis], ahead)
        return Coordinate(ANGLE, (self.cosine(ahead, own), self.cosine(aside, own)))

    def spin(self, axis: int, hand: int) -> Coordinate:
        """About an axis of B, as another axis of A shows it."""
        own, ahead = self.of_a[hand], self.of_b[hand]
        behind = cross(ahead, self.of_b[axis])
        return Coordinate(ANGLE, (self.cosine(own, ahead), self.cosine(own, behind)))

    def twist(self, axis: int) -> Coordinate:
        """What is left of the rotation once the axis has been swung back the shortest way."""
        a, b, j, k = self.of_a, self.of_b, (axis + 1) % 3, (axis + 2) % 3
        pairs = ((a[j], b[j]), (a[k], b[j]), (a[k], b[k]), (scale(a[j], -1.0), b[k]))
        return Coordinate(ANGLE, tuple(self.cosine(*pair) for pair in pairs))

    def rotation(self) -> list[Coordinate]:
        """The three components of the axis times the angle by which B has turned against A."""
        start = multiply(self.into_b, conjugate(self.into_a))
        return [Coordinate(ROTATION, (self.cosine(own, own),), start) for own in self.of_a]

    def lock_shifts(self, *axes: int) -> list[Row]:
        return [lock(self.shift(axis)) for axis in axes]

    def lock_tilts(self) -> list[Row]:
        """Keep the two Z axes in line."""
        return [lock(sine_of(self.turn(axis, Z))) for axis in (X, Y)]

    def lock_turns(self) -> list[Row]:
        return [*self.lock_tilts(), lock(sine_of(self.spin(Z, X)))]


def sine_of(angle: Coordinate) -> Coordinate:
    """It is zero with the angle, and needs no count of turns."""
    return plain(angle.projections[1])
