"""A rope is drawn by its own small mesh, whose points are hooked to its wheels, and by nodes."""

import math

import bpy
import numpy as np
from bpy.types import Modifier, NodesModifier, Object
from mathutils import Matrix

from ..bridge.dependencies import pose_bone
from ..bridge.digests import bulk
from ..bridge.values import Array
from ..compat import node_input, node_input_path, set_node_inputs
from ..properties.access import is_editable
from ..runtime import recordings
from ..visuals.datablocks import part_of
from ..visuals.materials import shared_material
from .rope_nodes import LAY, PART, RADIUS, SOCKETS, WRAP, rope_group
from .ropes import Reeving
from .spots import Spot, unit

_MARK = "springworks_rope"
_LOOK, _HOOK = "Springworks Rope", "Springworks Point "
_PER_LAY = 10  # points
_FEWEST, _MOST = 256, 4000  # points along a rope


def new_rope_object(name: str) -> Object:
    mesh = bpy.data.meshes.new(name)
    mesh[_MARK] = True
    obj = bpy.data.objects.new(name, mesh)
    obj.springworks.rope.is_rope = True
    return obj


def look_of(obj: Object) -> NodesModifier | None:
    """Unless the user has given it other nodes."""
    look = obj.modifiers.get(_LOOK)
    return look if isinstance(look, NodesModifier) and part_of(look.node_group) == PART else None


def _set_inputs(look: NodesModifier, **values: object) -> None:
    """Only those that differ, since each write has Blender build the rope again."""

    def differs(old: object, new: object) -> bool:
        if isinstance(new, float | tuple):
            return old is None or not np.array_equal(
                np.array(old, np.float32), np.array(new, np.float32)
            )
        return old != new

    named = {SOCKETS[name]: value for name, value in values.items()}
    if changed := {k: v for k, v in named.items() if differs(node_input(look, k), v)}:
        set_node_inputs(look, changed)


def _write_mesh(obj: Object, reeving: Reeving) -> None:
    spots = reeving.spots
    tips = [spot.point + unit(spot.axis) for spot in spots]
    points = np.array([*(spot.point for spot in spots), *tips], np.float32)
    columns = {RADIUS: [spot.radius for spot in spots], WRAP: reeving.start.wraps}
    columns = {name: np.tile(column, 2).astype(np.float32) for name, column in columns.items()}
    mesh = obj.data
    if np.array_equal(bulk(mesh.vertices, "co", 3), points) and all(
        name in mesh.attributes
        and np.array_equal(bulk(mesh.attributes[name].data, "value", 1).ravel(), column)
        for name, column in columns.items()
    ):
        return
    if mesh.users > 1 or not is_editable(mesh):
        obj.data = mesh = mesh.copy()
    mesh.clear_geometry()
    mesh.vertices.add(len(points))
    mesh.vertices.foreach_set("co", points.ravel())
    for name, column in columns.items():
        attribute = mesh.attributes.get(name) or mesh.attributes.new(name, "FLOAT", "POINT")
        attribute.data.foreach_set("value", column)
    mesh.update()


def _hooks(obj: Object) -> list[Modifier]:
    return [modifier for modifier in obj.modifiers if modifier.name.startswith(_HOOK)]


def _hook(obj: Object, spots: list[Spot]) -> None:
    """One hook for each object or bone, first in the stack."""
    wanted: dict[tuple[Object, str], list[int]] = {}
    for number, spot in enumerate(spots):
        wanted.setdefault(spot.end[:2], []).extend((number, number + len(spots)))
    hooks = _hooks(obj)
    known = [((h.object, h.subtarget), list(h.vertex_indices)) for h in hooks]
    if known == list(wanted.items()) and all(h.matrix_inverse.is_identity for h in hooks):
        return
    for hook in hooks:
        obj.modifiers.remove(hook)
    for place, ((target, bone), vertices) in enumerate(wanted.items()):
        hook = obj.modifiers.new(f"{_HOOK}{place + 1}", "HOOK")
        hook.object, hook.subtarget, hook.show_expanded = target, bone, False
        hook.matrix_inverse = Matrix()
        hook.vertex_indices_set(vertices)
        obj.modifiers.move(len(obj.modifiers) - 1, place)


def adopt_renamed_bones(obj: Object) -> None:
    """Blender renames a bone in hooks, but not in an extension's settings."""
    points = obj.springworks.rope.points
    for hook in _hooks(obj) if is_editable(obj) else ():
        for point in (points[n] for n in hook.vertex_indices if n < len(points)):
            is_lost = point.object and point.bone and not pose_bone(point.object, point.bone)
            if is_lost and (point.object, point.bone) == (hook.object, point.hooked_bone):
                point.bone = hook.subtarget


def mesh_digest(obj: Object) -> bytes:
    """Apply Transform and Edit Mode move the points that the hooks carry."""
    return bulk(obj.data.vertices, "co", 3).tobytes() if obj.type == "MESH" else b""


def _tell_settings(obj: Object, reeving: Reeving) -> None:
    """So that the panel shows the length in use, and a first key starts from it."""
    rope, length = obj.springworks.rope, reeving.start.length
    if rope.auto_rest_length and reeving.is_winched:
        rope.auto_rest_length = False
    elif rope.auto_rest_length and not math.isclose(rope.rest_length, length, rel_tol=1e-7):
        rope.rest_length, rope.auto_rest_length = length, True
    for point in rope.points:
        if point.hooked_bone != point.bone:
            point.hooked_bone = point.bone


def _show(look: NodesModifier, is_shown: bool) -> None:
    if look.show_viewport != is_shown or look.show_render != is_shown:
        look.show_viewport = look.show_render = is_shown


def dress(obj: Object, reeving: Reeving | None, down: Array) -> None:
    """Make the mesh and the modifiers match the rope. One that is refused is not drawn."""
    if obj.type != "MESH" or _MARK not in obj.data or not is_editable(obj):
        return
    if reeving and obj.override_library is None:
        _tell_settings(obj, reeving)
        _write_mesh(obj, reeving)
        _hook(obj, reeving.spots)
        if _LOOK not in obj.modifiers:
            look = obj.modifiers.new(_LOOK, "NODES")
            look.node_group, look.show_expanded = rope_group(), False
    if (look := look_of(obj)) is None:
        return
    rope = obj.springworks.rope
    _show(look, reeving is not None and rope.thickness > 0)
    if reeving and rope.thickness > 0:
        count = np.clip(_PER_LAY * reeving.start.length / (LAY * rope.thickness), _FEWEST, _MOST)
        material = rope.material or shared_material("Rope")
        sizes = {"Thickness": rope.thickness, "Count": int(count)}
        _set_inputs(look, Down=tuple(down.tolist()), Material=material, **sizes)


def show_length(obj: Object, length: float) -> None:
    if is_editable(obj) and (look := look_of(obj)):
        _set_inputs(look, Length=float(length))


def record_length(obj: Object, frames: Array, lengths: Array) -> None:
    """So that a winched rope sags as it should without the extension."""
    forget_length(obj)
    if is_editable(obj) and (look := look_of(obj)):
        recordings.play(obj, node_input_path(look, SOCKETS["Length"]), 0, frames, lengths, True)


def forget_length(obj: Object) -> None:
    if is_editable(obj):
        recordings.stop(obj, f'modifiers["{_LOOK}"]')
