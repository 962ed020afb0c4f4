"""The loads of joints and bodies, read from the frame cache on request."""

import time
from weakref import WeakKeyDictionary

import numpy as np
from bpy.types import Object

from ..bridge.plan import Plan
from ..bridge.values import Array
from ..engine import embedding
from ..properties.loads import LOADS
from .cache import FrameCache, Instant

_FIELDS = {"spin": "angular_velocity"}  # where the core has another name


def load_in(snapshot: embedding.Snapshot, name: str, rows: Array | int) -> Array:
    if name == "motor_power":
        return snapshot.motor_force[rows] * snapshot.travel_rate[rows]
    return getattr(snapshot, _FIELDS.get(name, name))[rows]


_last: WeakKeyDictionary[FrameCache, tuple[float, Instant | None]] = WeakKeyDictionary()
_numbers: WeakKeyDictionary[Plan, dict[int, int]] = WeakKeyDictionary()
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


def _row(plan: Plan, cache: FrameCache, obj: Object, name: str) -> int | None:
    if LOADS[name].subject == "joint":
        number = cache.joint_numbers.get(obj.session_uid)
        return None if number is None else cache.joint_rows[number]
    if plan not in _numbers:
        _numbers[plan] = {body.session_uid: number for number, body in enumerate(plan.figures)}
    number = _numbers[plan].get(obj.session_uid)
    return None if number is None else cache.body_rows[number]


def read(
    plan: Plan, cache: FrameCache, frame: float, obj: Object, name: str
) -> float | list[float] | None:
    """In SI units; None if the object is not simulated."""
    row = _row(plan, cache, obj, name)
    if row is None or (instant := _instant(cache, frame)) is None:
        return None
    return np.nan_to_num(load_in(instant.snapshot, name, row), posinf=0.0, neginf=0.0).tolist()
