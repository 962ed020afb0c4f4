"""What a pose or a value depends on, found by walking parents, constraints and drivers."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cache, cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import bpy
from bpy.types import Constraint, FCurve, Modifier, NodeTree, Object, PoseBone

from ..compat import curves_of, node_input
from ..properties.access import is_baked, role_of
from .adapter import Body, BoneBody, bone_at
from .animation import TRANSFORM_PATHS, animated_paths, drivers_of, strips_of

_INERT_CONSTRAINT = "Springworks"
_PLACES = ("matrix", "delta_", "].head", "].tail")  # in paths whose values follow from a place


class Part(Enum):
    TRANSFORM = "where an object is"
    BASIS = "an object's own channels and its parent, without its constraints"
    BONE = "where a bone is"
    GEOMETRY = "an object's evaluated shape"
    PROPERTY = "the value at a path"

    __hash__ = object.__hash__  # far quicker than that of an enum, and nodes are hashed often


_PREFIXES = {
    Part.TRANSFORM: (*TRANSFORM_PATHS, "constraints[", "rigid_body."),
    Part.BASIS: TRANSFORM_PATHS,
    Part.GEOMETRY: ("modifiers[",),
}


class Node(NamedTuple):
    owner: Any
    part: Part
    name: str = ""  # of the bone, or the path

    def prefixes(self) -> tuple[str, ...]:
        """How the paths of the F-curves that act on this node begin."""
        if self.part is Part.BONE:
            return (f'pose.bones["{bpy.utils.escape_identifier(self.name)}"].',)
        return _PREFIXES.get(self.part) or (self.name,)


def pose_bone(obj: Object, name: str) -> PoseBone | None:
    return obj.pose.bones.get(name) if name and obj.pose else None


def place_node(obj: Object, bone: str = "") -> Node:
    return Node(obj, Part.BONE, bone) if pose_bone(obj, bone) else Node(obj, Part.TRANSFORM)


def own_node(body: Body) -> Node:
    """Where a body's own channels and animation put it."""
    if isinstance(body, BoneBody):
        return Node(body.armature, Part.BONE, body.bone)
    return Node(body, Part.BASIS)


def shown_node(body: Body) -> Node:
    """Where the simulation puts it."""
    return own_node(body) if isinstance(body, BoneBody) else Node(body, Part.TRANSFORM)


def _parent_node(node: Node) -> Node | None:
    obj = node.owner
    if node.part is Part.BONE:
        parent = obj.pose.bones[node.name].parent
        return place_node(obj, parent.name if parent else "")
    return obj.parent and place_node(obj.parent, obj.parent_bone * (obj.parent_type == "BONE"))


def _body_of(node: Node) -> Body | None:
    """The dynamic body whose simulated pose a node is."""
    if node.part is Part.BONE and role_of(pose_bone(node.owner, node.name)) == "DYNAMIC":
        return bone_at(node.owner, node.name)
    return node.owner if node.part is Part.TRANSFORM and role_of(node.owner) == "DYNAMIC" else None


def body_above(node: Node) -> Body | None:
    """The nearest dynamic body among a place and its parents."""
    place = None if node.part is Part.PROPERTY else node
    while place is not None and _body_of(place) is None:
        place = _parent_node(place)
    return place and _body_of(place)


def active_constraints(holder: Object | PoseBone) -> list[Constraint]:
    """The user's, with those that are muted only by a bake or by their animation."""
    found = [c for c in holder.constraints if not c.name.startswith(_INERT_CONSTRAINT)]
    paused = holder.springworks.bake.muted_constraints if found and is_baked(holder) else ""
    return [c for c in found if not c.mute or c.name in paused.split("\n") or _is_switched(c)]


def _is_switched(constraint: Constraint) -> bool:
    data = constraint.id_data.animation_data
    tables = [data.drivers, *filter(None, map(curves_of, (data, *strips_of(data))))] if data else []
    paths = [constraint.path_from_id(name) for name in ("mute", "enabled")] if tables else []
    return any(table.find(path) for table in tables for path in paths)


def posing_constraints(obj: Object) -> list[Constraint]:
    """Those by which Springworks poses the bones of an armature."""
    bones = obj.pose.bones if obj.pose else ()
    return [c for bone in bones for c in bone.constraints if c.name.startswith(_INERT_CONSTRAINT)]


