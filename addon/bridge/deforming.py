"""Finds collision shapes that are taken as rigid, though their objects are not."""

from bpy.types import NodeTree, Object

from .dependencies import Node, Part, is_animated, is_constrained, is_rigid_body, upstream

_MOVING_MODIFIERS = {
    "ARMATURE",
    "BUILD",
    "CLOTH",
    "DYNAMIC_PAINT",
    "EXPLODE",
    "FLUID",
    "MESH_CACHE",
    "MESH_SEQUENCE_CACHE",
    "OCEAN",
    "PARTICLE_INSTANCE",
    "SOFT_BODY",
    "WAVE",
}
_CLOCKS = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"}


def _follows_time(tree: NodeTree | None) -> bool:
    if tree is None:
        return False
    data = tree.animation_data
    return bool(data and (data.action or data.drivers)) or any(
        node.bl_idname in _CLOCKS or _follows_time(getattr(node, "node_tree", None))
        for node in tree.nodes
    )


def _has_moving_modifier(obj: Object) -> bool:
    return any(
        (modifier.show_viewport or modifier.show_render)
        and (
            modifier.type in _MOVING_MODIFIERS
            or _follows_time(getattr(modifier, "node_group", None))
        )
        for modifier in obj.modifiers
    )


def _changes(node: Node) -> bool:
    if node.part is Part.GEOMETRY and _has_moving_modifier(node.owner):
        return True
    if node.part is Part.TRANSFORM and is_rigid_body(node.owner):
        return True
    return is_animated(node) or is_constrained(node)


def _moving(root: Node) -> set[Node]:
    return set(filter(_changes, upstream([root])))


def deforms(obj: Object) -> bool:
    """Whether its mesh may change with the frame. A modifier's object that rides on it does not."""
    if obj.data is None:
        return False
    if obj.parent_type in ("ARMATURE", "LATTICE") and obj.parent:
        return True
    if not (len(obj.modifiers) or obj.data.animation_data or getattr(obj.data, "shape_keys", None)):
        return False
    own, nodes = _moving(Node(obj, Part.TRANSFORM)), upstream([Node(obj, Part.GEOMETRY)])
    if not own.issuperset(filter(_changes, nodes)):
        return True
    above = set(upstream([Node(obj, Part.TRANSFORM)]))
    return any(_moving(n) != own for n in nodes if n.part is Part.TRANSFORM and n not in above)


def rigid_note(obj: Object, holder: Object | None) -> str | None:
    """What to tell the user, if a shape changes. `holder` is what it is a part of."""
    if deforms(obj):
        return (
            f'"{obj.name}" is skinned or deforms, but it collides as the rigid shape that it has '
            "at the start. Parent simple colliders to its bones or to the parts that move."
        )
    top = holder and Node(holder, Part.TRANSFORM)
    if holder and any(map(_changes, upstream([Node(obj, Part.TRANSFORM)], stop_at=top))):
        return (
            f'"{obj.name}" moves against "{holder.name}", but as a part of its shape it stays '
            "where it is at the start. Make it a dynamic body on a joint."
        )
    return None
