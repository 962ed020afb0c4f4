"""Moving a link's attachment points: by a handle in the viewport, or to the 3D cursor."""

import bpy
from bpy.props import EnumProperty, FloatVectorProperty
from bpy.types import Context, Event, Object, Scene
from bpy_extras.view3d_utils import location_3d_to_region_2d, region_2d_to_location_3d
from mathutils import Matrix, Vector

from ..bridge.dependencies import pose_bone
from ..operators.base import FORGOTTEN, Command, Outcome
from ..problems import Refusal
from ..properties.access import is_editable, is_link
from ..runtime.session import session_of
from .rig import rig_of, session_to_draw

_ENDS = (("A", "A", "The link's end A", 0), ("B", "B", "The link's end B", 1))
_STILL = 3  # pixels: a click that moves less is no drag


def end_matrix(scene: Scene, obj: Object, end: str) -> Matrix:
    """From the space of a link's end to the world, as it is shown."""
    link, side = obj.springworks.link, end.lower()
    target = getattr(link, f"object_{side}")
    if target is None:
        raise Refusal(f'Link "{obj.name}" has no end {end}. Pick an object for it.')
    session = session_of(scene)
    if not target.visible_get() and session.plan and obj in session.plan.links:
        rig = rig_of(session)
        place = rig.link_places[rig.links[obj.session_uid], "AB".index(end)]
        return Matrix(rig.worlds(session, scene, visible=())[place].tolist())
    bone = pose_bone(target, getattr(link, f"bone_{side}"))
    return target.matrix_world @ bone.matrix if bone else target.matrix_world.copy()


def _into_end(context: Context, end: str) -> Matrix:
    obj = context.object
    matrix = end_matrix(context.scene, obj, end)
    if not abs(matrix.determinant()) > 0:
        raise Refusal(f'End {end} of "{obj.name}" has a scale of zero. Give it a size.')
    return matrix.inverted()


def _place_point(context: Context, end: str, location: Vector) -> None:
    context.view_layer.update()
    session_of(context.scene).show(context.scene)
    context.view_layer.update()
    point = _into_end(context, end) @ Vector(location)
    setattr(context.object.springworks.link, f"point_{end.lower()}", point)


def shown_points(context: Context) -> list[Vector]:
    """The active link's two ends in the world, or none if it is not simulated."""
    obj, session = context.object, session_to_draw(context.scene)
    if session is None or session.plan is None or obj not in session.plan.links:
        return []
    points = zip("AB", session.plan.points[obj], strict=True)
    return [end_matrix(context.scene, obj, end) @ Vector(point) for end, point in points]


class _PointCommand(Command):
    end: EnumProperty(name="End", items=_ENDS, default="B")

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a link that is not linked from a library")
        return is_link(context.object) and is_editable(context.object)


class SPRINGWORKS_OT_snap_point(_PointCommand):
    """Attach this end of the active link at the 3D cursor"""

    bl_idname = "springworks.snap_point"
    bl_label = "Snap End to Cursor"

    def run(self, context: Context) -> None:
        _place_point(context, self.end, context.scene.cursor.location)


class SPRINGWORKS_OT_drag_point(_PointCommand):
    """Drag the point where this end of the link is attached"""

    bl_idname = "springworks.drag_point"
    bl_label = "Move End"
    bl_options = {"REGISTER", "UNDO", "INTERNAL", "BLOCKING"}

    point: FloatVectorProperty(
        name="Point",
        description="In the space of the object or bone",
        subtype="TRANSLATION",
        options=FORGOTTEN,
    )

    def run(self, context: Context) -> None:
        setattr(context.object.springworks.link, f"point_{self.end.lower()}", self.point)

    def invoke(self, context: Context, event: Event) -> Outcome:
        points = shown_points(context)
        if not points or context.region_data is None:
            return {"CANCELLED"}
        try:  # kept for the whole drag, because past the start each move changes the body's pose
            self._into_end = _into_end(context, self.end)
        except Refusal as refusal:
            return self.refuse(refusal)
        link, side = context.object.springworks.link, self.end.lower()
        self._before = {
            f"point_{side}": getattr(link, f"point_{side}").copy(),
            f"use_point_{side}": getattr(link, f"use_point_{side}"),
        }
        self._start, self._moved = points["AB".index(self.end)], False
        self._pressed = Vector((event.mouse_region_x, event.mouse_region_y))
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _follow(self, context: Context, event: Event) -> None:
        view = context.region, context.region_data
        travel = Vector((event.mouse_region_x, event.mouse_region_y)) - self._pressed
        start = location_3d_to_region_2d(*view, self._start)
        if start is not None and (self._moved or travel.length >= _STILL):
            self._moved = True
            self.point = self._into_end @ region_2d_to_location_3d(
                *view, start + travel, self._start
            )
            self.run(context)

    def modal(self, context: Context, event: Event) -> Outcome:
        if event.type == "MOUSEMOVE":
            self._follow(context, event)
        elif event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS":
            for name, value in self._before.items() if self._moved else ():
                setattr(context.object.springworks.link, name, value)
            return {"CANCELLED"}
        elif event.type in ("LEFTMOUSE", "RIGHTMOUSE") and event.value == "RELEASE":
            return {"FINISHED" if self._moved else "CANCELLED"}
        return {"RUNNING_MODAL"}


class SPRINGWORKS_GGT_points(bpy.types.GizmoGroup):
    bl_label = "Link Ends"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT", "SHOW_MODAL_ALL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        if not (is_link(obj) and is_editable(obj) and session_to_draw(context.scene)):
            return False
        view = context.scene.springworks.view
        shown = view.show_overlay and view.show_points and context.space_data.overlay.show_overlays
        return shown and obj.select_get()

    def setup(self, context: Context) -> None:
        for end in "AB":
            handle = self.gizmos.new("GIZMO_GT_move_3d")
            handle.draw_options = {"ALIGN_VIEW", "FILL_SELECT"}
            handle.scale_basis, handle.line_width = 0.16, 2.5
            handle.color, handle.alpha = (1.0, 0.63, 0.16), 0.9
            handle.color_highlight, handle.alpha_highlight = (1.0, 1.0, 1.0), 1.0
            handle.target_set_operator(SPRINGWORKS_OT_drag_point.bl_idname).end = end

    def draw_prepare(self, context: Context) -> None:
        try:
            points = shown_points(context)
        except (ReferenceError, Refusal):  # an edit that the session has yet to read
            points = []
        for number, handle in enumerate(self.gizmos):
            handle.hide = not points
            if points:
                handle.matrix_basis = Matrix.Translation(points[number])


CLASSES = (SPRINGWORKS_OT_snap_point, SPRINGWORKS_OT_drag_point, SPRINGWORKS_GGT_points)
