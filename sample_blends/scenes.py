"""The sample scenes. Each function fills an empty scene."""

import math
from typing import Any

from kit import BLUE, GREY, YELLOW, assign, ball, box, film, hook, join


def linear_spring(scene: Any) -> None:
    join(hook((0, 0, 4)), box("Weight", (0, 0, 2)), "LINEAR", stiffness=20)
    film((0, 0, 2.3), 11)


def spring_3d(scene: Any) -> None:
    weight = box("Weight", (1.5, 0, 2.5), velocity=(0, 1, 0))
    join(hook((0, 0, 4)), weight, "SPRING_3D", stiffness=30, point_b=(-0.3, 0, 0.3))
    film((0, 0, 2.2), 12)


def cubic_spring(scene: Any) -> None:
    join(hook((0, 0, 4)), box("Weight", (0, 0, 2.3)), "CUBIC", cubic_stiffness=20)
    film((0, 0, 2.4), 11)


def damper(scene: Any) -> None:
    scene.use_gravity = False
    struck = box("Struck", (-1, 0, 0), role="DYNAMIC", velocity=(0.5, 0, 0))
    other = box("Other", (1, 0, 0), colour=BLUE, role="DYNAMIC", velocity=(-0.2, 0, 0))
    join(struck, other, "DAMPER", damping=0.4)
    film((0.6, 0, 0), 8)


def kelvin_voigt(scene: Any) -> None:
    join(hook((0, 0, 4)), box("Weight", (0, 0, 2.5)), "KELVIN_VOIGT", stiffness=7, damping=2)
    film((0, 0, 2.4), 11)


def projectile(scene: Any) -> None:
    """The same throw with and without air. Nothing collides, so the scene ends at the landing."""
    scene.frame_end = 40
    box("Ground", (5, 0, -0.4), (16, 5, 0.2), GREY)
    ball("In Vacuum", (0, 1, 0), role="DYNAMIC", velocity=(7, 0, 8))
    ball("In Air", (0, -1, 0), colour=YELLOW, role="DYNAMIC", velocity=(7, 0, 9.5), drag=0.08)
    film((5.5, 0, 1.5), 21)


def bungee(scene: Any) -> None:
    jumper = box("Jumper", (1.5, 0, 20), (0.6, 0.4, 1.7), mass=70, velocity=(1.5, 0, 1), drag=1.5)
    jumper.springworks.body.angular_damping = 1.5
    platform = box("Platform", (0, 0, 19), (2, 2, 0.3), GREY)
    join(platform, jumper, "CORD", rest_length=7, quadratic_stiffness=90, point_b=(0, 0, -0.85))
    film((1, 0, 12), 52)


def orbits(scene: Any) -> None:
    scene.use_gravity, scene.springworks.attraction = False, 1
    ball("Sun", (0, 0, 0), 0.7, YELLOW, role="DYNAMIC", mass=60)
    for name, radius, pace in (("Inner", 2, 1), ("Outer", -4.5, 1), ("Comet", 6.5, 0.5)):
        speed = math.copysign(pace * math.sqrt(60 / abs(radius)), radius)
        ball(
            name,
            (radius, 0, 0),
            0.22,
            role="DYNAMIC",
            mass=0.02,
            velocity=(0, 0.8 * speed, 0.6 * speed),
        )
    film((0.5, 0, 0), 22)


def tumbling_brick(scene: Any) -> None:
    """Spun about its middle axis, it flips over again and again."""
    scene.use_gravity = False
    brick = box("Brick", (0, 0, 0), (2.4, 1.4, 0.4), role="DYNAMIC")
    assign(brick.springworks.body, angular_velocity=(0.01, 6, 0.01))
    box("Mark", (0, 0.7, 0), (0.5, 0.1, 0.3), BLUE).parent = brick
    film((0, 0, 0), 9)


SAMPLES = {
    build.__name__: build
    for build in (
        linear_spring,
        spring_3d,
        cubic_spring,
        damper,
        kelvin_voigt,
        projectile,
        bungee,
        orbits,
        tumbling_brick,
    )
}
