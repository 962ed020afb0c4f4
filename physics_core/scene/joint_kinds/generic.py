"""A generic joint frees, locks or limits each of its shifts and turns."""

import math
from typing import TYPE_CHECKING

from ..rows import Coordinate, Row, limit, lock
from .frame import SPRUNG, Frame, Freedoms, Kind, sine_of

if TYPE_CHECKING:
    from ..joints import Joint


FREE, LOCKED = "free", "locked"
Freedom = str | tuple[float, float]


def _reach(freedom: Freedom) -> float:
    if isinstance(freedom, str):
        return math.inf if freedom == FREE else 0.0
    return max(-freedom[0], freedom[1])


def _limits(coordinate: Coordinate, freedom: Freedom) -> list[Row]:
    return [] if isinstance(freedom, str) else limit(coordinate, freedom)


def _turns(frame: Frame, freedoms: list[Freedom]) -> list[tuple[Coordinate, Freedom]]:
    """Three gimbals, whose middle one is that with the least reach.

    Gimbals jam where the middle one is at a right angle. If it can get there, each turn is
    measured as a twist instead.
    """
    reach = list(map(_reach, freedoms))
    middle = min(range(3), key=reach.__getitem__)
    if reach[middle] >= math.pi / 2:
        return [(frame.twist(axis), freedoms[axis]) for axis in range(3)]
    inner = max((middle + 1) % 3, (middle + 2) % 3, key=reach.__getitem__)
    outer = 3 - middle - inner
    tilt, freedom = frame.turn(middle, inner), freedoms[middle]
    if reach[outer] >= math.pi / 2 and reach[middle] and not isinstance(freedom, str):
        tilt, freedom = sine_of(tilt), (math.sin(freedom[0]), math.sin(freedom[1]))
    return [
        (frame.turn(outer, inner), freedoms[outer]),
        (tilt, freedom),
        (frame.spin(inner, outer), freedoms[inner]),
    ]


def _freedoms(joint: "Joint", frame: Frame) -> Freedoms:
    shifts = [(frame.shift(axis), freedom) for axis, freedom in enumerate(joint.shifts)]
    turns, rows = _turns(frame, joint.turns), []
    for shift, freedom in shifts:
        rows += _limits(shift, freedom) if _reach(freedom) else [lock(shift)]
    for turn, freedom in turns:
        rows += _limits(turn, freedom) if _reach(freedom) else [lock(sine_of(turn))]
    turning = [turn for turn, freedom in turns if _reach(freedom)]
    sprung = [shift for shift, freedom in shifts if _reach(freedom)]
    return Freedoms(rows, sprung + (frame.rotation() if len(turning) == 3 else turning))


KIND = Kind(_freedoms, (*SPRUNG, "cross_axis", "shifts", "turns"))
