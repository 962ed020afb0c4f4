"""The loads of joints, bodies and ropes, read from the frame cache on request."""

from __future__ import annotations

import time
from weakref import WeakKeyDictionary

import numpy as np
from bpy.types import Object

from ..bridge.plan import Plan
from ..bridge.values import Array
from ..engine import embedding
from ..properties.loads import LOADS
from .cache import FrameCache, Instant

# Where the core has another name.
_FIELDS = {"spin": "angular_velocity", "rope_length": "travel", "rope_tension": "motor_force"}


def objects_in(plan: Plan) -> dict[str, list[Object]]:
    """All that can be read, by subject."""
    found = {"body": plan.figures, "link": plan.links, "joint": plan.joints, "rope": plan.ropes}
    return {subject: list(objects) for subject, objects in found.items()}


def uids_in(plan: Plan) -> set[int]:
    return {obj.session_uid for objects in objects_in(plan).values() for obj in objects}


def rows_in(cache: FrameCache, subject: str) -> Array:
    """Those of a snapshot, in the order of `objects_in`."""
    return getattr(cache, f"{subject}_rows")


def bodies_of(plan: Plan, subject: str) -> list[list[int]]:
    """For each object of a subject, the numbers of the bodies that it is or acts on."""
    if subject == "body":
        return [[number] for number in range(len(plan.figures))]
    numbers: dict[object, int] = {one.body: n for n, one in enumerate(plan.figures.values())}
    if subject == "link":
        parts = [(link.a, link.b) for link in plan.links.values()]
    else:
        parts = [one.parts for one in (plan.joints if subject == "joint" else plan.ropes).values()]
    return [[numbers[part] for part in own if part in numbers] for own in parts]


def load_in(snapshot: embedding.Snapshot, name: str, rows: Array | int) -> Array:
    if name == "motor_power":
        return snapshot.motor_force[rows] * snapshot.travel_rate[rows]
    return getattr(snapshot, _FIELDS.get(name, name))[rows]


_last: WeakKeyDictionary[FrameCache, tuple[float, Instant | None]] = WeakKeyDictionary()
_numbers: WeakKeyDictionary[Plan, dict[tuple[str, int], int]] = WeakKeyDictionary()
_turn: dict[str, object] = {}


def _instant(cache: FrameCache, frame: float) -> Instant | None:
    """One caller at a time, since Blender runs drivers on several threads."""
    caller = object()
    while _turn.setdefault("taken", caller) is not caller:
        time.sleep(0.001)
    try:
        if cache not in _last or _last[cache][0] != frame:
            _last[cache] = frame, cache.inspect(frame)
        return _last[cache][1]
    finally:
        _turn.clear()


def number_of(plan: Plan, obj: Object, subject: str) -> int | None:
    if plan not in _numbers:
        _numbers[plan] = {
            (kind, one.session_uid): number
            for kind, objects in objects_in(plan).items()
            for number, one in enumerate(objects)
        }
    return _numbers[plan].get((subject, obj.session_uid))


def read(
    plan: Plan, cache: FrameCache, frame: float, obj: Object, name: str
) -> float | list[float] | None:
    """In SI units; None if the object is not simulated."""
    number = number_of(plan, obj, subject := LOADS[name].subject)
    if number is None or (instant := _instant(cache, frame)) is None:
        return None
    row = rows_in(cache, subject)[number]
    return np.nan_to_num(load_in(instant.snapshot, name, row), posinf=0.0, neginf=0.0).tolist()
