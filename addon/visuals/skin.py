"""A modifier that puts each vertex of a mesh at its body. It works without the extension."""

import bpy
from bpy.types import Collection, NodesModifier, NodeTree, Object

from ..compat import node_input, set_node_inputs
from ..properties.access import is_editable

_NAME = "Springworks Skin"
_MARK = "springworks_skin"


def _skin_nodes() -> NodeTree:
    """A collection's objects arrive in the order of their names."""
    for known in bpy.data.node_groups:
        if _MARK in known and is_editable(known):
            return known
    tree = bpy.data.node_groups.new(_NAME, "GeometryNodeTree")
    tree[_MARK], tree.is_modifier = True, True
    tree.interface.new_socket("Geometry", in_out="INPUT", socket_type="NodeSocketGeometry")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    tree.interface.new_socket("Bodies", in_out="INPUT", socket_type="NodeSocketCollection")
    kinds = ("CollectionInfo", "InputPosition", "InputIndex", "SampleIndex", "SetPosition")
    names = ("NodeGroupInput", *(f"GeometryNode{kind}" for kind in kinds), "NodeGroupOutput")
    given, bodies, place, index, sample, move, result = nodes = list(map(tree.nodes.new, names))
    for column, node in enumerate(nodes):
        node.location.x = 200 * column
    bodies.transform_space, bodies.inputs["Separate Children"].default_value = "RELATIVE", True
    sample.data_type, sample.domain, sample.clamp = "FLOAT_VECTOR", "INSTANCE", True
    for source, target in (
        (given.outputs["Bodies"], bodies.inputs["Collection"]),
        (bodies.outputs[0], sample.inputs["Geometry"]),
        (place.outputs[0], sample.inputs["Value"]),
        (index.outputs[0], sample.inputs["Index"]),
        (given.outputs["Geometry"], move.inputs["Geometry"]),
        (sample.outputs["Value"], move.inputs["Position"]),
        (move.outputs[0], result.inputs[0]),
    ):
        tree.links.new(source, target)
    return tree


def follow_bodies(obj: Object, bodies: Collection) -> None:
    """First in the stack, so that the object's other modifiers act on the bent mesh."""
    tree, modifiers = _skin_nodes(), obj.modifiers
    skin = next((m for m in modifiers if getattr(m, "node_group", None) == tree), None)
    if skin is None:
        skin = modifiers.new(_NAME, "NODES")
        skin.node_group = tree
        modifiers.move(modifiers.find(skin.name), 0)
    set_node_inputs(skin, {tree.interface.items_tree["Bodies"].identifier: bodies})


def skin_of(obj: Object) -> NodesModifier | None:
    nodes = (modifier for modifier in obj.modifiers if isinstance(modifier, NodesModifier))
    return next((one for one in nodes if one.node_group and _MARK in one.node_group), None)


def followed_bodies(skin: NodesModifier) -> list[Object]:
    """In the order of the vertices."""
    assert skin.node_group is not None
    bodies = node_input(skin, skin.node_group.interface.items_tree["Bodies"].identifier)
    return sorted(bodies.objects, key=lambda obj: obj.name) if bodies else []
