"""Showing a link's readout in the scene."""

import math

from bpy.props import EnumProperty
from bpy.types import Context, Object
from mathutils import Euler, Vector

from ..bridge.timeline import metres_per_unit
from ..problems import Refusal
from ..properties.access import is_editable, is_link
from ..visuals.labels import new_label
from .base import Command


def add_label(context: Context, obj: Object, readout: str) -> None:
    """Beside the link as it is now, facing the camera or else the front."""
    link, scene = obj.springworks.link, context.scene
    if link.object_a is None or link.object_b is None:
        raise Refusal(f'Link "{obj.name}" lacks an end, so it has no readout. Pick its two ends.')
    a, b = (end.matrix_world.translation for end in (link.object_a, link.object_b))
    facing = scene.camera.matrix_world.to_euler() if scene.camera else Euler((math.pi / 2, 0, 0))
    size = max(1.6 * link.radius, (b - a).length / 10)
    offset = Vector((2 * link.radius + size / 2, size * (0.2 if readout == "length" else -0.9), 0))
    offset.rotate(facing)
    label = new_label(obj, readout, metres_per_unit(scene))
    label.location, label.rotation_euler, label.scale = (a + b) / 2 + offset, facing, [size] * 3
    homes = [c for c in obj.users_collection if is_editable(c) and c.override_library is None]
    (homes[0] if homes else scene.collection).objects.link(label)


class SPRINGWORKS_OT_show_readout(Command):
    """Add a text that shows this readout of the active link, in renders too"""

    bl_idname = "springworks.show_readout"
    bl_label = "Show as Text"

    readout: EnumProperty(
        name="Readout",
        items=(
            ("LENGTH", "Length", "The length, or the angle of a torsion link", 0),
            ("TENSION", "Tension", "The tension, or the torque of a torsion link", 1),
        ),
        default="TENSION",
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a link")
        return is_link(context.object)

    def run(self, context: Context) -> None:
        add_label(context, context.object, self.readout.lower())


CLASSES = (SPRINGWORKS_OT_show_readout,)
