"""Rigs with joints."""

import math

from bpy.types import Object, Scene

from .kit import (
    BLUE,
    ORANGE,
    PALE,
    YELLOW,
    assign,
    ball,
    box,
    film,
    floor,
    ground,
    join,
    joint,
    parent_to,
    rod,
    step_at,
)


def flyball_governor(scene: Scene) -> None:
    """As a motor speeds the shaft up, the balls fly out and lift the collar"""
    floor()
    base = rod("Base", (0, 0, 0), (0, 0, 0.12), 0.45)
    spin = 3.0
    turning = {"role": "DYNAMIC", "angular_velocity": (0, 0, spin)}
    shaft = rod("Shaft", (0, 0, 0.12), (0, 0, 2), 0.035, (0.5, 0.5, 0.5), mass=5, **turning)
    collar = rod("Collar", (0, 0, 0.64), (0, 0, 0.76), 0.13, YELLOW, mass=1, **turning)
    parent_to(shaft, ball("Head", (0, 0, 2), 0.11, YELLOW))
    base.springworks.body.role = "ANCHOR"
    joint(shaft, collar, "SLIDER", (0, 0, 0.7))
    for side, name in ((-1, "Left"), (1, "Right")):
        pivot, end = (0.08 * side, 0, 2), (0.68 * side, 0, 0.9)
        weight = ball(
            f"{name} Ball", end, 0.17, ORANGE, mass=5, velocity=(0, spin * end[0], 0), **turning
        )
        parent_to(weight, rod(f"{name} Arm", pivot, end, 0.02))
        joint(shaft, weight, "HINGE", pivot, (0, 1, 0))
        points = {"point_a": (0.13 * side, 0, 0), "point_b": (-0.24 * side, 0, 0.44)}
        join(collar, weight, "KELVIN_VOIGT", stiffness=100, damping=6, **points)
    joint(base, shaft, "HINGE", (0, 0, 0.12), use_motor=True, motor_speed=4, motor_force=7)
    film((0, 0, 1.05), 6.6)


def _wheel(car: Object, name: str, x: float, y: float, speed: float) -> None:
    radius, inward = 0.36, -math.copysign(1, y)
    rolling = {"velocity": (speed, 0, 0), "angular_velocity": (0, speed / radius, 0)}
    tyre = {"role": "DYNAMIC", "mass": 40, "collision_shape": "SPHERE", "friction": 1.0}
    wheel = rod(name, (x, y - 0.1, radius), (x, y + 0.1, radius), radius, **tyre, **rolling)
    parent_to(wheel, box("Spoke", (x, y, radius), (0.5, 0.22, 0.1), PALE))
    joint(car, wheel, "GENERIC", wheel.location, shift_z="FREE", turn_y="FREE")
    top, hub = (x, y + 0.2 * inward, 0.1), (0, 0, 0.2 * inward * wheel.matrix_basis[1][2])
    strut = {"stiffness": 30_000, "damping": 3_000, "radius": 0.08, "wire": 0.024, "turns": 7}
    join(car, wheel, "KELVIN_VOIGT", point_a=top, point_b=hub, **strut)


def car_suspension(scene: Scene) -> None:
    """A car of 1,200 kg settles on four struts, and rolls over bumps"""
    scene.frame_end, speed = 168, 3.5
    step_at(scene, 72)
    ground().springworks.body.friction = 1.0
    solid = {"role": "ANCHOR", "collision_shape": "CAPSULE", "friction": 1.0}
    for x, near, far in ((4.5, -2, 2), (9, -2, 0), (13.5, 0, 2), (17.5, -2, 2)):
        rod("Bump", (x, near, -0.18), (x, far, -0.18), 0.3, YELLOW, **solid)
    start = {"role": "DYNAMIC", "mass": 1200, "velocity": (speed, 0, 0)}
    car = box("Car", (0, 0, 1.2), (3.9, 1.7, 0.4), ORANGE, **start)
    parent_to(car, box("Cabin", (-0.35, 0, 1.63), (1.9, 1.5, 0.5), BLUE))
    for end, x in (("Front", 1.3), ("Rear", -1.3)):
        for side, y in (("Left", 0.95), ("Right", -0.95)):
            _wheel(car, f"{end} {side} Wheel", x, y, speed)
    follow = film((0.2, 0, 0.8), 9.5, (0.45, -1, 0.26)).constraints.new("COPY_LOCATION")
    assign(follow, target=car, use_y=False, use_z=False, use_offset=True)
