"""`scene.springworks`"""

import bpy
from bpy.types import Object, ViewLayer

from .analysis import AnalysisSettings
from .declared import Settings
from .fields import choice, group, hidden, number, switch, vector, whole
from .view import ViewSettings

TOLERANCES = {"DRAFT": 1e-5, "STANDARD": None, "EXACT": 1e-10}


def _active_index(settings: Settings) -> int:
    active = bpy.context.object
    return settings.id_data.objects.find(active.name) if active else -1


def _activate_index(settings: Settings, index: int) -> None:
    layer = bpy.context.view_layer
    objects = settings.id_data.objects
    if layer and 0 <= index < len(objects) and objects[index].name in layer.objects:
        select_only(layer, objects[index])


def select_only(layer: ViewLayer, obj: Object) -> None:
    for other in list(layer.objects.selected):
        other.select_set(False)
    obj.select_set(True)
    layer.objects.active = obj


class SceneSettings(Settings):
    version: hidden(bpy.props.IntProperty)
    enabled: switch(
        "Simulate", "Play the live simulation; when off, bodies keep their start pose", True
    )
    accuracy: choice(
        "Accuracy",
        "How the motion is worked out",
        (
            ("DRAFT", "Draft", "Up to four times as fast, and good enough for the eye", 0),
            ("STANDARD", "Standard", "Right to about five digits", 1),
            ("EXACT", "Exact", "For chaotic scenes and for checking against theory", 2),
            ("FIXED", "Fixed Steps", "Semi-implicit Euler at a chosen rate", 3),
        ),
        default="STANDARD",
    )
    steps_per_second: whole("Steps per Second", "The rate of fixed steps", 240, min=1, max=100_000)

    use_start_frame: switch("Own Start Frame", "Start at another frame than the scene does")
    start_frame: whole("Start Frame", "The frame at which time is 0", 1)
    preroll: whole("Pre-Roll", "Frames that are simulated before the start frame", 0, min=0)
    time_scale: number("Time Scale", "Simulated seconds in one second of playback", 1.0)
    settle: switch("Settle", "Start at rest where all forces balance, instead of as modeled")
    loop: switch(
        "Loop", "Play the steady motion that repeats: the frame after the last is the first again"
    )

    air_density: number("Air Density (kg/m³)", "C in each body's drag −C·L·|v|·v", 1.0)
    wind: vector("Wind", "The velocity of the air", subtype="VELOCITY")
    attraction: number("G (N·m²/kg²)", "G in the pull G·m₁·m₂/r² between bodies", precision=6)
    softening: number(
        "Softening", "ε in 1/√(r² + ε²), which keeps the pull finite when bodies meet", 0.001,
        subtype="DISTANCE",
    )  # fmt: skip

    analysis: group(AnalysisSettings)
    view: group(ViewSettings)
    active_index: bpy.props.IntProperty(
        name="Active Link", get=_active_index, set=_activate_index, options={"HIDDEN"}
    )
