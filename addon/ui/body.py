"""The settings of the active body, or of the body that the active link moves."""

from typing import cast

from bpy.types import Context, Object, UILayout

from ..bridge.compounds import holder_of
from ..properties.access import has_settings, is_connector, role_of, tie_of
from ..runtime.session import sessions
from .base import FOLDED, Panel, is_usable, numbers, optional


def _subject(context: Context) -> Object:
    """Panels ask only once `poll` has found that there is one."""
    obj = cast(Object, context.object)
    if (link := tie_of(obj)) is None:
        return obj
    return (
        link.object_a
        if role_of(link.object_a) == "DYNAMIC" != role_of(link.object_b)
        else link.object_b
    )


def _is_under_role(obj: Object) -> bool:
    return obj.parent is not None and (role_of(obj.parent) != "NONE" or _is_under_role(obj.parent))


def _collider_buttons(layout: UILayout) -> None:
    row = layout.row(align=True)
    row.operator("springworks.make_collider", text="Make Floor").shape = "PLANE"
    row.operator("springworks.make_collider").shape = "AUTO"


def _mass(layout: UILayout, context: Context, obj: Object) -> None:
    body, row = obj.springworks.body, layout.row(align=True)
    row.prop(body, body.mass_from.lower(), text="" if body.mass_from == "MATERIAL" else None)
    row.prop_menu_enum(body, "mass_from", text="", icon="DOWNARROW_HLT")
    session = sessions.get(context.scene.session_uid)
    if body.mass_from != "MASS" and session and session.plan and obj in session.plan.figures:
        layout.label(text=f"Mass: {session.plan.figures[obj].body.mass:,.6g} kg")


class SPRINGWORKS_PT_body(Panel):
    bl_label = "Body"

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = _subject(context)
        if obj is None or is_connector(obj):
            return False
        return is_usable(obj) or not has_settings(obj)

    def draw_header_preset(self, context: Context) -> None:
        self.layout.label(text=_subject(context).name)

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, _subject(context)
        if not has_settings(obj):
            if obj == context.object:
                row = layout.row(align=True)
                row.operator("springworks.set_role", text="Make Dynamic").role = "DYNAMIC"
                row.operator("springworks.set_role", text="Make Anchor").role = "ANCHOR"
                _collider_buttons(layout)
            return
        body = obj.springworks.body
        layout.row().prop(body, "role", expand=True)
        if body.role == "DYNAMIC":
            _mass(layout, context, obj)
            optional(layout, body, "use_follow", "follow_frequency", "follow_damping_ratio")
        elif body.role == "ANCHOR":
            optional(layout, body, "attracts_as_anchor", "mass")
        if body.role != "NONE" or _is_under_role(obj):
            layout.prop(body, "collision_shape")
        if holder := holder_of(obj):
            layout.label(text=f"Part of {holder.name}")
        elif obj == context.object and body.role != "DYNAMIC" and body.collision_shape == "NONE":
            _collider_buttons(layout)
        if obj == context.object and body.role == "ANCHOR" and body.collision_shape == "WALLS":
            layout.operator("springworks.add_swarm")


class SPRINGWORKS_PT_body_contact(Panel):
    bl_label = "Contact"
    bl_parent_id = "SPRINGWORKS_PT_body"

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = _subject(context)
        if role_of(obj) == "NONE" or holder_of(obj):  # a part has the surface of its holder
            return False
        return obj.springworks.body.collision_shape != "NONE" or any(
            holder_of(child) == obj for child in obj.children_recursive
        )

    def draw(self, context: Context) -> None:
        layout, body = self.layout, _subject(context).springworks.body
        if not body.use_soft_contact:
            numbers(layout, body, "friction", "rolling_friction", "restitution")
            optional(layout, body, "use_static_friction", "static_friction")
        optional(layout, body, "use_soft_contact", "contact_stiffness")
        layout.column().prop(body, "collision_groups")


class _BodySection(Panel):
    bl_parent_id = "SPRINGWORKS_PT_body"
    bl_options = FOLDED

    @classmethod
    def poll(cls, context: Context) -> bool:
        return role_of(_subject(context)) == "DYNAMIC"


class SPRINGWORKS_PT_body_start(_BodySection):
    bl_label = "Start"

    def draw(self, context: Context) -> None:
        layout, body = self.layout, _subject(context).springworks.body
        numbers(layout, body, "velocity")
        layout.prop(body, "spin_mode", text="")
        numbers(
            layout, body, "angular_momentum" if body.spin_mode == "MOMENTUM" else "angular_velocity"
        )
        optional(layout, body, "use_release", "release_frame")
        if has_settings(context.scene) and context.scene.springworks.settle:
            layout.prop(body, "use_settle")
        layout.prop(body, "influence")


class SPRINGWORKS_PT_body_inertia(_BodySection):
    bl_label = "Inertia"

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, _subject(context)
        body = obj.springworks.body
        optional(layout, body, "use_center_of_mass", "center_of_mass")
        optional(layout, body, "use_inertia", "inertia")
        if body.use_inertia and obj == context.object:
            layout.operator("springworks.shape_box")


class SPRINGWORKS_PT_body_locks(_BodySection):
    bl_label = "Axis Locks"

    def draw(self, context: Context) -> None:
        body = _subject(context).springworks.body
        for name in ("location", "rotation"):
            row = self.layout.split(factor=0.4)
            row.label(text=name.title())
            buttons = row.row(align=True)
            for i, axis in enumerate("XYZ"):
                buttons.prop(body, f"lock_{name}", index=i, text=axis, toggle=True)


class SPRINGWORKS_PT_body_forces(_BodySection):
    bl_label = "Forces"

    def draw(self, context: Context) -> None:
        layout, body = self.layout, _subject(context).springworks.body
        numbers(layout, body, "linear_damping", "angular_damping", "drag", "field_weight")
        layout.prop(body, "attracts")
        numbers(layout, body, "force", "torque")
        layout.row().prop(body, "load_axes", expand=True)
        numbers(layout, body, "thrust", "thrust_direction")
        layout.row().prop(body, "thrust_axes", expand=True)
        optional(layout, body, "use_steering", "sensing_factor", "steering_angle")


CLASSES = (
    SPRINGWORKS_PT_body,
    SPRINGWORKS_PT_body_contact,
    SPRINGWORKS_PT_body_start,
    SPRINGWORKS_PT_body_inertia,
    SPRINGWORKS_PT_body_locks,
    SPRINGWORKS_PT_body_forces,
)
