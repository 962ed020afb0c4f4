"""A rig to put questions to."""

import math

from bpy.types import Object, Scene

from .kit import BLUE, GREY, ORANGE, YELLOW, assign, box, film, floor, join, joint, parent_to

_HERTZ = 0.8  # of a tower by itself, and of the quake
_HEIGHT, _BASE, _MASS = 4.0, 0.3, 100.0


def _tower(name: str, ground: Object, x: float, colour: tuple[float, float, float]) -> Object:
    """It rocks on a hinge at its foot, against a torsion spring."""
    tower = box(name, (x, 0, _BASE + _HEIGHT / 2), (0.9, 0.9, _HEIGHT), colour, mass=_MASS)
    for storey in range(1, 7):
        parent_to(tower, box("Windows", (x, 0, _BASE + 0.56 * storey), (0.7, 0.92, 0.2), GREY))
    parent_to(tower, box("Roof", (x, 0, _BASE + _HEIGHT + 0.04), (2.2, 1, 0.08), GREY))
    joint(ground, tower, "HINGE", (x, 0, _BASE), (0, 1, 0))
    inertia, rate = _MASS * (_HEIGHT**2 / 3 + 0.9**2 / 12), math.tau * _HERTZ
    stiffness = round(inertia * rate**2 + _MASS * 9.81 * _HEIGHT / 2, -2)
    spring = join(
        ground, tower, "TORSION", axis="Y", stiffness=stiffness, damping=50, display="NONE"
    )
    spring.name = f"{name} Spring"
    return tower


def tuned_mass_damper(scene: Scene) -> None:
    """After a quake one tower rings on, while a sprung mass on its roof calms the other"""
    floor()
    ground = box("Ground", (0, 0, 0.13), (6.5, 2, 0.26), (0.3, 0.32, 0.35))
    _tower("Plain Tower", ground, -1.7, BLUE)
    tower, roof = _tower("Damped Tower", ground, 1.7, ORANGE), _BASE + _HEIGHT + 0.3
    parent_to(tower, box("Post", (0.66, 0, roof), (0.1, 0.4, 0.44), GREY))
    mass = box("Tuned Mass", (1.9, 0, roof), (0.44, 0.44, 0.44), YELLOW, mass=3)
    joint(tower, mass, "SLIDER", (1.9, 0, roof), (1, 0, 0))
    post = (-1.0, 0, _HEIGHT / 2 + 0.3)
    damper = join(tower, mass, "KELVIN_VOIGT", stiffness=55, damping=5, point_a=post)
    assign(damper.springworks.link, radius=0.13, wire=0.025, turns=9)
    damper.name = "Damper"
    for swings, x in ((0, 0), (0.5, 0.05), (1.5, -0.05), (2.5, 0.05), (3.5, -0.05), (4, 0)):
        ground.location.x = x
        ground.keyframe_insert("location", index=0, frame=1 + round(swings * 12 / _HERTZ))
    questions = scene.springworks.analysis
    assign(questions, drive="SHAKE", driven=ground, drive_axis="X", watched=tower, watch_axis="X")
    film((0, 0, 2.4), 15.5, (0.15, -1, 0.16))