def mark_as_moving(obj: Object, moving: bool) -> None:
    """Alembic and USD export an object as still unless it has keys or a constraint, even muted."""
    marks = [c for c in obj.constraints if c.name.startswith(_INERT_CONSTRAINT)]
    if moving and not marks:
        mark = obj.constraints.new("LIMIT_LOCATION")
        mark.name, mark.mute, mark.show_expanded = _INERT_CONSTRAINT, True, False
    elif not moving:
        for mark in marks:
            if obj.override_library is None or mark.is_override_data:
                obj.constraints.remove(mark)


def is_rigid_body(obj: Object) -> bool:
    """Whether Blender's own rigid body simulation moves the object, at least some of the time."""
    body = obj.rigid_body
    if body is None or body.type != "ACTIVE":
        return False
    return not body.kinematic or "rigid_body.kinematic" in animated_paths(obj)


def _aimed_at(obj: Object, subtarget: str, needs_shape: bool = False) -> Iterator[Node]:
    yield place_node(obj, subtarget)
    if needs_shape or obj.type == "CURVE" or (subtarget and obj.type != "ARMATURE"):
        yield Node(obj, Part.GEOMETRY)


def _constraint_inputs(constraint: Constraint) -> Iterator[Node]:
    for holder in (constraint, *getattr(constraint, "targets", ())):
        for field, bone in (
            ("target", "subtarget"),
            ("pole_target", "pole_subtarget"),
            ("space_object", "space_subtarget"),
        ):
            if target := getattr(holder, field, None):
                on_surface = constraint.type in ("SHRINKWRAP", "GEOMETRY_ATTRIBUTE")
                yield from _aimed_at(target, getattr(holder, bone, ""), on_surface)


class _Index:
    """What a walk would otherwise search a whole datablock for, at each of its nodes."""

    def __init__(self, owner: Any) -> None:
        self._owner = owner
        self._drivers = sorted(drivers_of(owner), key=attrgetter("data_path"))
        self._paths = [driver.data_path for driver in self._drivers]

    def drivers(self, node: Node) -> Iterator[FCurve]:
        for prefix in node.prefixes() if self._paths else ():
            first, stop = (bisect_left(self._paths, prefix + end) for end in ("", "\U0010ffff"))
            yield from self._drivers[first:stop]

    @cached_property
    def solvers(self) -> dict[str, list[str]]:
        """For each bone, those below it whose IK chains it is in."""
        found: dict[str, list[str]] = {}
        for tip in self._owner.pose.bones:
            for constraint in active_constraints(tip):
                if (reach := getattr(constraint, "chain_count", None)) is not None:
                    for bone in tip.parent_recursive[: reach or None]:
                        found.setdefault(bone.name, []).append(tip.name)
        return found


def _bone_inputs(node: Node, index: _Index) -> Iterator[Node]:
    bone = node.owner.pose.bones[node.name]
    yield place_node(node.owner, bone.parent.name if bone.parent else "")
    for constraint in active_constraints(bone):
        yield from _constraint_inputs(constraint)
    yield from (Node(node.owner, Part.BONE, tip) for tip in index.solvers.get(node.name, ()))


def modifier_values(modifier: Modifier) -> list[object]:
    """What a Geometry Nodes modifier passes to its tree."""
    tree = getattr(modifier, "node_group", None)
    sockets = (
        [item for item in tree.interface.items_tree if item.item_type == "SOCKET"] if tree else []
    )
    return [node_input(modifier, item.identifier) for item in sockets if item.in_out == "INPUT"]


def _tree_values(tree: NodeTree | None) -> Iterator[object]:
    """The objects and collections that are picked inside a node tree."""
    for node in tree.nodes if tree else ():
        yield from _tree_values(getattr(node, "node_tree", None))
        for socket in (*node.inputs, *node.outputs):
            if socket.type in ("OBJECT", "COLLECTION"):
                yield getattr(socket, "default_value", None)


def _geometry_inputs(obj: Object) -> Iterator[Node]:
    for data in (obj.data, getattr(obj.data, "shape_keys", None)):
        yield from (Node(data, Part.PROPERTY, path) for path in animated_paths(data))
    for modifier in obj.modifiers:
        fields = [p.identifier for p in modifier.bl_rna.properties if p.type == "POINTER"]
        targets = [getattr(modifier, f) for f in fields] + modifier_values(modifier)
        targets += _tree_values(getattr(modifier, "node_group", None))
        groups = [target for target in targets if isinstance(target, bpy.types.Collection)]
        if modifier.type == "NODES":  # those of a simulation only pick its fields and colliders
            targets += [member for group in groups for member in group.all_objects]
        for target in targets:
            if isinstance(target, bpy.types.Object):
                yield Node(obj, Part.TRANSFORM)
                bones = [bone.name for bone in target.pose.bones] if target.pose else [""]
                for bone in bones:
                    yield from _aimed_at(target, bone, target.type in ("MESH", "LATTICE"))


