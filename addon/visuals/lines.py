"""A link is drawn by its own mesh of one edge, whose two points are hooked to the link's ends.

Hooks follow bones and hidden objects, and both they and the nodes work without the extension.
"""

from typing import Any

import bpy
from mathutils import Matrix

from ..compat import set_node_input
from ..properties.access import is_editable, is_link
from ..properties.versions import is_newer

_MARK = "springworks_line"
_HOOKS = {"a": "Springworks End A", "b": "Springworks End B"}
_TUBE = "Springworks Line"


def _marked(datablocks: Any) -> Any:
    return next((block for block in datablocks if _MARK in block and is_editable(block)), None)


def new_link_object(name: str) -> Any:
    mesh: Any = bpy.data.meshes.new(name)
    mesh.from_pydata([(0, 0, 0), (0, 0, 0)], [(0, 1)], [])
    mesh[_MARK] = True
    return bpy.data.objects.new(name, mesh)


def _tube_nodes() -> Any:
    if known := _marked(bpy.data.node_groups):
        return known
    tree: Any = bpy.data.node_groups.new(_TUBE, "GeometryNodeTree")
    tree[_MARK], tree.is_modifier = True, True
    tree.interface.new_socket("Geometry", in_out="INPUT", socket_type="NodeSocketGeometry")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    radius = tree.interface.new_socket("Radius", in_out="INPUT", socket_type="NodeSocketFloat")
    radius.subtype, radius.default_value, radius.min_value = "DISTANCE", 0.02, 0.0
    kinds = ("MeshToCurve", "CurvePrimitiveCircle", "CurveToMesh")
    names = ("NodeGroupInput", *(f"GeometryNode{kind}" for kind in kinds), "NodeGroupOutput")
    given, edge, circle, tube, result = nodes = [tree.nodes.new(name) for name in names]
    for column, node in enumerate(nodes):
        node.location.x = 200 * column
    circle.inputs["Resolution"].default_value = 8
    for source, target in (
        (given.outputs[0], edge.inputs[0]),
        (given.outputs[1], circle.inputs["Radius"]),
        (edge.outputs[0], tube.inputs[0]),
        (circle.outputs[0], tube.inputs[1]),
        (tube.outputs[0], result.inputs[0]),
    ):
        tree.links.new(source, target)
    return tree


def _assign(struct: Any, **values: Any) -> None:
    for field, value in values.items():
        if getattr(struct, field) != value:
            setattr(struct, field, value)


def dress(obj: Any, points: Any, radius: float | None = None) -> None:
    """Make the modifiers match the link. `points` are its ends in their own spaces, if valid."""
    if obj.type != "MESH" or _MARK not in obj.data or not is_editable(obj):
        return
    link, modifiers = obj.springworks.link, obj.modifiers
    shown = points is not None and link.display != "NONE"
    if shown and obj.override_library is None:
        for index, name in enumerate(_HOOKS.values()):
            if name not in modifiers:
                modifiers.new(name, "HOOK").vertex_indices_set([index])
                modifiers.move(len(modifiers) - 1, index)
        if _TUBE not in modifiers:
            modifiers.new(_TUBE, "NODES").node_group = _tube_nodes()
    for index, (side, name) in enumerate(_HOOKS.items()):
        if hook := modifiers.get(name):
            # Even a disabled hook would have its owner evaluated whenever the target moves.
            target = getattr(link, f"object_{side}") if shown else None
            bone = getattr(link, f"bone_{side}")
            _assign(hook, object=target, subtarget=bone)
            _assign(link, **{f"hooked_bone_{side}": bone})
            if shown and points is not None:
                _assign(hook, matrix_inverse=Matrix.Translation(points[index]))
    if (tube := modifiers.get(_TUBE)) and tube.node_group:
        _assign(tube, show_viewport=shown, show_render=shown)
        if radius is not None:
            set_node_input(tube, tube.node_group.interface.items_tree["Radius"].identifier, radius)


def follow(members: list[Any], points: dict[Any, Any]) -> None:
    for obj in filter(is_link, members):
        dress(obj, points.get(obj))


def adopt_renamed_bones(scene: Any) -> None:
    """Blender renames a bone in hooks, but not in an extension's settings."""
    for obj in filter(is_link, scene.objects):
        link = obj.springworks.link
        for side, name in _HOOKS.items():
            bone = getattr(link, f"bone_{side}")
            was_hooked = bone == getattr(link, f"hooked_bone_{side}") and name in obj.modifiers
            if bone and was_hooked and not is_newer(obj):
                _assign(link, **{f"bone_{side}": obj.modifiers[name].subtarget or bone})
