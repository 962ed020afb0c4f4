"""Making a link between two objects."""

from typing import Any

import numpy as np

from ..bridge.dependencies import (
    Node,
    Part,
    is_animated,
    is_plain,
    place_node,
    pose_bone,
    simulated_among,
    upstream,
)
from ..bridge.displacement import own_basis, parent_frame
from ..bridge.rotations import carry
from ..bridge.solids import measure
from ..bridge.timeline import metres_per_unit
from ..problems import Refusal
from ..properties.access import is_editable, role_of
from ..properties.link import KINDS
from ..properties.scene import select_only
from ..visuals import lines
from .tuning import suit_numbers


def _follows_something(obj: Any) -> bool:
    nodes = upstream([Node(obj, Part.TRANSFORM)])
    return bool(simulated_among(nodes)) or not all(map(is_plain, nodes))


def automatic_roles(a: Any, b: Any, bones: list[str]) -> list[str]:
    """Roles are kept. What is animated becomes an anchor, and a new pair always gets one."""
    ends, had = (a, b), [role_of(a), role_of(b)]
    roles = [
        role
        if role != "NONE"
        else "ANCHOR"
        if bone or is_animated(Node(end, Part.BASIS))
        else "DYNAMIC"
        for end, role, bone in zip(ends, had, bones, strict=True)
    ]
    for i, end in enumerate(ends):
        if had[i] == "NONE" and roles[1 - i] == "DYNAMIC" and _follows_something(end):
            roles[i] = "ANCHOR"
    if had == ["NONE", "NONE"] and "ANCHOR" not in roles:
        roles[0] = "ANCHOR"
    return roles


def _active_bone(obj: Any) -> str:
    bone = obj.data.bones.active if obj.type == "ARMATURE" and obj.mode == "POSE" else None
    return bone.name if bone else ""


def _start_point(obj: Any, bone: str) -> tuple[Any, Any]:
    """The centre of an end, in its own space and in the world."""
    centre = measure(obj.data if obj.type == "MESH" and not bone else None).centre
    world = obj.matrix_world @ pose_bone(obj, bone).matrix if bone else obj.matrix_world
    if role_of(obj) == "DYNAMIC" or all(map(is_plain, upstream([place_node(obj, bone)]))):
        world = parent_frame(obj) @ own_basis(obj)
    return centre, np.nan_to_num(carry(np.array(world), centre), posinf=0.0, neginf=0.0)


def add_link(context: Any, a: Any, b: Any, kind: str, roles: tuple[str, str]) -> Any:
    bones = [_active_bone(a), _active_bone(b)]
    automatic = automatic_roles(a, b, bones)
    wanted = [auto if role == "AUTO" else role for role, auto in zip(roles, automatic, strict=True)]
    for end, role in zip((a, b), wanted, strict=True):
        if role == "DYNAMIC" and role != role_of(end) and not is_editable(end):
            raise Refusal(f'"{end.name}" is linked from a library. Make a library override of it.')
    for end, role in zip((a, b), wanted, strict=True):
        if role != role_of(end) and is_editable(end):
            end.springworks.body.role = role

    obj = lines.new_link_object(next(label for name, label, *_ in KINDS if name == kind))
    collection = context.collection
    can_hold = is_editable(collection) and collection.override_library is None
    (collection if can_hold else context.scene.collection).objects.link(obj)
    link = obj.springworks.link
    link.kind, link.object_a, link.object_b = kind, a, b
    link.bone_a, link.bone_b = bones
    (centre_a, start_a), (centre_b, start_b) = map(_start_point, (a, b), bones)
    length = float(np.linalg.norm(start_b - start_a))
    size = length or max(*a.dimensions, *b.dimensions) or 1.0
    obj.location = (start_a + start_b) / 2
    link.rest_length = abs(start_b[2] - start_a[2]) if kind == "LINEAR" else length
    link.auto_rest_length = True
    link.min_length, link.max_length, link.break_stretch = size / 2, size * 1.5, size / 2
    link.curve_stretch = size
    suit_numbers(obj, context.scene, size * metres_per_unit(context.scene))
    lines.dress(obj, [centre_a, centre_b], radius=size / 100)
    select_only(context.view_layer, obj)
    return obj
