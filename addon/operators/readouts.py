"""Showing a readout in the scene."""

import math

from bpy.props import EnumProperty
from bpy.types import Context, Object
from mathutils import Euler, Vector

from ..bridge.timeline import metres_per_unit
from ..problems import Refusal
from ..properties.access import is_editable, is_link
from ..properties.loads import LOADS, loads_of
from ..visuals.labels import new_label
from .base import Command


def _spot(obj: Object, readout: str) -> tuple[Vector, float, Vector]:
    """What a text stands beside, its size, and its offset in the view. Each readout has a line."""
    if readout in LOADS:
        reach = max(obj.dimensions) / 2 or obj.empty_display_size
        size, line = 0.6 * reach, loads_of(obj).index(readout)
        return obj.matrix_world.translation, size, Vector((1.2 * reach, -1.1 * size * line, 0))
    link = obj.springworks.link
    if link.object_a is None or link.object_b is None:
        raise Refusal(f'Link "{obj.name}" lacks an end, so it has no readout. Pick its two ends.')
    a, b = (end.matrix_world.translation for end in (link.object_a, link.object_b))
    size = max(1.6 * link.radius, (b - a).length / 10)
    height = size * (0.2 if readout == "length" else -0.9)
    return (a + b) / 2, size, Vector((2 * link.radius + size / 2, height, 0))


def add_label(context: Context, obj: Object, readout: str) -> None:
    """Beside the object as it is now, facing the camera or else the front."""
    offered = [*["length", "tension"] * is_link(obj), *loads_of(obj)]
    if readout not in offered:
        choices = ", ".join(name.upper() for name in offered)
        raise Refusal(f'"{obj.name}" has no readout {readout.upper()}. Choose from {choices}.')
    scene, (place, size, offset) = context.scene, _spot(obj, readout)
    facing = scene.camera.matrix_world.to_euler() if scene.camera else Euler((math.pi / 2, 0, 0))
    offset.rotate(facing)
    label = new_label(obj, readout, metres_per_unit(scene))
    label.location, label.rotation_euler, label.scale = place + offset, facing, [size] * 3
    homes = [c for c in obj.users_collection if is_editable(c) and c.override_library is None]
    (homes[0] if homes else scene.collection).objects.link(label)


class SPRINGWORKS_OT_show_readout(Command):
    """Add a text that shows this readout of the active object, in renders too"""

    bl_idname = "springworks.show_readout"
    bl_label = "Show as Text"

    readout: EnumProperty(
        name="Readout",
        items=(
            ("LENGTH", "Length", "The length, or the angle of a torsion link", 0),
            ("TENSION", "Tension", "The tension, or the torque of a torsion link", 1),
            *(
                (name.upper(), one.label, one.description, n)
                for n, (name, one) in enumerate(LOADS.items(), 2)
            ),
        ),
        default="TENSION",
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a link, a joint, a rope or a dynamic body")
        return is_link(context.object) or bool(context.object and loads_of(context.object))

    def run(self, context: Context) -> None:
        add_label(context, context.object, self.readout.lower())


CLASSES = (SPRINGWORKS_OT_show_readout,)
