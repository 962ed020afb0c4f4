"""The description of a joint."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ..errors import SceneError
from ..laws.vectors import cross, norm
from . import checks
from .description import WORLD, Anchor, Body, Item, Varying
from .joint_kinds import KINDS
from .joint_kinds.frame import Frame
from .joint_kinds.generic import FREE, LOCKED
from .rows import MOTOR, SERVO, SPRING, Conditions, Part, Row, StartPose, limit

_OPTIONAL = ("limits", "motor_speed", "motor_target", "cone", "twist_limits")


@dataclass(eq=False)
class Joint(Item):
    """Takes freedom away from two bodies. `point` and the axes are in the world at the start.

    The travel of a hinge or a screw is its turn about `axis`, and that of a slider or a cylinder
    its shift along it, counted from the start. `limits` are a least and a greatest travel. A motor
    holds `motor_speed`, or follows the travel `motor_target`, with up to `motor_force`.
    `stiffness` and `damping` draw every free axis to the start pose.

    A ball keeps `axis` within the half angle `cone`. `twist_limits` bound the turn of a ball or a
    cylinder about `axis`. A screw advances by `pitch` in a right-handed turn. In a universal
    joint, A carries `axis` and B carries `cross_axis`.

    A generic joint has `axis` as its Z and `cross_axis` as its X. Each of its `shifts` and `turns`
    is `"free"`, `"locked"` or a pair of limits.

    `frames` take the place of the point and the axes, for a joint that does not start at its zero.
    They are a (point, orientation) for A and one for B, each in that end's own axes, with Z as the
    axis. Travel, limits and springs then count from the pose in which the two coincide.
    """

    kind: str
    a: Body | Anchor
    b: Body | Anchor
    _: KW_ONLY
    name: str = ""
    point: Any = None
    axis: Any = (0.0, 0.0, 1.0)
    limits: Any = None
    motor_speed: Varying = None
    motor_force: Varying = 1000.0
    cross_axis: Any = (1.0, 0.0, 0.0)
    shifts: Any = (LOCKED, LOCKED, LOCKED)
    turns: Any = (LOCKED, LOCKED, LOCKED)
    collide: bool = False
    motor_target: Varying = None
    stiffness: Varying = 0.0
    damping: Varying = 0.0
    cone: float | None = None
    twist_limits: Any = None
    pitch: float = 0.01
    frames: Sequence[tuple[Sequence[float], Sequence[float]]] | None = None

    def __str__(self) -> str:
        ends = f'between "{self.a.name}" and "{self.b.name}"'
        return f'Joint "{self.name}"' if self.name else f"Joint {ends}"

    @property
    def parts(self) -> tuple[Part, ...]:
        return (self.a, self.b)

    def check(self) -> None:
        self._expect(Body | Anchor, "a Body or an Anchor", "a", "b")
        if not isinstance(self.kind, str) or self.kind not in KINDS:
            checks.refuse(str(self), "kind", f"one of {tuple(KINDS)}", self.kind)
        if self.a is self.b or (isinstance(self.a, Anchor) and isinstance(self.b, Anchor)):
            raise SceneError(f"{self}: a and b must differ, and one of them must be a Body.")
        takes = KINDS[self.kind].takes
        self._fix(checks.components, "point", optional=True)
        self._vary("stiffness", "damping", least=0.0)
        given = [field for field in _OPTIONAL if getattr(self, field) is not None]
        for field in given + [field for field in ("stiffness", "damping") if getattr(self, field)]:
            if field not in takes:
                kinds = [name for name, kind in KINDS.items() if field in kind.takes]
                raise SceneError(
                    f"{self}: only a {' or '.join(kinds)} joint takes {field}. "
                    "Leave it out, or change the kind."
                )
        if self._has_axis():
            self._fix(checks.unit, "axis")
        self._check_motor()
        self._check_frames()
        self._check_shape(takes)

    def _has_axis(self) -> bool:
        is_bounded = self.cone is not None or self.twist_limits is not None
        return is_bounded or self.kind not in ("ball", "fixed")

    def _range(self, field: str, value: object) -> tuple[float, float]:
        least, greatest = checks.components(str(self), field, value, 2)
        if not least <= 0 <= greatest:
            checks.refuse(str(self), field, "a range that holds 0, which is the start", value)
        return least, greatest

    def _check_motor(self) -> None:
        aims = [aim for aim in ("motor_speed", "motor_target") if getattr(self, aim) is not None]
        if len(aims) > 1:
            raise SceneError(
                f"{self}: a motor holds a motor_speed or follows a motor_target. Leave one out."
            )
        if aims:
            self._vary(*aims)
            self._vary("motor_force", least=0.0)

    def _check_frames(self) -> None:
        if self.frames is None:
            return
        name = str(self)
        try:
            (point_a, turn_a), (point_b, turn_b) = self.frames
        except (TypeError, ValueError):
            checks.refuse(name, "frames", "a (point, orientation) for each end", self.frames)
        self.frames = tuple(
            (checks.components(name, "frames", point), checks.unit(name, "frames", turn, 4))
            for point, turn in ((point_a, turn_a), (point_b, turn_b))
        )

    def _check_shape(self, takes: tuple[str, ...]) -> None:
        name = str(self)
        for field in ("limits", "twist_limits"):
            if getattr(self, field) is not None:
                setattr(self, field, self._range(field, getattr(self, field)))
        if self.cone is not None:
            self.cone = checks.scalar(name, "cone", self.cone, 0.0)
            if self.cone > math.pi + 1e-6:
                checks.refuse(name, "cone", "a half angle of at most π radians", self.cone)
        if "pitch" in takes:
            self.pitch = checks.scalar(name, "pitch", self.pitch)
        if "cross_axis" in takes:
            self._fix(checks.unit, "cross_axis")
            if norm(cross(self.axis, self.cross_axis)) < 1e-6:
                checks.refuse(name, "cross_axis", "across the axis", self.cross_axis)
        for field in {"shifts", "turns"}.intersection(takes):
            given = getattr(self, field)
            if not isinstance(given, tuple | list) or len(given) != 3:
                checks.refuse(name, field, 'three of "free", "locked" or limits', given)
            checked = [
                one if isinstance(one, str) and one in (FREE, LOCKED) else self._range(field, one)
                for one in given
            ]
            setattr(self, field, tuple(checked))

    def conditions(self, pose: StartPose) -> Conditions:
        kind = KINDS[self.kind]
        axis = self.axis if self._has_axis() else (0.0, 0.0, 1.0)
        frame = Frame(self, pose, axis, self.cross_axis if "cross_axis" in kind.takes else None)
        rows, sprung, travel = kind.freedoms(self, frame)
        if self.stiffness or self.damping:
            rows += [Row(SPRING, ((1.0, coordinate),)) for coordinate in sprung]
        if travel is not None:
            rows += limit(travel, self.limits)
            for role, aim in ((MOTOR, self.motor_speed), (SERVO, self.motor_target)):
                rows += [Row(role, ((1.0, travel),), driven=1.0)] * (aim is not None)
        return Conditions(rows, travel, (frame.point_a, frame.point_b))


def axis_locks(body: Body) -> list[Joint]:
    """A body's locked turns are a joint to the world."""
    if not any(body.locked_turns):
        return []
    turns = [LOCKED if lock else FREE for lock in body.locked_turns]
    return [Joint("generic", WORLD, body, shifts=(FREE,) * 3, turns=turns, collide=True)]
