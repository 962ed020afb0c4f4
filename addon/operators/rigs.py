"""Operators that make or change many links at once."""

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, OperatorProperties

from ..properties.access import tie_of
from ..properties.link import KINDS
from .base import FORGOTTEN, Command
from .bulk_links import MOST_MODELS, Style, link_selection
from .copying import copy_settings
from .linking import ROLE_CHOICES
from .mesh_rig import PINS, rig_mesh

PATTERNS = (
    ("CHAIN", "Link as Chain", "Link the selection in a row, from the active object", "LINKED", 0),
    ("ACTIVE", "Link to Active", "Link each selected object to the active one", "PIVOT_ACTIVE", 1),
    ("NEAREST", "Link to Nearest", "Link each selected object to its nearest", "MESH_DATA", 2),
)
_TIES = (
    ("NONE", "Links", "Springs, dampers or cords", 0),
    ("BALL", "Ball Joints", "Between the facing ends; they turn every way", 1),
    ("HINGE", "Hinges", "Between the facing ends, with level axes across the row", 2),
    ("FIXED", "Fixed Joints", "The objects move as one", 3),
)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


class _NetCommand(Command):
    kind: EnumProperty(name="Kind", items=KINDS, default="KELVIN_VOIGT")
    display: EnumProperty(
        name="Display",
        items=(
            ("AUTO", "Automatic", f"Models for up to {MOST_MODELS} links, and else lines", 3),
            ("MODEL", "Model", "A coil, a damper, a rope or a spiral, to suit the kind", 2),
            ("LINE", "Line", "A line between the ends, which is quicker to draw", 1),
            ("NONE", "None", "Invisible, and costs nothing per frame", 0),
        ),
        default="AUTO",
    )

    def style(self) -> Style:
        return Style(self.kind, self.display)


class SPRINGWORKS_OT_link_selection(_NetCommand):
    """Join all the selected objects with links"""

    bl_idname = "springworks.link_selection"
    bl_label = "Link Selection"

    pattern: EnumProperty(name="Pattern", items=PATTERNS)
    neighbors: IntProperty(
        name="Neighbors",
        description="How many of its nearest each object is linked to",
        default=2,
        min=1,
        max=32,
    )
    role_a: EnumProperty(name="Active Object", items=ROLE_CHOICES, options=FORGOTTEN)
    role_b: EnumProperty(name="Last Object", items=ROLE_CHOICES, options=FORGOTTEN)
    joint: EnumProperty(name="Join With", items=_TIES)
    use_facing_ends: BoolProperty(
        name="Facing Ends",
        description="Attach links where the objects face each other, not at their centers",
    )

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return next(text for name, _, text, *_ in PATTERNS if name == properties.pattern)

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split = True
        counts = ["neighbors"] if self.pattern == "NEAREST" else []
        of_links = ["kind", "use_facing_ends", "display"] if self.joint == "NONE" else []
        last = ["role_b"] if self.pattern == "CHAIN" else []
        for name in ("pattern", *counts, "joint", *of_links, "role_a", *last):
            layout.prop(self, name)

    def run(self, context: Context) -> None:
        style = Style(self.kind, self.display, self.joint, self.use_facing_ends)
        roles = (self.role_a, self.role_b)
        count = link_selection(context, style, self.pattern, self.neighbors, roles)
        self.report({"INFO"}, f"Made {counted(count, 'link' if self.joint == 'NONE' else 'joint')}")


class SPRINGWORKS_OT_rig_mesh(_NetCommand):
    """Make a body at each vertex of the active mesh, and a link along each edge"""

    bl_idname = "springworks.rig_mesh"
    bl_label = "Rig from Mesh"

    pin: EnumProperty(name="Pin", description="The vertices that become anchors", items=PINS)
    mass: FloatProperty(name="Mass (kg)", description="Of each body", default=1.0, min=1e-9)
    use_diagonals: BoolProperty(name="Diagonals", description="Brace each face against shear")
    use_skin: BoolProperty(
        name="Mesh Follows",
        description="Give the mesh a modifier that bends it with the bodies",
        default=True,
    )

    def run(self, context: Context) -> None:
        bodies, anchors, links = rig_mesh(
            context, self.style(), self.pin, self.mass, self.use_diagonals, self.use_skin
        )
        made = counted(bodies, "body", "bodies"), counted(anchors, "anchor"), counted(links, "link")
        self.report({"INFO"}, "Made {}, {} and {}".format(*made))


class SPRINGWORKS_OT_copy_settings(Command):
    """Give the selected links or joints the settings of the active one. They keep their ends"""

    bl_idname = "springworks.copy_settings"
    bl_label = "Copy to Selected"

    use_lengths: BoolProperty(
        name="Lengths",
        description="Also copy the rest length, and the lengths at which a link stops or breaks",
        default=True,
    )
    use_points: BoolProperty(name="Attachment Points", description="Also copy where it is attached")
    use_axis: BoolProperty(
        name="Axis", description="Also copy the axis that it acts along or about"
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a link or a joint")
        return tie_of(context.object) is not None

    def run(self, context: Context) -> None:
        count, keyed = copy_settings(
            context.object,
            context.selected_objects,
            self.use_lengths,
            self.use_points,
            self.use_axis,
        )
        self.report({"INFO"}, f"Copied to {counted(count, 'object')}")
        for obj in keyed:
            message = f'"{obj.name}" has keys or drivers that override a copied setting. Clear them'
            self.report({"WARNING"}, message)


class SPRINGWORKS_OT_convert_rigid_bodies(Command):
    """Turn the scene's rigid bodies and their constraints into bodies, links and joints. \
Their own settings are kept, and their world is switched off"""

    bl_idname = "springworks.convert_rigid_bodies"
    bl_label = "Convert Rigid Bodies"

    def run(self, context: Context) -> None:
        from .converting import convert_rigid_bodies, keep_notes  # not needed for enabling

        bodies, ties, notes = convert_rigid_bodies(context)
        made = counted(len(ties), "link or joint", "links and joints")
        summary = f"Converted {counted(len(bodies), 'body', 'bodies')}, with {made}"
        for note in notes:
            self.report({"WARNING"}, note)
        if notes:
            differences, text = counted(len(notes), "difference"), keep_notes(notes)
            self.report({"WARNING"}, f'{summary}. The text "{text}" lists {differences}')
        else:
            self.report({"INFO"}, summary)


CLASSES = (
    SPRINGWORKS_OT_link_selection,
    SPRINGWORKS_OT_rig_mesh,
    SPRINGWORKS_OT_copy_settings,
    SPRINGWORKS_OT_convert_rigid_bodies,
)
