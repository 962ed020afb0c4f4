"""`scene.springworks.analysis`: the questions that were last asked. None affects the motion."""

import bpy
from bpy import props
from bpy.types import Object, PropertyGroup

from .fields import NO_KEYS

_AXES = [(name, name, f"The world's {name} axis", n) for n, name in enumerate("XYZ")]
_DRIVES = [
    ("FORCE", "Force", "Push a body to and fro at its center of mass", 0),
    ("TORQUE", "Torque", "Twist a body to and fro", 1),
    ("SHAKE", "Shake", "Move an anchor to and fro, with its children", 2),
]
_MEASURES = [
    ("SHIFT", "Shift", "How far its center of mass moves", 0),
    ("TURN", "Turn", "How far it turns", 1),
]


class ChosenNumber(PropertyGroup):
    """A number of an object, or of the scene if `owner` is empty."""

    owner: props.PointerProperty(type=Object)
    path: props.StringProperty()


class AnalysisSettings(PropertyGroup):
    only_selected: props.BoolProperty(
        name="Only Selected", description="Only the rigs of the selected bodies", **NO_KEYS
    )

    drive: props.EnumProperty(name="Drive", items=_DRIVES, **NO_KEYS)
    driven: props.PointerProperty(name="Drive", description="What is pushed or shaken", type=Object)
    drive_axis: props.EnumProperty(name="Drive Axis", items=_AXES, default="Z", **NO_KEYS)
    watched: props.PointerProperty(name="Watch", description="The body to plot", type=Object)
    measure: props.EnumProperty(name="Measure", items=_MEASURES, **NO_KEYS)
    watch_axis: props.EnumProperty(name="Watch Axis", items=_AXES, default="Z", **NO_KEYS)
    use_range: props.BoolProperty(
        name="Set Range",
        description="Type the frequencies instead of spanning the modes",
        **NO_KEYS,
    )
    lowest: props.FloatProperty(name="From (Hz)", default=0.1, soft_min=0.01, **NO_KEYS)
    highest: props.FloatProperty(name="To (Hz)", default=10.0, soft_min=0.01, **NO_KEYS)

    body: props.PointerProperty(name="Body", description="What should follow", type=Object)
    target: props.PointerProperty(
        name="Target", description="An object whose location keys are the measurement", type=Object
    )
    unknowns: props.CollectionProperty(type=ChosenNumber)

    swept: props.PointerProperty(type=ChosenNumber)
    first: props.FloatProperty(name="From", description="The first value", precision=4, **NO_KEYS)
    last: props.FloatProperty(name="To", description="The last value", precision=4, **NO_KEYS)
    runs: props.IntProperty(name="Runs", default=5, min=2, max=50, soft_max=9, **NO_KEYS)


CLASSES: tuple[type[bpy.types.PropertyGroup], ...] = (ChosenNumber, AnalysisSettings)
