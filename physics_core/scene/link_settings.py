"""The settings of a link. A new option is declared here, and has its law in `forces/links.py`."""

# ruff: noqa: RUF009  # each call makes a dataclass field

import math
from dataclasses import dataclass
from typing import Any

from . import checks
from .settings import NEVER, ZERO, Acts, Shown, Switch, Unit, Varying, flag, scalar, vector

_STOPS = ("min_length", "max_length")


def _stop(end: str, bound: str, extreme: str, length: float, side: float) -> Any:
    begins = f"Where the {end} stop begins"
    switch = Switch(
        f"use_{bound}_length", f"{end.title()} Stop", f"A bump stop at a {extreme.lower()} length"
    )
    angle = Shown(f"{extreme} Angle", begins, Unit.ANGLE, side * math.pi, f"{bound}_angle")
    shown = Shown(
        f"{extreme} Length", begins, Unit.LENGTH, length, switch=switch, turning=angle, soft_min=0.0
    )
    return scalar(None, shown, least=-math.inf, unset=side * NEVER, uses=("stops",))


def _spring_term(label: str, description: str, **packing: Any) -> Any:
    """One term may be negative, to soften another."""
    return scalar(0.0, Shown(label, description, soft_min=0.0), least=-math.inf, **packing)


@dataclass(eq=False, kw_only=True)
class LinkSettings:
    point_a: Any = vector(ZERO, uses=("arms",))
    point_b: Any = vector(ZERO, uses=("arms",))
    axis: Any = vector(None, check=checks.unit, uses=())
    twist: bool = flag(False, uses=("twists", "memory"))
    pull_only: bool = flag(False, uses=("cords",))
    rest_length: Varying = scalar(None, least=-math.inf, rate="rest_rate")

    stiffness: Varying = _spring_term(
        "Stiffness (N/m)", "k in the tension k·e, where e is the stretch", uses=(), acts=Acts.SPRING
    )
    quadratic_stiffness: Varying = _spring_term(
        "Quadratic (N/m²)", "k in the tension k·e·|e|", acts=Acts.CURVED
    )
    cubic_stiffness: Varying = _spring_term(
        "Cubic (N/m³)", "k in the tension k·e³", acts=Acts.CURVED
    )
    preload: Varying = scalar(
        0.0,
        Shown("Preload (N)", "How hard the link pushes its ends apart at its rest length"),
        least=-math.inf,
    )

    damping: Varying = scalar(
        0.0,
        Shown("Damping (N·s/m)", "c in the tension c·de/dt"),
        uses=(),
        acts=Acts.DAMPER | Acts.MOVING,
    )
    rebound_damping: Varying = scalar(
        None,
        Shown(
            "Rebound (N·s/m)",
            "Damping while the link lengthens",
            default=0.0,
            switch=Switch(
                "use_two_way_damping", "Two-Way Damping", "Damp compression and rebound separately"
            ),
        ),
        unset="damping",
        acts=Acts.DAMPER | Acts.MOVING,
    )
    series_stiffness: Varying = scalar(
        0.0,
        Shown("Series (N/m)", "Stiffness of the spring in series with the damper"),
        uses=("memory",),
        acts=Acts.SPRING | Acts.MOVING,
    )
    series_damping: Varying = scalar(0.0, uses=(), acts=Acts.PACE)

    min_length: Varying = _stop("lower", "min", "Least", 0.5, -1.0)
    max_length: Varying = _stop("upper", "max", "Greatest", 2.0, 1.0)
    stop_stiffness: Varying = scalar(
        1e4,
        Shown("Stop Stiffness (N/m)", "Stiffness of the bump stops", needs=_STOPS),
        uses=(),
        acts=Acts.PACE,
    )
    stop_damping: Varying = scalar(
        0.0,
        Shown("Stop Damping (N·s/m)", "Damping of the bump stops", needs=_STOPS),
        uses=(),
        acts=Acts.PACE | Acts.MOVING,
    )

    break_force: Varying = scalar(
        None,
        Shown(
            "Force (N)",
            "The tension or compression that breaks it",
            default=100.0,
            switch=Switch(
                "use_break_force", "Break at Force", "Break for good at a tension or compression"
            ),
        ),
        least=checks.SMALLEST,
        unset=NEVER,
        uses=("breaking",),
    )
    break_stretch: Varying = scalar(
        None,
        Shown(
            "Stretch",
            "The stretch that breaks it",
            Unit.LENGTH,
            1.0,
            switch=Switch("use_break_stretch", "Break at Stretch", "Break for good at a stretch"),
            turning=Shown(
                "Angle",
                "The twist, either way, that breaks it",
                Unit.ANGLE,
                math.tau,
                "break_angle",
            ),
        ),
        least=checks.SMALLEST,
        unset=NEVER,
        uses=("breaking",),
    )

    enabled: Varying = scalar(
        1.0, Shown("Enabled", "A link that is off has no force", default=True)
    )
    collide: bool = flag(
        True,
        Shown("Ends Collide", "Let the two ends touch, if both have a collision shape"),
        packed=False,
    )
