"""Spring bones as users describe them. A bone is a rod along its own Y, on a ball joint."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from ..errors import SceneError
from ..scene import checks
from ..scene.description import Item, Link
from ..scene.settings import Varying
from ..scene.track import Track

HIGHEST_FREQUENCY = 100.0  # Hz: the steps, and so the time, grow with it


@dataclass(eq=False)
class Chain(Item):
    """What the bones of one chain share.

    `frequency` and `damping_ratio` are those of its slowest mode, without gravity. `gravity` and
    `travel` are the shares that it feels of the scene's gravity and of its character's travel.
    While `reset` is on, it is on its animation. `drag` is the acceleration in a wind of 1 m/s.
    """

    name: str = "chain"
    _: KW_ONLY
    frequency: Varying = 2.0
    damping_ratio: Varying = 0.3
    gravity: Varying = 0.0
    influence: Varying = 1.0
    reset: Varying = 0.0
    radius: float = 0.02
    taper: float = 0.0
    angle_limit: float | None = None
    stretch: float = 0.0
    travel: float = 1.0
    drag: float = 0.2
    field_weight: float = 1.0
    mass: float = 1.0
    collision_groups: tuple[int, ...] = (0,)

    def __str__(self) -> str:
        return f'Chain "{self.name}"'

    def check(self) -> None:
        self._vary("frequency", "damping_ratio", "influence", "reset", least=0.0)
        self._vary("gravity")
        self._fix(checks.positive, "mass")
        self._fix(checks.scalar, "field_weight")
        for field in ("radius", "taper", "stretch", "travel", "drag"):
            checks.scalar(str(self), field, getattr(self, field), 0.0)
        if self.angle_limit is not None:
            checks.scalar(str(self), "angle_limit", self.angle_limit, 0.0)
        for field, most in (("frequency", HIGHEST_FREQUENCY), ("influence", 1.0), ("taper", 1.0)):
            value = getattr(self, field)
            greatest = float(value.values.max()) if isinstance(value, Track) else value
            if greatest > most and not math.isclose(greatest, most, rel_tol=1e-5):
                checks.refuse(str(self), field, f"from 0 to {most:g}", greatest)


class Bone(NamedTuple):
    name: str
    parent: int  # its place among the bones, or -1 if it hangs from the animation
    chain: int


_UNTIED = {
    "axis": "an axis",
    "twist": "twist",
    "series_stiffness": "a Maxwell arm",
    "curve": "a drawn curve",
    "break_force": "breaking",
    "break_stretch": "breaking",
}


@dataclass(eq=False)
class Tie:
    """A link whose ends are on bones. Where a bone is None, the link's own anchor is the end."""

    link: Link
    bone_a: int | None
    bone_b: int | None

    def __post_init__(self) -> None:
        for field, feature in _UNTIED.items():
            value = getattr(self.link, field)
            if value is not None and not (isinstance(value, float | bool) and not value):
                raise SceneError(f"{self.link} has {feature}, which cannot act on spring bones.")