def _driver_inputs(driver: FCurve) -> Iterator[Node]:
    for variable in driver.driver.variables:
        for target in variable.targets:
            path = target.data_path
            if variable.type == "CONTEXT_PROP":
                yield Node(bpy.context.scene, Part.PROPERTY, path)
            elif target.id is None:
                continue
            elif isinstance(target.id, Object) and variable.type != "SINGLE_PROP":
                yield place_node(target.id, target.bone_target)
            elif isinstance(target.id, Object) and any(word in path for word in _PLACES):
                yield place_node(target.id, path.split('"')[1] if '"' in path else "")
            else:
                indexed = path.endswith("]") and not path.endswith('"]')
                whole = path.rpartition("[")[0] if indexed else path
                whole = whole[:-2] if whole[-2:] in (".x", ".y", ".z", ".w") else whole
                yield Node(target.id, Part.PROPERTY, whole)


def acting_on(nodes: list[Node], curves: Iterable[FCurve]) -> list[FCurve]:
    """Of the curves or drivers of the nodes' one owner."""
    bones = {node.prefixes()[0] for node in nodes if node.part is Part.BONE}
    others = tuple(p for node in nodes if node.part is not Part.BONE for p in node.prefixes())
    return [
        curve
        for curve in curves
        if "".join((path := curve.data_path).partition('"].')[:2]) in bones
        or path.startswith(others)
    ]


def drivers_among(nodes: Iterable[Node]) -> list[FCurve]:
    index = cache(_Index)
    return [driver for node in nodes for driver in index(node.owner).drivers(node)]


def _inputs(node: Node, index: _Index) -> Iterator[Node]:
    owner = node.owner
    for driver in index.drivers(node):
        yield from _driver_inputs(driver)
    if node.part is Part.BONE:
        yield from _bone_inputs(node, index)
    elif node.part is Part.GEOMETRY:
        yield from _geometry_inputs(owner)
    elif node.part is not Part.PROPERTY and owner.parent:
        bone = owner.parent_bone if owner.parent_type == "BONE" else ""
        yield from _aimed_at(owner.parent, bone, owner.parent_type.startswith("VERTEX"))
    if node.part is Part.TRANSFORM:
        for constraint in active_constraints(owner):
            yield from _constraint_inputs(constraint)


def upstream(roots: Iterable[Node], stop_at: Node | None = None) -> list[Node]:
    """The roots and all that they depend on, short of `stop_at`."""
    found: dict[Node, None] = {}
    waiting, indexes = list(roots), {}
    while waiting:
        node = waiting.pop()
        if node not in found and node != stop_at:
            found[node] = None
            if node.owner not in indexes:
                indexes[node.owner] = _Index(node.owner)
            waiting.extend(_inputs(node, indexes[node.owner]))
    return list(found)


def solved_bones(obj: Object, short_of_keyed: bool = False) -> set[str]:
    """Those that an IK solver moves, which it does after all other constraints.

    With `short_of_keyed`, only solvers count that never let go.
    """
    found, keyed = set(), animated_paths(obj) if short_of_keyed else ()
    for tip in obj.pose.bones:
        for solver in (c for c in active_constraints(tip) if hasattr(c, "chain_count")):
            if short_of_keyed and (
                solver.path_from_id("influence") in keyed or not solver.influence
            ):
                continue
            chain = [tip, *tip.parent_recursive][not getattr(solver, "use_tail", True) :]
            found.update(bone.name for bone in chain[: solver.chain_count or None])
    return found


def is_animated(node: Node) -> bool:
    return any(path.startswith(node.prefixes()) for path in animated_paths(node.owner))


def is_constrained(node: Node) -> bool:
    if node.part is Part.BONE:
        return bool(active_constraints(node.owner.pose.bones[node.name]))
    return node.part is Part.TRANSFORM and bool(active_constraints(node.owner))


def is_plain(node: Node) -> bool:
    """Whether the node stands still, and follows from its channels and its parent alone."""
    obj = node.owner
    if node.part not in (Part.TRANSFORM, Part.BASIS) or is_animated(node) or is_constrained(node):
        return False
    if obj.parent and (obj.parent_type != "OBJECT" or obj.parent.type == "CURVE"):
        return False
    return node.part is Part.BASIS or not is_rigid_body(obj)


def simulated_among(nodes: Iterable[Node]) -> list[Body]:
    """The dynamic bodies whose poses these nodes read."""
    return list(filter(None, map(_body_of, nodes)))
