"""Bodies without links."""

import math

from bpy.types import Scene

from .kit import (
    BLUE,
    GREY,
    NIGHT,
    ORANGE,
    YELLOW,
    ball,
    box,
    film,
    floor,
    ground,
    parent_to,
    select,
)


def projectile(scene: Scene) -> None:
    """The same throw with and without air"""
    scene.frame_end = 72
    ground()
    throw = {"role": "DYNAMIC", "velocity": (6, 0, 8), "collision_shape": "SPHERE"}
    throw |= {"restitution": 0.4}
    ball("In Vacuum", (0, 1, 0.3), **throw)
    select(ball("In Air", (0, -1, 0.3), colour=ORANGE, drag=0.06, **throw))
    for x in range(0, 17, 2):
        box(f"Mark {x} m", (x, 0, 0), (0.06, 4, 0.02), GREY)
    film((8, 0, 1.5), 27, (0.1, -1, 0.26))


def orbits(scene: Scene) -> None:
    """Two planets and a comet go round a sun, and all attract each other"""
    scene.use_gravity, scene.springworks.attraction = False, 1
    ball("Sun", (0, 0, 0), 0.7, YELLOW, role="DYNAMIC", mass=60)
    for name, radius, pace, colour in (
        ("Inner", 2.2, 1, ORANGE),
        ("Outer", -4.5, 1, BLUE),
        ("Comet", 6.5, 0.55, (0.8, 0.8, 0.8)),
    ):
        speed = math.copysign(pace * math.sqrt(60 / abs(radius)), radius)
        start = {"role": "DYNAMIC", "mass": 0.02, "velocity": (0, speed, 0)}
        select(ball(name, (radius, 0, 0), 0.27, colour, **start))
    film((0.6, 0, -0.4), 19, (0, -1, 0.7), NIGHT)


def tumbling_brick(scene: Scene) -> None:
    """Spun about its middle axis, a brick flips over again and again"""
    scene.use_gravity = False
    floor()
    spin = {"role": "DYNAMIC", "angular_velocity": (0.01, 6, 0.01)}
    brick = box("Brick", (0, 0, 1.8), (2.4, 1.4, 0.4), **spin)
    parent_to(brick, box("Mark", (0, -0.7, 1.8), (0.5, 0.2, 0.3), BLUE))
    select(brick)
    film((0, 0, 1.5), 10)
