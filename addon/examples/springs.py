"""One link each."""

from bpy.types import Scene

from .kit import BLUE, GREY, box, film, floor, hook_on_stand, join, parent_to

_MIDDLE, _DISTANCE = (-0.3, 0, 1.85), 11.5


def linear_spring(scene: Scene) -> None:
    """A weight rings on a spring that acts along Z"""
    join(hook_on_stand(), box("Weight", (0, 0, 1.8)), "LINEAR", stiffness=20)
    film(_MIDDLE, _DISTANCE)


def spring_3d(scene: Scene) -> None:
    """A box held by a corner swings, bounces and turns"""
    weight = box("Weight", (1.2, 0, 2.2), velocity=(0, 1, 0))
    join(hook_on_stand(), weight, "SPRING_3D", stiffness=30, point_b=(-0.3, 0.1, 0.3))
    film(_MIDDLE, _DISTANCE)


def cubic_spring(scene: Scene) -> None:
    """A spring that is soft at first, and stiffens as it stretches"""
    join(hook_on_stand(), box("Weight", (0, 0, 2)), "CUBIC", cubic_stiffness=20)
    film(_MIDDLE, _DISTANCE)


def damper(scene: Scene) -> None:
    """Without gravity, a damper brings two boxes to the same speed"""
    scene.use_gravity = False
    floor()
    struck = box("Struck", (-1.6, 0, 0.6), role="DYNAMIC", velocity=(0.35, 0, 0))
    other = box("Other", (1, 0, 0.6), colour=BLUE, role="DYNAMIC", velocity=(-0.15, 0, 0))
    join(struck, other, "DAMPER", damping=0.4)
    film((0.2, 0, 0.5), 6.5)


def kelvin_voigt(scene: Scene) -> None:
    """A spring and a damper side by side bring a weight to rest"""
    join(hook_on_stand(4), box("Weight", (0, 0, 2.5)), "KELVIN_VOIGT", stiffness=7, damping=2)
    film((-0.3, 0, 2.1), 12.5)


def bungee(scene: Scene) -> None:
    """A jumper falls freely until the cord is taut"""
    floor()
    leap = {"mass": 70, "velocity": (1.2, 0, 1), "drag": 1.5, "angular_damping": 1.5}
    jumper = box("Jumper", (1.3, 0, 13), (0.6, 0.4, 1.7), **leap)
    platform = box("Platform", (0, 0, 12), (2, 2, 0.3), GREY)
    tower = box("Tower", (0, 6, 6.1), (0.9, 0.9, 12.2), GREY)
    parent_to(tower, box("Boom", (0, 3.4, 11.9), (0.6, 5, 0.4), GREY))
    cord = {"rest_length": 4, "quadratic_stiffness": 220, "point_b": (0, 0, -0.85), "wire": 0.15}
    join(platform, jumper, "CORD", **cord)
    film((0, 1.5, 7.6), 36, (-0.8, -1, 0.4))
