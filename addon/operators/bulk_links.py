"""Many links at once."""

import functools
import math
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Context, Object, Scene, ViewLayer
from mathutils import Vector

from ..bridge.dependencies import Node, Part, is_animated
from ..bridge.masses import estimated_mass
from ..bridge.solids import measure
from ..bridge.timeline import metres_per_unit
from ..bridge.values import Array
from ..problems import Refusal
from ..properties.access import is_connector, role_of, tie_of
from ..visuals import modifiers
from . import patterns
from .base import check_versions
from .facing import facing_points, surface_of
from .joints import add_joint
from .linking import (
    active_bone,
    check_role,
    fit_lengths,
    follows_something,
    give_role,
    home_collection,
    label_of,
    start_matrix,
    start_point,
)
from .patterns import Pairs
from .tuning import set_default_coefficients

MOST_LINKS = 20_000  # in one go, so that a slip does not keep Blender busy for minutes
MOST_MODELS = 50  # more coils than this cannot be drawn 24 times a second
_LEAST_GAP = 0.1  # of that between centres: links between ends that touch are tuned to this
_MOST_WEIGHTS = 30  # a stiffer net would be slow to simulate


class Style(NamedTuple):
    kind: str
    display: str  # or AUTO
    joint: str = "NONE"  # the kind of joint to make in place of links
    at_facing_ends: bool = False


class End(NamedTuple):
    obj: Object
    bone: str
    point: Array  # in its own space: the centre, at first
    start: Array  # in the world


def check_count(count: int, remedy: str) -> None:
    if count > MOST_LINKS:
        raise Refusal(f"This would make {count:,} links, and the limit is {MOST_LINKS:,}. {remedy}")


def new_collection(parent: Collection, name: str) -> Collection:
    collection = bpy.data.collections.new(name)
    parent.children.link(collection)
    return collection


def select_all(layer: ViewLayer, objects: list[Object]) -> None:
    """The first becomes active."""
    for other in list(layer.objects.selected):
        other.select_set(False)
    for obj in objects:
        obj.select_set(True)
    layer.objects.active = objects[0]


def _masses(ends: list[End]) -> list[float]:
    """0 for an end that does not move."""
    scene = bpy.context.scene
    masses = [estimated_mass(scene, e.obj) if role_of(e.obj) == "DYNAMIC" else 0 for e in ends]
    return [mass if 0 < mass < math.inf else 0.0 for mass in masses]


def _weights(masses: list[float], pairs: Pairs) -> float:
    """How many of the heaviest body the links that hold the net up must each carry."""
    holding = sum(bool(masses[a]) != bool(masses[b]) for a, b in pairs)
    count = sum(masses) / (max(masses) or 1.0)
    return min(max(count / holding if holding else math.sqrt(count), 1.0), _MOST_WEIGHTS)


def _middling_gap(pairs: list[tuple[End, End]]) -> float:
    return float(np.median([math.dist(a.start, b.start) for a, b in pairs]))


def _facing(ends: list[End], pairs: Pairs) -> list[tuple[End, End]]:
    """The ends of each pair, with their points moved to where they face each other."""
    surfaces = [surface_of(end.obj, end.bone, Vector(end.start)) for end in ends]

    def moved(end: End, point: Vector) -> End:
        own = start_matrix(end.obj, end.bone).inverted_safe() @ point
        return end._replace(point=np.array(own), start=np.array(point))

    found = [facing_points(surfaces[i], surfaces[j]) for i, j in pairs]
    return [
        (moved(ends[i], a), moved(ends[j], b)) for (i, j), (a, b) in zip(pairs, found, strict=True)
    ]


def _join_pairs(
    context: Context, ends: list[End], pairs: Pairs, kind: str, collection: Collection
) -> None:
    """Each joint is halfway between the facing ends."""
    made = []
    for a, b in _facing(ends, pairs):
        made.append(obj := add_joint(context, a.obj, b.obj, kind, (role_of(a.obj), role_of(b.obj))))
        obj.location = (a.start + b.start) / 2
        home_collection(context).objects.unlink(obj)
        collection.objects.link(obj)
    select_all(context.view_layer, made)


