"""Copies of a large armature in which only what is asked for is worked out.

Blender evaluates all of a pose or none of it, and a character has hundreds of constraints that an
anchor on one bone does not depend on.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import ID, Object, PoseBone

from .dependencies import Node, Part, active_constraints, drivers_among, pose_bone
from .digests import by_owner

_WORTH_IT = 50  # bones that are not needed
_POINTERS = ("target", "pole_target", "space_object")


def _is_traceable(nodes: list[Node]) -> bool:
    """Whether the nodes are certain to be all that counts."""
    if any(node.part is Part.GEOMETRY or node.owner.id_type == "ARMATURE" for node in nodes):
        return False
    for driver in (curve.driver for curve in drivers_among(nodes)):
        if driver.type == "SCRIPTED" and not driver.is_simple_expression:
            return False
    holders = [pose_bone(n.owner, n.name) or n.owner for n in nodes if n.part is not Part.PROPERTY]
    constraints = [c for holder in holders for c in active_constraints(holder)]
    return not any(
        (c.type == "ARMATURE" and _bends(c)) or getattr(c, "use_bbone_shape", 0)
        for c in constraints
    )


def _bends(constraint: Any) -> bool:
    bones = [pose_bone(t.target, t.subtarget) for t in constraint.targets if t.target]
    return any(bone and bone.bone.bbone_segments > 1 for bone in bones)


def _redirect(holder: object, fields: tuple[str, ...], copies: dict[ID, Object]) -> None:
    for field in fields:
        if copy := copies.get(getattr(holder, field, None)):  # pyright: ignore[reportArgumentType]
            setattr(holder, field, copy)


def _strip(copy: Object, nodes: list[Node], copies: dict[ID, Object]) -> None:
    """`nodes` are those of the copy's original."""
    needed = {node.name for node in nodes if node.part is Part.BONE}
    holders: list[Object | PoseBone] = [copy]
    for bone in copy.pose.bones if copy.pose else ():
        if bone.name in needed:
            holders.append(bone)
        elif bone.constraints:
            bone.constraints.foreach_set("mute", [True] * len(bone.constraints))
    for constraint in (c for holder in holders for c in holder.constraints):
        for part in (constraint, *getattr(constraint, "targets", ())):
            _redirect(part, _POINTERS, copies)
    if copy.parent in copies:  # assigning a parent resets how it is held
        held = copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse.copy()
        copy.parent = copies[copy.parent]
        copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse = held
    paths = {curve.data_path for curve in drivers_among(nodes)}
    for curve in list(copy.animation_data.drivers) if copy.animation_data else ():
        if curve.data_path not in paths:
            copy.animation_data.drivers.remove(curve)  # pyright: ignore
            continue
        for target in (t for variable in curve.driver.variables for t in variable.targets):
            _redirect(target, ("id",), copies)


@contextmanager
def stripped(roots: list[Node], nodes: list[Node]) -> Iterator[list[Node]]:
    """Nodes with the same values as `roots`, which depend on `nodes`."""
    bones = [node for node in nodes if node.part is Part.BONE]
    spare = sum(len(rig.pose.bones) for rig in {node.owner for node in bones}) - len(bones)
    if spare < _WORTH_IT or not _is_traceable(nodes):
        yield roots
        return
    copies: dict[ID, Object] = {}
    made: list[ID] = []
    try:
        owners = {o: own for o, own in by_owner(nodes).items() if isinstance(o, Object)}
        for obj in owners:
            made.append(copies.setdefault(obj, obj.copy()))  # pyright: ignore
            if obj.pose and obj.data and obj.data.animation_data:  # its drivers read the original
                made.append(data := obj.data.copy())
                data.animation_data_clear()
                copies[obj].data = data
        for obj, own in owners.items():
            _strip(copies[obj], own, copies)
        yield [root._replace(owner=copies.get(root.owner, root.owner)) for root in roots]
    finally:
        bpy.data.batch_remove(made)
