"""Force fields, which push every body by its `field_weight`."""

# ruff: noqa: RUF009  # each call makes a dataclass field

import math
from dataclasses import KW_ONLY, dataclass

from . import checks
from .description import Item
from .settings import NEVER, ZERO, Varying, check_settings, flag, scalar
from .track import Track

KINDS = ("wind", "radial", "vortex", "whirlpool", "turbulence", "drag")
SOURCES = ("point", "line", "plane")
FALLOFFS = ("sphere", "tube", "cone")
CHOICES = {"kind": KINDS, "source": SOURCES, "falloff": FALLOFFS, "side": (0, 1, -1)}


@dataclass(eq=False)
class Field(Item):
    """A force that depends on where a body's centre is, and on its velocity.

    Distances count from `position`, from the line along `axis`, or from the plane across it, as
    `source` says. Inside formulas they are multiples of `length`. `laws/fields.py` has the laws.
    """

    kind: str = "wind"
    _: KW_ONLY
    name: str = "field"
    position: Varying = ZERO
    axis: Varying = (0.0, 0.0, 1.0)
    source: str = "point"
    length: float = scalar(1.0, varies=False, least=checks.SMALLEST)

    strength: Varying = scalar(0.0, least=-math.inf)  # N
    linear_drag: Varying = scalar(0.0, least=-math.inf)  # N·s/m
    quadratic_drag: Varying = scalar(0.0, least=-math.inf)  # N·s²/m²
    inverse_square: bool = flag(False)  # for a radial field
    inflow: Varying = scalar(0.0, least=-math.inf)  # a whirlpool's inward push, against its swirl
    grain: Varying = scalar(1.0, least=checks.SMALLEST)  # the size of turbulence, in lengths
    travels: bool = flag(True)  # turbulence moves with the field

    falloff: str = "sphere"
    side: int = 0  # 1 or −1: it acts on that side of its plane only
    power: Varying = scalar(0.0)
    min_distance: Varying = scalar(0.0)
    max_distance: Varying = scalar(None, unset=NEVER)
    radial_power: Varying = scalar(0.0)
    min_radius: Varying = scalar(0.0)  # for a cone, these two are angles
    max_radius: Varying = scalar(None, unset=NEVER)

    def __str__(self) -> str:
        return f'Field "{self.name}"'

    def check(self) -> None:
        check_settings(self)
        self._vary("position", "axis", width=3)
        if not isinstance(self.axis, Track):
            self._fix(checks.unit, "axis")
        for field, choices in CHOICES.items():
            if getattr(self, field) not in choices:
                checks.refuse(str(self), field, f"one of {choices}", getattr(self, field))
