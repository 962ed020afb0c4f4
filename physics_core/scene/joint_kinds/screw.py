"""A screw turns about its axis, which is its travel, and advances by its pitch in each turn."""

import math
from typing import TYPE_CHECKING

from ..rows import LOCK, Row
from .frame import DRIVEN, Frame, Freedoms, Kind, X, Y, Z

if TYPE_CHECKING:
    from ..joints import Joint


def _freedoms(joint: "Joint", frame: Frame) -> Freedoms:
    turn = frame.spin(Z, X)
    thread = Row(LOCK, ((1.0, frame.shift(Z)), (-joint.pitch / math.tau, turn)))
    return Freedoms([*frame.lock_shifts(X, Y), *frame.lock_tilts(), thread], [turn], turn)


KIND = Kind(_freedoms, (*DRIVEN, "pitch"))
