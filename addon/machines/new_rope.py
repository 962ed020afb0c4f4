"""Making a rope through the selected objects."""

import math
from itertools import pairwise, permutations

import numpy as np
from bpy.types import Context, Object

from ..bridge.dependencies import Node, Part, is_animated
from ..bridge.timeline import metres_per_unit
from ..operators.base import check_versions
from ..operators.linking import (
    active_bone,
    automatic_roles,
    check_role,
    follows_something,
    give_role,
    home_collection,
    start_matrix,
    start_point,
)
from ..problems import Refusal
from ..properties.access import is_connector, role_of
from ..properties.rope import MOST_POINTS, RopePoint
from ..properties.scene import select_only
from ..runtime.session import session_of
from .circles import wheel_in
from .feature import machines_of
from .rope_look import new_rope_object
from .spots import unit

_MOST_TRIED = 7  # points between the ends, whose orders are all tried
_SAG = 0.02  # of its length, by which a new rope stretches under its load once it is made springy


def _centre(obj: Object) -> tuple[float, ...]:
    return tuple(start_point(obj, active_bone(obj))[1].tolist())


def selected_stations(context: Context) -> list[Object]:
    chosen = [obj for obj in context.selected_objects if not is_connector(obj)]
    if len(chosen) > MOST_POINTS:
        raise Refusal(f"A rope takes at most {MOST_POINTS} points. Select fewer objects.")
    check_versions(*chosen)
    return chosen


def _by_shortest_way(first: Object, between: list[Object], last: Object) -> list[Object]:
    places = {obj: _centre(obj) for obj in (first, *between, last)}
    if len(between) <= _MOST_TRIED:
        ways = ([first, *order, last] for order in permutations(between))
        return min(
            ways, key=lambda way: sum(math.dist(places[a], places[b]) for a, b in pairwise(way))
        )
    way, left = [first], list(between)
    while left:
        way.append(min(left, key=lambda obj: math.dist(places[obj], places[way[-1]])))
        left.remove(way[-1])
    return [*way, last]


def in_order(chosen: list[Object], active: Object | None) -> list[Object]:
    """The two that look least like a wheel or an eye are the ends."""
    origin = _centre(active if active in chosen else chosen[0])

    def as_end(obj: Object) -> tuple:
        wheel = wheel_in(obj) if len(chosen) > 2 else None
        is_disc = wheel is not None and wheel.depth < 2 * wheel.radius
        is_eye = obj.type == "EMPTY" and role_of(obj) != "DYNAMIC"
        return is_disc, wheel is not None, is_eye, obj != active, -math.dist(_centre(obj), origin)

    ranked = sorted(chosen, key=as_end)
    first, last = sorted(ranked[:2], key=lambda obj: (obj != active, obj.type != "EMPTY"))
    return _by_shortest_way(first, ranked[2:], last)


def _roles(way: list[Object], active: Object | None, wanted: tuple[str, str]) -> list[str]:
    """As for a link. But with a wheel or an eye active, both ends hang from it."""
    ends = [way[0], way[-1]]
    roles = automatic_roles(way[0], way[-1], list(map(active_bone, ends)))
    first = ends[0]
    is_free = not (is_animated(Node(first, Part.BASIS)) or follows_something(first))
    if active in way[1:-1] and role_of(first) == "NONE" and first.type == "MESH" and is_free:
        roles[0] = "DYNAMIC"
    roles = [own if role == "AUTO" else role for role, own in zip(wanted, roles, strict=True)]
    return [roles[0], *(role_of(obj).replace("NONE", "ANCHOR") for obj in way[1:-1]), roles[1]]


def add_point(obj: Object, target: Object, may_be_wheel: bool) -> RopePoint:
    point = obj.springworks.rope.points.add()
    point.object, point.bone = target, active_bone(target)
    if may_be_wheel and (wheel := wheel_in(target)):
        into_own = np.linalg.pinv(np.array(start_matrix(target))[:3, :3])
        point.axis, point.radius = unit(into_own @ wheel.axis).round(7), wheel.radius
    return point


def new_rope(context: Context) -> Object:
    obj = new_rope_object("Rope")
    home_collection(context).objects.link(obj)
    select_only(context.view_layer, obj)
    return obj


def suit_rope(context: Context, obj: Object) -> None:
    """Give a new rope numbers of its own size, and its look."""
    rope, scene, session = obj.springworks.rope, context.scene, session_of(context.scene)
    obj.location = np.mean([_centre(point.object) for point in rope.points], axis=0)
    session.refresh(scene)
    if (reeving := machines_of(session).reevings.get(obj)) and (length := reeving.start.length):
        radii = [spot.radius for spot in reeving.spots if spot.radius]
        carriers = {spot.end.carrier for spot in reeving.spots if spot.end.carrier}
        mass = max((carrier.springworks.body.mass for carrier in carriers), default=1.0)
        stiffness = 9.81 * mass / (_SAG * length * metres_per_unit(scene))
        rope.thickness = min([length / 120, *(r / 4 for r in radii)])
        rope.stiffness = float(f"{stiffness:.2g}")
        rope.damping = float(f"{0.2 * math.sqrt(abs(stiffness * mass)):.2g}")
        rope.use_stiffness = False
        session.refresh(scene)
    machines_of(session).show_start(scene)


def add_rope(context: Context, wanted_roles: tuple[str, str]) -> Object:
    chosen, active = selected_stations(context), context.active_object
    if len(chosen) < 2:
        raise Refusal(
            "A rope needs at least two points. Select its two ends, and any wheels between them."
        )
    way = in_order(chosen, active)
    roles = list(zip(way, _roles(way, active, wanted_roles), strict=True))
    for target, role in roles:
        check_role(target, role)
    for target, role in roles:
        give_role(target, role)
    obj = new_rope(context)
    for target in way:
        add_point(obj, target, may_be_wheel=target not in (way[0], way[-1]))
    suit_rope(context, obj)
    return obj


def insert_selected(context: Context, obj: Object) -> None:
    """After the active point. With nothing else selected, the new point has no object yet."""
    rope, chosen = obj.springworks.rope, selected_stations(context)
    if len(rope.points) + max(len(chosen), 1) > MOST_POINTS:
        raise Refusal(f'Rope "{obj.name}" can have at most {MOST_POINTS} points.')
    for target in chosen or [None]:
        if target is None:
            rope.points.add()
        else:
            give_role(target, role_of(target).replace("NONE", "ANCHOR"))
            add_point(obj, target, may_be_wheel=True)
        rope.active_point = min(max(rope.active_point + 1, 0), len(rope.points) - 1)
        rope.points.move(len(rope.points) - 1, rope.active_point)
