"""Rigs with joints."""

from typing import Any

from .kit import ORANGE, YELLOW, ball, film, fix, floor, join, joint, rod


def flyball_governor(scene: Any) -> None:
    """As a motor speeds the shaft up, the balls fly out and lift the collar"""
    floor()
    base = rod("Base", (0, 0, 0), (0, 0, 0.12), 0.45)
    scene.springworks.accuracy, spin = "DRAFT", 3.0
    turning = {"role": "DYNAMIC", "angular_velocity": (0, 0, spin)}
    shaft = rod("Shaft", (0, 0, 0.12), (0, 0, 2), 0.035, (0.5, 0.5, 0.5), mass=5, **turning)
    collar = rod("Collar", (0, 0, 0.64), (0, 0, 0.76), 0.13, YELLOW, mass=1, **turning)
    fix(shaft, ball("Head", (0, 0, 2), 0.11, YELLOW))
    base.springworks.body.role = "ANCHOR"
    joint(shaft, collar, "SLIDER", (0, 0, 0.7))
    for side, name in ((-1, "Left"), (1, "Right")):
        pivot, end = (0.08 * side, 0, 2), (0.68 * side, 0, 0.9)
        weight = ball(
            f"{name} Ball", end, 0.17, ORANGE, mass=5, velocity=(0, spin * end[0], 0), **turning
        )
        fix(weight, rod(f"{name} Arm", pivot, end, 0.02))
        joint(shaft, weight, "HINGE", pivot, (0, 1, 0))
        points = {"point_a": (0.13 * side, 0, 0), "point_b": (-0.24 * side, 0, 0.44)}
        join(collar, weight, "KELVIN_VOIGT", stiffness=100, damping=6, **points)
    joint(base, shaft, "HINGE", (0, 0, 0.12), use_motor=True, motor_speed=4, motor_force=5)
    film((0, 0, 1.05), 6.6)
