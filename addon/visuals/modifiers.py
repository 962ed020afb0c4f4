"""A link is drawn by its own small mesh, whose points are hooked to the link's ends, and by nodes.

Hooks follow bones and hidden objects, and both they and the nodes work without the extension.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh, NodesModifier, Object, Scene, bpy_struct
from mathutils import Matrix, Vector

from ..bridge.animation import animated_paths
from ..bridge.dependencies import pose_bone
from ..bridge.digests import bulk
from ..bridge.values import Array
from ..compat import node_input, set_node_inputs
from ..properties.access import is_editable, is_link
from ..properties.link import fitting_looks
from ..properties.versions import is_newer
from .datablocks import part_of
from .sizing import Fit, Mount, fit, mount_as_modeled
from .styles import SOCKETS, group_of, material_of, style_of

_MARK = "springworks_line"
_HOOKS = {"a": "Springworks End A", "b": "Springworks End B"}
_POINTS = np.array([(0, 0, 0), (0, 0, 0), (0, 0, 1), (1, 0, 0)], dtype=np.float32)
"""The ends A and B and, only for a spiral, two axes that turn with A."""
_LOOK = "Springworks Look"
LOOK_PATH = f'modifiers["{_LOOK}"]'
_STAND_IN = "springworks_stand_in"
_FIRST_LOOK = "Springworks Line"  # in files from before links had looks


def new_link_object(name: str) -> Object:
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(2)
    mesh.edges.add(1)
    mesh.edges.foreach_set("vertices", (0, 1))
    mesh[_MARK] = True
    return bpy.data.objects.new(name, mesh)


def can_have_look(obj: Object) -> bool:
    return obj.type == "MESH" and _MARK in obj.data and is_editable(obj) and not is_newer(obj)


def look_of(obj: Object) -> NodesModifier | None:
    """The modifier that draws a link, unless the user has given it other nodes."""
    look = obj.modifiers.get(_LOOK)
    return look if look and part_of(look.node_group) else None


def stand_in(skinned: Object, link: Object) -> None:
    """Show an object in place of a link's look. They name each other, which no copy does."""
    skinned[_STAND_IN], link[_STAND_IN] = link, skinned
    look = link.modifiers[_LOOK]
    look.show_viewport = look.show_render = False


def forget_stand_in(link: Object) -> None:
    if _STAND_IN in link and is_link(link):
        del link[_STAND_IN]


def _has_stand_in(link: Object) -> bool:
    skinned = link.get(_STAND_IN)
    return bool(skinned and skinned.get(_STAND_IN) == link and skinned.users_collection)


@contextmanager
def looks_alone(links: list[Object]) -> Iterator[None]:
    """Turn off the modifiers that the user has added to links, for a while."""
    ours = (_LOOK, *_HOOKS.values())
    others = [m for obj in links for m in obj.modifiers if m.name not in ours and m.show_viewport]
    try:
        for modifier in others:
            modifier.show_viewport = False
        yield
    finally:
        for modifier in others:
            modifier.show_viewport = True


def hooked_ends(obj: Object, graph: Depsgraph) -> list[Matrix]:
    """The evaluated frames at the two points where a look is attached."""
    found = []
    for hook in (obj.modifiers[name] for name in _HOOKS.values()):
        end = hook.object.evaluated_get(graph)
        bone = pose_bone(end, hook.subtarget)
        found.append(end.matrix_world @ (bone.matrix if bone else Matrix()) @ hook.matrix_inverse)
    return found


def _assign(struct: bpy_struct, **values: object) -> None:
    for field, value in values.items():
        if getattr(struct, field) != value:
            setattr(struct, field, value)


def _differs(old: object, new: object) -> bool:
    if isinstance(new, tuple):
        return old is None or any(map(_differs, cast(tuple, old), new))
    if isinstance(new, int | float):
        return not isinstance(old, int | float) or not abs(old - new) <= 1e-7 * abs(new)
    return old != new


def set_inputs(look: NodesModifier, **values: object) -> None:
    """Set the inputs that differ, since each write has Blender build the look again."""
    named = {SOCKETS[name]: value for name, value in values.items()}
    if changed := {k: v for k, v in named.items() if _differs(node_input(look, k), v)}:
        set_node_inputs(look, changed)


def reset_points(mesh: Mesh) -> None:
    """Apply Transform moves the points of the mesh, which the hooks take as offsets."""
    points = mesh.vertices
    if _MARK in mesh and len(points) <= len(_POINTS) and is_editable(mesh):
        wanted = _POINTS[: len(points)]
        if bulk(points, "co", 3).tobytes() != wanted.tobytes():
            points.foreach_set("co", wanted.ravel())
            mesh.update()


def _replace_first_look(obj: Object) -> None:
    """The link stays the line that it was saved as."""
    link, line = obj.springworks.link, obj.modifiers[_FIRST_LOOK]
    radius = node_input(line, SOCKETS["Radius"])
    with fitting_looks():
        if not link.is_property_set("display"):
            link.display = "LINE"
        if radius and link.display == "LINE" and link.auto_size:
            link.radius, link.wire, link.auto_size = 8 * radius, 2 * radius, False
    obj.modifiers.remove(line)


def _add_modifiers(obj: Object, style: str) -> None:
    modifiers, points = obj.modifiers, obj.data.vertices
    for index, name in enumerate(_HOOKS.values()):
        if name not in modifiers:
            modifiers.new(name, "HOOK").vertex_indices_set([index])
            if len(modifiers) - 1 != index:
                modifiers.move(len(modifiers) - 1, index)
    if style == "Spiral":
        if len(points) == 2 and is_editable(obj.data):
            points.add(2)
        if len(modifiers[_HOOKS["a"]].vertex_indices) == 1:
            modifiers[_HOOKS["a"]].vertex_indices_set([0, 2, 3])
    if _LOOK not in modifiers:
        look = modifiers.new(_LOOK, "NODES")
        look.node_group, look.show_expanded = group_of(style), False
        if len(modifiers) > 3:
            modifiers.move(len(modifiers) - 1, 2)


