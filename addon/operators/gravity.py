"""Blender keeps gravity in its own units, so a change of Unit Scale changes its strength."""

import math

from bpy.types import Context, Scene

from ..bridge.animation import animated_paths
from ..bridge.features import Feature
from ..bridge.survey import Survey
from ..bridge.timeline import metres_per_unit
from ..problems import Problem, Refusal
from ..properties.access import is_editable
from .base import Command

_EARTH = 9.81  # m/s², and Blender's default in its own units


def is_unscaled(scene: Scene) -> bool:
    """Whether gravity still has its default number, though a unit is not a metre."""
    is_default = math.isclose(scene.gravity.length, _EARTH, rel_tol=0.01)
    is_steady = scene.use_gravity and "gravity" not in animated_paths(scene)
    return is_default and is_steady and abs(metres_per_unit(scene) - 1) > 0.02


class GravityCheck(Feature):
    def survey(self, scene: Scene, found: Survey) -> None:
        if is_unscaled(scene):
            unit = metres_per_unit(scene)
            message = (
                f'Scene "{scene.name}" has a unit scale of {unit:g}, which makes its gravity '
                f"{scene.gravity.length * unit:.3g} m/s². Click Use Earth's Gravity."
            )
            found.problems.append(Problem(0, message, blocking=False))


class SPRINGWORKS_OT_earth_gravity(Command):
    """Set the scene's gravity to 9.81 m/s² at its unit scale, and keep its direction"""

    bl_idname = "springworks.earth_gravity"
    bl_label = "Use Earth's Gravity"

    def run(self, context: Context) -> None:
        scene = context.scene
        if not is_editable(scene):
            raise Refusal(f'Scene "{scene.name}" is linked from a library. Make it local.')
        strength = _EARTH / metres_per_unit(scene)
        has_direction = 0 < scene.gravity.length < math.inf
        scene.gravity = (
            scene.gravity.normalized() * strength if has_direction else (0, 0, -strength)
        )


CLASSES = (SPRINGWORKS_OT_earth_gravity,)
