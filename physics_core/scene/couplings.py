"""The description of gears, belts, and racks with their pinions."""

import math
from dataclasses import KW_ONLY, dataclass

from ..errors import SceneError
from . import checks
from .description import Item
from .joint_kinds import KINDS
from .joints import Joint
from .rows import LOCK, Conditions, Part, Row, StartPose

_AGREED = 1e-5  # ratios that differ by less are the same one, rounded differently


@dataclass(eq=False)
class Coupling(Item):
    """The travel of `joint_b` is `ratio` times that of `joint_a`, in metres or radians each."""

    joint_a: Joint
    joint_b: Joint
    _: KW_ONLY
    ratio: float = 1.0
    name: str = ""

    def __str__(self) -> str:
        if self.name:
            return f'Coupling "{self.name}"'
        return f"Coupling of {self.joint_a} and {self.joint_b}"

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(dict.fromkeys(self.joint_a.parts + self.joint_b.parts))

    def check(self) -> None:
        self._expect(Joint, "a Joint", "joint_a", "joint_b")
        if self.joint_a is self.joint_b:
            raise SceneError(f"{self} couples a joint to itself. Pick two different joints.")
        for joint in (self.joint_a, self.joint_b):
            joint._check_again()
            if "limits" not in KINDS[joint.kind].takes:
                raise SceneError(
                    f"{self}: {joint} is a {joint.kind} joint, which has no single travel. "
                    "Couple hinges, sliders, cylinders or screws."
                )
        self.ratio = checks.scalar(str(self), "ratio", self.ratio)
        if abs(self.ratio) < checks.SMALLEST:
            raise SceneError(
                f"{self}: a ratio of 0 would hold {self.joint_b} still. Set the ratio to its "
                "travel for one unit of the other joint's, or remove the coupling."
            )

    def conditions(self, pose: StartPose) -> Conditions:
        a, b = (joint.conditions(pose).travel for joint in (self.joint_a, self.joint_b))
        assert a is not None and b is not None
        size = max(abs(self.ratio), 1.0)
        return Conditions([Row(LOCK, ((1.0 / size, b), (-self.ratio / size, a)))])

    def locks(self, why: str) -> SceneError:
        return SceneError(
            f"{self} locks its train: {why}. Change its ratio or its sign, or remove it."
        )


def trains_of(couplings: list[Coupling]) -> tuple[dict[Joint, list[Joint]], set[Coupling]]:
    """The joints that each joint is geared to, and the couplings that only repeat others.

    Raises `SceneError` for one that contradicts others.
    """
    trains: dict[Joint, list[Joint]] = {}
    pace: dict[Joint, float] = {}  # of each joint's travel within its train
    spare = set()
    for coupling in couplings:
        a, b = coupling.joint_a, coupling.joint_b
        one, other = trains.setdefault(a, [a]), trains.setdefault(b, [b])
        given = pace.setdefault(b, 1.0) / pace.setdefault(a, 1.0)
        if one is other:
            if not math.isclose(given, coupling.ratio, rel_tol=_AGREED):
                raise coupling.locks(
                    f"the other couplings give its joints a ratio of {given:.6g}, "
                    f"not {coupling.ratio:.6g}"
                )
            spare.add(coupling)
            continue
        factor = coupling.ratio / given
        if len(one) < len(other):
            one, other, factor = other, one, 1.0 / factor
        for joint in other:
            trains[joint], pace[joint] = one, pace[joint] * factor
        one += other
    return trains, spare
