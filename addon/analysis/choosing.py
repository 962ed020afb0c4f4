"""Choosing a number to fit or to sweep, from the right-click menu of its field."""

from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Menu, Object

from ..operators.base import Command
from ..properties.access import has_settings, role_of, tie_of
from .numbers import PREFIX, find_number, number_to_vary
from .questions import owner_named

_USES = [
    ("FIT", "Fit This Number", "Add this number to the unknowns of the fit", 0),
    ("SWEEP", "Sweep This Number", "Compare runs with several values of this number", 1),
]


def _moved_by(obj: Object) -> Object | None:
    tie = tie_of(obj)
    ends = (tie.object_b, tie.object_a) if tie else (obj,)
    return next((end for end in ends if end and role_of(end) == "DYNAMIC"), None)


class SPRINGWORKS_OT_choose_number(Command):
    """Use this number under Analysis in the Springworks tab"""

    bl_idname = "springworks.choose_number"
    bl_label = "Choose Number"
    bl_options = {"UNDO", "INTERNAL"}

    use: EnumProperty(items=_USES)
    name: StringProperty(description="Of the object; empty for the scene")
    path: StringProperty(description="Such as link.stiffness or body.inertia[1]")

    def run(self, context: Context) -> None:
        owner, settings = owner_named(context.scene, self.name), context.scene.springworks.analysis
        number, obj = number_to_vary(owner, self.path), owner if isinstance(owner, Object) else None
        if self.use == "SWEEP":
            chosen, value = settings.swept, number.get()
            settings.first, settings.last = (value / 2, 1.5 * value) if value else (0.0, 1.0)
        else:
            same = (one for one in settings.unknowns if (one.owner, one.path) == (obj, self.path))
            chosen = next(same, None) or settings.unknowns.add()
            settings.body = settings.body or (obj and _moved_by(obj))
        chosen.owner, chosen.path = obj, self.path
        where = self.use.title()
        self.report({"INFO"}, f"{number.label()} is under Analysis, {where}")


class SPRINGWORKS_OT_remove_unknown(Command):
    """Leave this number as it is"""

    bl_idname = "springworks.remove_unknown"
    bl_label = "Remove Unknown"
    bl_options = {"UNDO", "INTERNAL"}

    index: IntProperty(min=0)

    def run(self, context: Context) -> None:
        context.scene.springworks.analysis.unknowns.remove(self.index)


def menu_entries(menu: Menu, context: Context) -> None:
    field, group = getattr(context, "property", None), getattr(context, "button_pointer", None)
    if not field or group is None or not has_settings(context.scene):
        return
    owner, path, component = field
    try:  # some versions give only the last name of the path
        path = group.path_from_id(path.rpartition(".")[2]).removeprefix(PREFIX)
    except (AttributeError, ValueError):  # such as a field of an operator
        return
    if path.startswith(("analysis.", "view.")):
        return
    if isinstance(owner, Object) or owner == context.scene:
        paths = [p for p in (path, f"{path}[{component}]") if find_number(owner, p)]
        for path in paths[:1]:
            menu.layout.separator()
            for use, label, *_ in _USES:
                entry = menu.layout.operator("springworks.choose_number", text=label)
                entry.use, entry.path = use, path
                entry.name = owner.name if isinstance(owner, Object) else ""


CLASSES = (SPRINGWORKS_OT_choose_number, SPRINGWORKS_OT_remove_unknown)
