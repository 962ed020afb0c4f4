"""Joining two objects: their roles, and a new link between them."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from bpy.props import EnumProperty
from bpy.types import Collection, Context, Mesh, Object
from mathutils import Matrix

from ..bridge.adapter import bone_bodies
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
from ..bridge.solids import Solid, measure
from ..bridge.timeline import metres_per_unit
from ..bridge.values import Array
from ..problems import Refusal
from ..properties.access import is_connector, is_editable, role_of
from ..properties.link import KINDS
from ..properties.scene import select_only
from ..visuals import modifiers
from .base import FORGOTTEN, Command, check_versions
from .tuning import set_default_coefficients

ROLE_CHOICES = (
    ("AUTO", "Automatic", "Keep its role; without one, an animated object becomes an anchor", 0),
    ("DYNAMIC", "Dynamic", "Moved by the simulation", 1),
    ("ANCHOR", "Anchor", "Stays in place or follows its own animation", 2),
)


def follows_something(obj: Object) -> bool:
    nodes = upstream([Node(obj, Part.TRANSFORM)])
    return bool(simulated_among(nodes)) or not all(map(is_plain, nodes))


def automatic_roles(a: Object, b: Object, bones: list[str]) -> list[str]:
    """Roles are kept. What is animated becomes an anchor, and a new pair always gets one."""
    ends, had = (a, b), [role_of(a), role_of(b)]
    roles = [
        role
        if role != "NONE"
        else "ANCHOR"
        if bone or bone_bodies(end) or is_animated(Node(end, Part.BASIS))
        else "DYNAMIC"
        for end, role, bone in zip(ends, had, bones, strict=True)
    ]
    holds_bone = [
        any(body.bone == bone for body in bone_bodies(end))
        for end, bone in zip(ends, bones, strict=True)
    ]
    for i, end in enumerate(ends):
        is_other_dynamic = roles[1 - i] == "DYNAMIC" or holds_bone[1 - i]
        if had[i] == "NONE" and is_other_dynamic and follows_something(end):
            roles[i] = "ANCHOR"
    stands = [
        role == "ANCHOR" and not (holds if bone else bone_bodies(end))
        for end, role, bone, holds in zip(ends, roles, bones, holds_bone, strict=True)
    ]
    if had == ["NONE", "NONE"] and not any(stands):
        roles[0] = "ANCHOR"
    return roles


def active_bone(obj: Object) -> str:
    bone = obj.data.bones.active if obj.type == "ARMATURE" and obj.mode == "POSE" else None
    return bone.name if bone else ""


def start_matrix(obj: Object, bone: str = "") -> Matrix:
    if role_of(obj) == "DYNAMIC" or all(map(is_plain, upstream([place_node(obj, bone)]))):
        return parent_frame(obj) @ own_basis(obj)
    posed = pose_bone(obj, bone) if bone else None
    return obj.matrix_world @ posed.matrix if posed else obj.matrix_world


def start_point(
    obj: Object, bone: str, measure: Callable[[Mesh | None], Solid] = measure
) -> tuple[Array, Array]:
    """The centre of an end, in its own space and in the world."""
    centre = measure(obj.data if obj.type == "MESH" and not bone else None).centre
    world = carry(np.array(start_matrix(obj, bone)), centre)
    return centre, np.nan_to_num(world, posinf=0.0, neginf=0.0)


class PairCommand(Command):
    """Joins the two selected objects."""

    role_a: EnumProperty(name="Active Object", items=ROLE_CHOICES, options=FORGOTTEN)
    role_b: EnumProperty(name="Other Object", items=ROLE_CHOICES, options=FORGOTTEN)

    def selected_pair(self, context: Context) -> list[Object]:
        """The active one first."""
        pair = sorted(context.selected_objects, key=lambda obj: obj != context.active_object)
        if len(pair) != 2:
            count = f"{len(pair)} {'is' if len(pair) == 1 else 'are'} selected"
            raise Refusal(
                f"This needs two objects, but {count}. Select one, then shift-select another."
            )
        check_versions(*pair)
        wanted = _wanted_roles(pair, (self.role_a, self.role_b))
        for obj, role in zip(pair, wanted, strict=True):
            if is_connector(obj):
                raise Refusal(
                    f'"{obj.name}" is a link, a joint or a rope. Select the two objects to join.'
                )
            check_role(obj, role)
        return pair


def check_role(obj: Object, role: str) -> None:
    if role == "DYNAMIC" != role_of(obj) and not is_editable(obj):
        raise Refusal(f'"{obj.name}" is linked from a library. Make a library override of it.')


def give_role(obj: Object, role: str) -> None:
    if role != role_of(obj) and is_editable(obj):
        obj.springworks.body.role = role


def home_collection(context: Context) -> Collection:
    """Where new objects go."""
    collection = context.collection
    can_hold = is_editable(collection) and collection.override_library is None
    return collection if can_hold else context.scene.collection


def _wanted_roles(ends: Sequence[Object], roles: tuple[str, str]) -> list[str]:
    automatic = automatic_roles(ends[0], ends[1], list(map(active_bone, ends)))
    return [auto if role == "AUTO" else role for role, auto in zip(roles, automatic, strict=True)]


def join(
    context: Context,
    obj: Object,
    group: str,
    kind: str,
    ends: Sequence[Object],
    roles: tuple[str, str],
) -> list[str]:
    """Make a new object the active link or joint between two ends, and return their bones."""
    bones = list(map(active_bone, ends))
    for end, role in zip(ends, _wanted_roles(ends, roles), strict=True):
        give_role(end, role)
    home_collection(context).objects.link(obj)
    tie = getattr(obj.springworks, group)
    tie.kind, (tie.object_a, tie.object_b), (tie.bone_a, tie.bone_b) = kind, ends, bones
    select_only(context.view_layer, obj)
    return bones


def label_of(kind: str) -> str:
    return next(label for name, label, *_ in KINDS if name == kind)


def fit_lengths(obj: Object, start_a: Array, start_b: Array) -> float:
    """Put a new link between two points of the world, suit its lengths, and return its size."""
    link, length = obj.springworks.link, math.dist(start_a, start_b)
    size = length or max(*link.object_a.dimensions, *link.object_b.dimensions) or 1.0
    obj.location = [(a + b) / 2 for a, b in zip(start_a, start_b, strict=True)]
    link.rest_length = abs(start_b[2] - start_a[2]) if link.kind == "LINEAR" else length
    link.auto_rest_length = True
    link.min_length, link.max_length, link.break_stretch = size / 2, size * 1.5, size / 2
    link.curve_stretch = size
    return size


def add_link(context: Context, a: Object, b: Object, kind: str, roles: tuple[str, str]) -> None:
    obj = modifiers.new_link_object(label_of(kind))
    bones = join(context, obj, "link", kind, (a, b), roles)
    (centre_a, start_a), (centre_b, start_b) = map(start_point, (a, b), bones)
    size = fit_lengths(obj, start_a, start_b)
    set_default_coefficients(obj, context.scene, size * metres_per_unit(context.scene))
    modifiers.apply_start_look(obj, [centre_a, centre_b])
