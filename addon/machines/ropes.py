"""Rope objects as ropes of the core."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ..bridge.exact_keys import read_exactly
from ..bridge.plan import Plan
from ..bridge.survey import End, Survey, find_place, need_settings
from ..bridge.values import Array
from ..engine import pc
from ..problems import Problem, Refusal
from ..properties.rope import RopePoint
from .rope_path import Path, outer_sides, path_of
from .spots import Spot, placed, start_place

_SIGNS = {"AUTO": 0.0, "ANTICLOCKWISE": 1.0, "CLOCKWISE": -1.0}


class Reeving(NamedTuple):
    """A rope as it is threaded, in Blender units."""

    spots: list[Spot]  # the rope runs anticlockwise about each axis
    start: Path
    length_at: Callable[[float], float]  # its rest length at a frame
    is_winched: bool


def find_ends(found: Survey, scene: Scene, present: set[Object], obj: Object) -> list[End]:
    points = obj.springworks.rope.points
    if len(points) < 2:
        raise Refusal(
            f'Rope "{obj.name}" has {"only one point" if points else "no points"}, and needs at '
            "least two. Select what it should run to, shift-select the rope, and click + beside "
            "its points.",
            obj,
        )
    ends = [
        find_place(found, scene, present, obj, f"point {n}", point.object, point.bone)
        for n, point in enumerate(points, start=1)
    ]
    need_settings(found, scene, obj)
    return ends


def _is_wheel(obj: Object, number: int) -> bool:
    """A rope's ends are tied."""
    points = obj.springworks.rope.points
    return 0 < number < len(points) - 1 and points[number].use_wheel


def _wheel(obj: Object, point: RopePoint) -> tuple[Array, float]:
    axis = np.array(point.axis)
    if not (0 <= point.radius < np.inf and 0 < np.linalg.norm(axis) < np.inf):
        raise Refusal(
            f'Rope "{obj.name}" has a wheel on "{point.object.name}" with no axis or a negative '
            "radius. Correct it in the rope's points.",
            obj,
        )
    return axis, point.radius


def _axis_in_body(plan: Plan, end: End, axis: Array) -> list[float]:
    """From the world at the start."""
    place = plan.figures[end.carrier].place if end.carrier in plan.figures else None
    place = place or start_place(plan, end)
    return (place.stretch @ np.linalg.pinv(place.world[:3, :3]) @ axis).tolist()


def _thread(plan: Plan, obj: Object, ends: list[End]) -> tuple[list[Spot], Path, list[tuple]]:
    """Also the core's points."""
    points, spots, held = obj.springworks.rope.points, [], []
    for number, (point, end) in enumerate(zip(points, ends, strict=True)):
        is_wheel = _is_wheel(obj, number)
        typed = np.array(point.point) if point.use_point else None
        part, arm, own = plan.attach(end, typed, is_wheel)
        spots.append(Spot(end, own, *(_wheel(obj, point) if is_wheel else (np.eye(3)[2], 0.0))))
        held.append((part, arm.tolist()))
    worlds = [start_place(plan, end).world for end in ends]
    if not np.isfinite((wheels := placed(spots, worlds)).centres).all():
        raise Refusal(f'Rope "{obj.name}" has a point at no finite place. Move it back.', obj)
    sides = zip(spots, points, outer_sides(wheels), strict=True)
    spots = [s._replace(axis=s.axis * (_SIGNS[p.side] or outer)) for s, p, outer in sides]
    wheels, unit = placed(spots, worlds), plan.timeline.metres_per_unit
    path = path_of(wheels)
    touching = ~(path.spans > 0) & (wheels.radii[:-1] + wheels.radii[1:] > 0)
    if touching.any():
        n = int(touching.argmax())
        raise Refusal(
            f'Rope "{obj.name}" has no way from "{ends[n].obj.name}" to "{ends[n + 1].obj.name}", '
            "because a wheel is too large for the room between them. Move them apart, lower its "
            "radius, or change its side.",
            obj,
        )
    for n, spot in enumerate(spots):
        if spot.radius:
            (part, arm), (x, y, z) = held[n], _axis_in_body(plan, spot.end, wheels.axes[n])
            held[n] = pc.Wheel(part, arm, spot.radius * unit, (x, y, z), 1)
    return spots, path, held


def read_rope(plan: Plan, obj: Object, ends: list[End]) -> Reeving:
    rope, values, law = obj.springworks.rope, plan.values, {}
    spots, path, points = _thread(plan, obj, ends)
    is_winched = values.is_animated(rope, "rest_length")
    if is_typed := is_winched or not rope.auto_rest_length:
        law["rest_length"] = read_exactly(
            values, rope, "rest_length", plan.timeline.metres_per_unit
        )
    if rope.use_stiffness:
        law |= {name: values.varying(rope, name) for name in ("stiffness", "damping")}
    if len({end.carrier for end in ends}) > 1:
        plan.ropes[obj] = pc.Rope(points, name=obj.name, **law)
        plan.add(plan.ropes[obj])
    else:
        message = (
            f'Rope "{obj.name}" has no dynamic body that moves against its other points, so it '
            f'pulls nothing. Set the role of "{ends[-1].obj.name}" to Dynamic, or pick another.'
        )
        plan.problems.append(Problem(obj.session_uid, message, blocking=False))
    length_at = values.by_frame(rope, "rest_length") if is_typed else lambda _: path.length
    return Reeving(spots, path, length_at, is_winched)
