"""`object.springworks.body`"""

import math

from bpy.types import Context

from ..engine import declarations
from .declared import Settings, with_declared
from .fields import choice, number, signed, switch, switches, vector, whole
from .hooks import edited, hooks
from .on_bones import OnBone

ROLES = (
    ("NONE", "None", "Not simulated. A link treats it as an anchor", 0),
    ("DYNAMIC", "Dynamic", "Moved by gravity, links and forces", 1),
    ("ANCHOR", "Anchor", "Stays in place or follows its own animation", 2),
)
SHAPES = (
    ("NONE", "None", "Touches nothing", "X", 0),
    ("BOX", "Box", "The box around the object", "MESH_CUBE", 1),
    ("SPHERE", "Sphere", "A ball as wide as the object", "MESH_UVSPHERE", 2),
    ("CAPSULE", "Capsule", "A rod with round ends, along the object's Z", "MESH_CAPSULE", 3),
    ("CYLINDER", "Cylinder", "A cylinder along the object's Z", "MESH_CYLINDER", 4),
    ("CONVEX_HULL", "Convex Hull", "The mesh with its hollows filled", "MESH_ICOSPHERE", 5),
    ("PLANE", "Floor", "For anchors: an endless plane at the object's top", "MESH_PLANE", 6),
    ("MESH", "Mesh", "Every triangle, hollows included", "MESH_MONKEY", 7),
    ("WALLS", "Walls", "For anchors: upright walls along the outline", "MESH_CIRCLE", 8),
    ("COMPOUND", "Compound", "The collision shapes of its children, as one", "GROUP", 9),
)
ANCHORS_ONLY = ("PLANE", "WALLS")
ROUND = ("SPHERE", "CAPSULE", "CYLINDER")
_MASS_SOURCES = (
    ("MASS", "Mass", "A typed mass, whatever the size", 0),
    ("DENSITY", "Density", "A typed density, times the volume", 1),
    ("MATERIAL", "Material", "The density of a material, times the volume", 2),
)
DENSITIES = {  # kg/m³. An item's place is its saved number, so new ones go at the end.
    "STEEL": 7850.0,
    "ALUMINUM": 2700.0,
    "BRASS": 8500.0,
    "CAST_IRON": 7200.0,
    "COPPER": 8960.0,
    "LEAD": 11340.0,
    "TITANIUM": 4500.0,
    "CONCRETE": 2400.0,
    "GLASS": 2500.0,
    "GRANITE": 2700.0,
    "OAK": 750.0,
    "PINE": 500.0,
    "PLASTIC": 1050.0,
    "RUBBER": 1100.0,
    "FOAM": 30.0,
    "ICE": 917.0,
    "WATER": 1000.0,
}
_MATERIALS = [
    (name, name.replace("_", " ").title(), f"{density:,g} kg/m³", place)
    for place, (name, density) in enumerate(DENSITIES.items())
]
_AXES = (
    ("WORLD", "World", "Along the world's axes", 0),
    ("BODY", "Body", "Along the object's own axes, turning with it", 1),
)


def _role_changed(body: Settings, _context: Context) -> None:
    edited(body)
    if body == body.id_data.springworks.body:  # and not that of a bone
        hooks.role_changed(body.id_data)


@with_declared(declarations.BODY, declarations.SURFACE)
class BodySettings(OnBone, Settings):  # pyright: ignore[reportIncompatibleMethodOverride]
    role: choice("Role", "How the object takes part in the simulation", ROLES, update=_role_changed)
    mass_from: choice("Mass From", "How the mass is given", _MASS_SOURCES)
    density: number("Density (kg/m³)", "Times the volume, the mass", 1000.0, precision=1)
    material: choice("Material", "What it is made of, which gives its density", _MATERIALS)
    influence: number(
        "Influence",
        "How much of the simulated pose is shown. At 0 the pose is the object's own animation",
        1.0,
        min=0.0,
        max=1.0,
        subtype="FACTOR",
    )
    use_center_of_mass: switch("Set Center of Mass", "Type the center instead of using the mesh's")
    center_of_mass: vector("Center of Mass", "In the object's own space", subtype="TRANSLATION")
    use_inertia: switch("Set Inertia", "Type the moments of inertia instead of using the mesh's")
    inertia: vector(
        "Moments (kg·m²)", "Principal moments about the object's own axes", (1, 1, 1), soft_min=0.0
    )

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

    attracts_as_anchor: switch("Attracts", "Pull bodies towards this anchor, with the scene's G")
    force: vector("Force (N)", "A force at the center of mass")
    torque: vector("Torque (N·m)", "A torque about the center of mass")
    load_axes: choice("Axes", "The axes of the force and the torque", _AXES)
    thrust: signed("Thrust (N)", "A force of this size along the direction")
    thrust_direction: vector("Direction", "Where the thrust points; any length will do", (1, 0, 0))
    thrust_axes: choice("Thrust Axes", "The axes of the thrust's direction", _AXES)
    use_steering: switch("Steer", "Turn the thrust by the soft contacts that the body senses")
    sensing_factor: number(
        "Sensing Factor", "Sense as if radii were this many times as large", 2.0, soft_min=1.0
    )
    steering_angle: signed(
        "Turn",
        "From the sensed force to the thrust, counter-clockwise about Z",
        math.pi / 2,
        subtype="ANGLE",
    )

    collision_shape: choice("Shape", "What the object touches others with", SHAPES)
    collision_groups: switches(
        "Groups", "Objects collide if they share a group", (True,) + (False,) * 19, subtype="LAYER"
    )
