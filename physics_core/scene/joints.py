"""The description of a joint."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ..errors import SceneError
from ..laws.vectors import cross, norm
from . import checks
from .description import WORLD, Anchor, Body, Item, Varying

FREE, LOCKED = "free", "locked"
_KINDS = ("ball", "hinge", "slider", "fixed", "generic")
_WIDEST_TURN = math.radians(350)  # leaves room to tell one limit from the other


@dataclass(eq=False)
class Joint(Item):
    """Takes freedom away from two bodies. `point` and the axes are in the world at the start.

    A hinge turns about `axis`, and a slider shifts along it. Their `limits` are a least and a
    greatest travel of B from the start. Their motor seeks `motor_speed` with a force or torque of
    up to `motor_force`.

    A generic joint has `axis` as its Z and `cross_axis` as its X. Each of its `shifts` and `turns`
    is `"free"`, `"locked"` or a pair of limits.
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

    def __str__(self) -> str:
        ends = f'between "{self.a.name}" and "{self.b.name}"'
        return f'Joint "{self.name}"' if self.name else f"Joint {ends}"

    def check(self) -> None:
        self._expect(Body | Anchor, "a Body or an Anchor", "a", "b")
        if self.kind not in _KINDS:
            checks.refuse(str(self), "kind", f"one of {_KINDS}", self.kind)
        if self.a is self.b or (isinstance(self.a, Anchor) and isinstance(self.b, Anchor)):
            raise SceneError(f"{self}: a and b must differ, and one of them must be a Body.")
        self._fix(checks.components, "point", optional=True)
        if self.kind in ("hinge", "slider"):
            self._check_one_axis()
        elif self.limits is not None or self.motor_speed is not None:
            raise SceneError(f"{self}: only a hinge or a slider takes limits or a motor_speed.")
        elif self.kind == "generic":
            self._check_generic()

    def _range(self, field: str, value: Any, turning: bool) -> tuple[float, float]:
        least, greatest = checks.components(str(self), field, value, 2)
        if not least <= 0 <= greatest:
            checks.refuse(str(self), field, "a range that holds 0, which is the start", value)
        if turning and greatest - least > _WIDEST_TURN + 1e-6:
            checks.refuse(str(self), field, "at most 350° apart", value)
        return least, greatest

    def _check_one_axis(self) -> None:
        self._fix(checks.unit, "axis")
        if self.limits is not None:
            self.limits = self._range("limits", self.limits, self.kind == "hinge")
        if self.motor_speed is not None:
            self._vary("motor_speed")
            self._vary("motor_force", least=0.0)

    def _check_generic(self) -> None:
        self._fix(checks.unit, "axis", "cross_axis")
        if norm(cross(self.axis, self.cross_axis)) < 1e-6:
            checks.refuse(str(self), "cross_axis", "across the axis", self.cross_axis)
        for field in ("shifts", "turns"):
            given = getattr(self, field)
            if not isinstance(given, tuple | list) or len(given) != 3:
                checks.refuse(str(self), field, 'three of "free", "locked" or limits', given)
            checked = [
                one
                if isinstance(one, str) and one in (FREE, LOCKED)
                else self._range(field, one, field == "turns")
                for one in given
            ]
            setattr(self, field, tuple(checked))


def freedoms_of(joint: Joint) -> tuple[tuple, tuple]:
    """Any joint's shifts and turns, as a generic one would give them."""
    shut, own = (LOCKED,) * 3, (LOCKED, LOCKED, joint.limits or FREE)
    both = {
        "ball": (shut, (FREE,) * 3),
        "hinge": (shut, own),
        "slider": (own, shut),
        "fixed": (shut, shut),
        "generic": (joint.shifts, joint.turns),
    }[joint.kind]
    shifts, turns = (tuple(LOCKED if one == (0, 0) else one for one in three) for three in both)
    return shifts, turns


def axis_locks(body: Body) -> list[Joint]:
    """A body's locked turns are a joint to the world."""
    if not any(body.locked_turns):
        return []
    turns = [LOCKED if lock else FREE for lock in body.locked_turns]
    return [Joint("generic", WORLD, body, shifts=(FREE,) * 3, turns=turns, collide=True)]
