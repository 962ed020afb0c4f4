"""The settings of a surface and of a body."""

# ruff: noqa: RUF009  # each call makes a dataclass field

import math
from dataclasses import dataclass
from typing import Any

from . import checks
from .settings import ZERO, Shown, Switch, Unit, Varying, flag, scalar, vector

_UNLOCKED = (False, False, False)


def _of_surface(default: float | None, shown: Shown, **bounds: float) -> Any:
    return scalar(default, shown, varies=False, packed=False, **bounds)


def _resistance(label: str, description: str) -> Any:
    return scalar(0.0, Shown(label, description), uses=("resistance",))


def _locks(name: str, description: str) -> Any:
    shown = Shown(name.replace("_", " ").title(), description, name=name)
    return vector(_UNLOCKED, shown, check=checks.switches, packed=False)


@dataclass(eq=False, kw_only=True)
class SurfaceSettings:
    friction: float = _of_surface(
        0.5, Shown("Friction", "Coulomb's μ. A pair has the geometric mean of its two")
    )
    static_friction: float | None = _of_surface(
        None,
        Shown(
            "Static Friction",
            "Coulomb's μ while the contact sticks",
            default=0.6,
            switch=Switch(
                "use_static_friction", "Sticks", "Have another friction at rest than while sliding"
            ),
        ),
    )
    rolling_friction: float = _of_surface(
        0.0,
        Shown(
            "Rolling Friction",
            "Times the normal force, the torque against rolling. A pair has the larger",
            Unit.LENGTH,
        ),
    )
    restitution: float = _of_surface(
        0.0,
        Shown("Bounce", "The share of the speed that an impact gives back. A pair has the larger"),
        most=1.0,
    )
    contact_stiffness: float | None = _of_surface(
        None,
        Shown(
            "Stiffness (N/m)",
            "K. A pair has the smaller, if both are soft",
            default=500.0,
            switch=Switch(
                "use_soft_contact",
                "Soft Contact",
                "Push with K × overlap, with no friction and no loss",
            ),
        ),
        least=checks.SMALLEST,
    )


@dataclass(eq=False, kw_only=True)
class BodySettings:
    mass: float = scalar(
        1.0,
        Shown("Mass (kg)", "Mass in kilograms, whatever the size", soft_min=0.001),
        varies=False,
        least=checks.SMALLEST,
        uses=(),
    )
    velocity: Any = vector(
        ZERO, Shown("Velocity", "Velocity at the start, in world axes", Unit.VELOCITY), packed=False
    )
    angular_velocity: Any = vector(ZERO, packed=False)
    angular_momentum: Any = vector(None, packed=False)
    settles: bool = flag(
        True,
        Shown(
            "Settle",
            "With the scene's Settle on, start this body's rig at rest. Turn off to keep the whole "
            "rig as modeled, with its start velocities",
            name="use_settle",
        ),
        packed=False,
    )
    locked_shifts: Any = _locks("lock_location", "Keep it from moving along a world axis")
    locked_turns: Any = _locks("lock_rotation", "Keep it from turning about a world axis")

    linear_damping: Varying = _resistance("Damping (1/s)", "d in the force −d·m·v")
    angular_damping: Varying = _resistance("Spin Damping (1/s)", "d in the torque −d·J·ω")
    drag: Varying = _resistance(
        "Air Drag (m²)", "L in the force −C·L·|v|·v, where C is the scene's air density"
    )
    attracts: bool = flag(
        True,
        Shown("Attracts", "Pull and be pulled by other bodies, with the scene's G"),
        packed=False,
    )
    field_weight: Varying = scalar(
        1.0,
        Shown("Field Weight", "How strongly force fields push it", soft_min=0.0, soft_max=2.0),
        least=-math.inf,
        uses=(),
    )

    follow_frequency: Varying = scalar(
        None,
        Shown(
            "Frequency (Hz)",
            "How quickly it swings about its animation",
            default=2.0,
            switch=Switch(
                "use_follow",
                "Follow Animation",
                "Hold its own weight, and lag, overshoot and settle about its own animation",
            ),
            soft_max=20.0,
        ),
        uses=("follows",),
    )
    follow_damping_ratio: Varying = scalar(
        0.5,
        Shown(
            "Damping Ratio",
            "0 swings for ever, and 1 comes to rest soonest",
            needs=("follow_frequency",),
            soft_max=2.0,
        ),
        uses=(),
    )
    follow_strength: Varying = scalar(1.0, most=1.0, uses=())  # at 0 it falls like any other