def link_pairs(
    context: Context, ends: list[End], pairs: Pairs, style: Style, collection: Collection
) -> None:
    """The links are copies of one, with the same coefficients, and are left selected."""
    scene, masses = context.scene, _masses(ends)
    kind, display = style.kind, style.display
    if display == "AUTO":
        display = "MODEL" if len(pairs) <= MOST_MODELS else "LINE"
    model = modifiers.new_link_object(label_of(kind))
    model.springworks.link.kind, model.springworks.link.display = kind, display

    def attach(obj: Object, a: End, b: End) -> float:
        link = obj.springworks.link
        link.object_a, link.object_b = a.obj, b.obj
        if a.bone or b.bone or link.bone_a or link.bone_b:
            link.bone_a, link.bone_b = a.bone, b.bone
        if style.at_facing_ends:
            link.point_a, link.point_b = a.point, b.point
        return fit_lengths(obj, a.start, b.start)

    centres = [(ends[i], ends[j]) for i, j in pairs]
    held = _facing(ends, pairs) if style.at_facing_ends else centres
    a, b = held[int(np.argmax([max(masses[i], masses[j]) for i, j in pairs]))]
    size = attach(model, a, b)
    size = max(_middling_gap(held), _LEAST_GAP * _middling_gap(centres)) or size
    set_default_coefficients(model, scene, size * metres_per_unit(scene), _weights(masses, pairs))
    modifiers.apply_start_look(model, [a.point, b.point])
    made = [model, *(model.copy() for _ in pairs[1:])]
    for obj, (a, b) in zip(made, held, strict=True):
        attach(obj, a, b)
        modifiers.apply_start_look(obj, [a.point, b.point])
        collection.objects.link(obj)
    select_all(context.view_layer, made)


def _roles(ends: list[End], first_role: str) -> list[str]:
    """As for a pair: roles are kept, what moves by itself is an anchor, and a new rig gets one."""

    def automatic(end: End) -> str:
        if (role := role_of(end.obj)) != "NONE":
            return role
        moves = end.bone or is_animated(Node(end.obj, Part.BASIS)) or follows_something(end.obj)
        return "ANCHOR" if moves else "DYNAMIC"

    roles = list(map(automatic, ends))
    if first_role != "AUTO":
        roles[0] = first_role
    elif "ANCHOR" not in roles and all(role_of(end.obj) == "NONE" for end in ends):
        roles[0] = "ANCHOR"
    return roles


def _selected_ends(context: Context) -> list[End]:
    """The active one first."""
    active, measured = context.active_object, functools.cache(measure)
    chosen = [obj for obj in context.selected_objects if not is_connector(obj)]
    if len(chosen) < 2:
        raise Refusal("This needs two or more objects that are not links or joints. Select them.")
    if active not in chosen:
        raise Refusal("None of the selected objects is active. Shift-click the one to start from.")
    check_versions(*chosen)
    chosen.sort(key=lambda obj: obj != active)
    bones = map(active_bone, chosen)
    return [End(o, b, *start_point(o, b, measured)) for o, b in zip(chosen, bones, strict=True)]


def _unlinked(scene: Scene, ends: list[End], pairs: Pairs, kind: str) -> Pairs:
    taken = {
        frozenset([(tie.object_a, tie.bone_a), (tie.object_b, tie.bone_b)])
        for tie in filter(None, map(tie_of, scene.objects))
        if tie.kind == kind
    }
    return [(a, b) for a, b in pairs if frozenset([ends[a][:2], ends[b][:2]]) not in taken]


def link_selection(
    context: Context, style: Style, pattern: str, neighbors: int, end_roles: tuple[str, str]
) -> int:
    """Returns the number of new ties. A pair that has one of this kind gets no second one.

    `end_roles` are those of the active object and of the far end of a chain.
    """
    ends, has_joints = _selected_ends(context), style.joint != "NONE"
    check_count(len(ends) - 1, "Select fewer objects.")
    roles, points = _roles(ends, end_roles[0]), np.array([end.start for end in ends])
    if pattern == "NEAREST":
        pairs = patterns.nearest(points, neighbors)
    else:
        pairs = patterns.chain(points) if pattern == "CHAIN" else patterns.to_first(points)
    if pattern == "CHAIN" and end_roles[1] != "AUTO":
        roles[pairs[-1][1]] = end_roles[1]
    for end, role in zip(ends, roles, strict=True):
        check_role(end.obj, role)
    kind = style.joint if has_joints else style.kind
    if not (pairs := _unlinked(context.scene, ends, pairs, kind)):
        ties = f"{kind.title()} joints" if has_joints else f"{label_of(kind)} links"
        raise Refusal(
            f"These objects have their {ties} already. Choose another kind, pattern or selection."
        )
    check_count(len(pairs), "Select fewer objects, or ask for fewer neighbors.")
    for end, role in zip(ends, roles, strict=True):
        give_role(end.obj, role)
    collection = new_collection(home_collection(context), "Joints" if has_joints else "Links")
    if has_joints:
        _join_pairs(context, ends, pairs, kind, collection)
    else:
        link_pairs(context, ends, pairs, style, collection)
    return len(pairs)