def _hook(obj: Object, matrices: list[Matrix] | None) -> None:
    link = obj.springworks.link
    for index, (side, name) in enumerate(_HOOKS.items()):
        if hook := obj.modifiers.get(name):
            # Even a disabled hook would have its owner evaluated whenever the target moves.
            target = getattr(link, f"object_{side}") if matrices else None
            bone = getattr(link, f"bone_{side}")
            _assign(hook, object=target, subtarget=bone)
            _assign(link, **{f"hooked_bone_{side}": bone})
            if matrices:
                _assign(hook, matrix_inverse=matrices[index])


def resize(obj: Object) -> None:
    """Pass the link's own numbers and its material on to the nodes."""
    link = obj.springworks.link
    if (look := look_of(obj)) and (style := style_of(link)):
        material = link.material or material_of(style)
        set_inputs(look, Radius=link.radius, Wire=link.wire, Turns=link.turns, Material=material)


def fit_look(obj: Object, mounts: list[Mount] | None) -> Fit | None:
    """Make the modifiers match the link, whose `mounts` are None if its ends are not valid."""
    if not can_have_look(obj):
        return measure_look(obj, mounts)
    link, is_own = obj.springworks.link, obj.override_library is None
    if is_own and _FIRST_LOOK in obj.modifiers:
        _replace_first_look(obj)
    style = style_of(link) if mounts and not _has_stand_in(obj) else None
    if style and is_own:
        _add_modifiers(obj, style)
    if drawing := obj.modifiers.get(_LOOK) or obj.modifiers.get(_FIRST_LOOK):
        _assign(drawing, show_viewport=bool(style), show_render=bool(style))
    if not (style and mounts):
        return _hook(obj, None)
    reset_points(obj.data)
    found, matrices = fit(link, style, *mounts), [Matrix.Translation(m.point) for m in mounts]
    if style == "Spiral":
        frame = mounts[0].world.to_3x3().inverted_safe() @ found.heading.to_matrix()
        matrices[0] = matrices[0] @ frame.to_4x4()
    _hook(obj, matrices)
    if (look := look_of(obj)) is None:
        return None
    if part_of(look.node_group) != style:
        look.node_group = group_of(style)
    if link.auto_size:
        with fitting_looks():
            for name in ("radius", "wire", "turns"):
                if _differs(getattr(link, name), value := getattr(found, name)):
                    setattr(link, name, value)
    resize(obj)
    set_inputs(look, Stems=found.stems)
    return found


def centre_origin(obj: Object, mounts: list[Mount]) -> None:
    """Keep a link's origin halfway between its ends at the start, unless the user places it."""
    middle = (mounts[0].world @ mounts[0].point + mounts[1].world @ mounts[1].point) / 2
    if not 1e-6 * middle.length < (middle - obj.location).length < math.inf:
        return
    is_placed = obj.parent or obj.constraints or any(obj.lock_location) or obj.override_library
    if can_have_look(obj) and not is_placed and "location" not in animated_paths(obj):
        obj.location = middle


def measure_look(obj: Object, mounts: list[Mount] | None) -> Fit | None:
    """What `fit_look` gives, for a link that is left as it is."""
    style = style_of(link := obj.springworks.link)
    return fit(link, style, *mounts) if mounts and style and look_of(obj) else None


def apply_start_look(
    obj: Object, points: Sequence[Array | Vector] | None, radius: float | None = None
) -> None:
    """Give a link the look of its start, ahead of the simulation's reading of it.

    `points` are its ends in their own spaces. The look is sized to the ends, whatever `radius` is.
    """
    link = obj.springworks.link
    ends = ((link.object_a, link.bone_a), (link.object_b, link.bone_b))
    mounts = None
    if points is not None and link.display != "NONE" and all(end for end, _ in ends):
        mounts = [mount_as_modeled(*end, point) for end, point in zip(ends, points, strict=True)]
    if (found := fit_look(obj, mounts)) and (look := look_of(obj)):
        rest = found.stems[2] if link.auto_rest_length else link.rest_length
        set_inputs(
            look,
            Heading=tuple(found.heading.to_euler()),
            Down=(0.0, 0.0, -1.0),
            Measure=rest if link.kind == "CORD" else 0.0,
        )


def switch_look(obj: Object) -> None:
    """After a change of kind or of display, with the points that the hooks have."""
    if is_link(obj) and _LOOK in obj.modifiers:
        hooks = [obj.modifiers.get(name) for name in _HOOKS.values()]
        apply_start_look(
            obj, [hook.matrix_inverse.to_translation() if hook else Vector() for hook in hooks]
        )


def adopt_renamed_bones(scene: Scene) -> None:
    """Blender renames a bone in hooks, but not in an extension's settings."""
    for obj in filter(is_link, scene.objects if bpy.data.armatures else ()):
        link = obj.springworks.link
        for side, name in _HOOKS.items() if link.bone_a or link.bone_b else ():
            bone = getattr(link, f"bone_{side}")
            was_hooked = bone == getattr(link, f"hooked_bone_{side}") and name in obj.modifiers
            if bone and was_hooked and not is_newer(obj):
                _assign(link, **{f"bone_{side}": obj.modifiers[name].subtarget or bone})
