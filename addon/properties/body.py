"""`object.springworks.body`"""

from typing import Any

import bpy

from .fields import choice, number, signed, switch, switches, vector, whole
from .hooks import edited, hooks

ROLES = (
    ("NONE", "None", "Not simulated. A link treats it as an anchor", 0),
    ("DYNAMIC", "Dynamic", "Moved by gravity, links and forces", 1),
    ("ANCHOR", "Anchor", "Stays in place or follows its own animation", 2),
)
_AXES = (
    ("WORLD", "World", "Along the world's axes", 0),
    ("BODY", "Body", "Along the object's own axes, turning with it", 1),
)


def _role_changed(body: Any, _context: Any) -> None:
    edited(body)
    hooks.role_changed(body.id_data)


class BodySettings(bpy.types.PropertyGroup):
    role: choice("Role", "How the object takes part in the simulation", ROLES, update=_role_changed)
    mass: number("Mass (kg)", "Mass in kilograms, whatever the size", 1.0, soft_min=0.001)
    use_center_of_mass: switch("Set Center of Mass", "Type the center instead of using the mesh's")
    center_of_mass: vector("Center of Mass", "In the object's own space", subtype="TRANSLATION")
    use_inertia: switch("Set Inertia", "Type the moments of inertia instead of using the mesh's")
    inertia: vector(
        "Moments (kg·m²)", "Principal moments about the object's own axes", (1, 1, 1), soft_min=0.0
    )

    velocity: vector("Velocity", "Velocity at the start, in world axes", subtype="VELOCITY")
    spin_mode: choice(
        "Spin As",
        "How the spin at the start is given",
        (
            ("VELOCITY", "Angular Velocity", "In radians per second", 0),
            ("MOMENTUM", "Angular Momentum", "In kg·m²/s", 1),
        ),
    )
    angular_velocity: vector("Spin (rad/s)", "Angular velocity at the start, in world axes")
    angular_momentum: vector("Spin (kg·m²/s)", "Angular momentum at the start, in world axes")
    use_release: switch(
        "Release Later", "Follow the object's own animation first, then let go at its velocity"
    )
    release_frame: whole("Release Frame", "The frame at which the simulation takes over", 1)
    lock_location: switches(
        "Lock Location", "Keep it from moving along a world axis", (False,) * 3, subtype="XYZ"
    )
    lock_rotation: switches(
        "Lock Rotation", "Keep it from turning about a world axis", (False,) * 3, subtype="XYZ"
    )

    linear_damping: number("Damping (1/s)", "d in the force −d·m·v")
    angular_damping: number("Spin Damping (1/s)", "d in the torque −d·J·ω")
    drag: number("Air Drag (m²)", "L in the force −C·L·|v|·v, where C is the scene's air density")
    attracts: switch("Attracts", "Pull and be pulled by other bodies, with the scene's G", True)
    attracts_as_anchor: switch("Attracts", "Pull bodies towards this anchor, with the scene's G")
    force: vector("Force (N)", "A force at the center of mass")
    torque: vector("Torque (N·m)", "A torque about the center of mass")
    load_axes: choice("Axes", "The axes of the force and the torque", _AXES)
    thrust: signed("Thrust (N)", "A force of this size along the direction")
    thrust_direction: vector("Direction", "Where the thrust points; any length will do", (1, 0, 0))
    thrust_axes: choice("Thrust Axes", "The axes of the thrust's direction", _AXES)
