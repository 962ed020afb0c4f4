"""A cylinder joint shifts along its axis, which is its travel, and turns about it."""

from typing import TYPE_CHECKING

from ..rows import limit
from .frame import DRIVEN, Frame, Freedoms, Kind, X, Y, Z

if TYPE_CHECKING:
    from ..joints import Joint


def _freedoms(joint: "Joint", frame: Frame) -> Freedoms:
    shift, turn = frame.shift(Z), frame.spin(Z, X)
    rows = [*frame.lock_shifts(X, Y), *frame.lock_tilts(), *limit(turn, joint.twist_limits)]
    return Freedoms(rows, [shift, turn], shift)


KIND = Kind(_freedoms, (*DRIVEN, "twist_limits"))
