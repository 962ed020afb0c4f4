"""A slider shifts along its axis."""

from typing import TYPE_CHECKING

from .frame import DRIVEN, Frame, Freedoms, Kind, X, Y, Z

if TYPE_CHECKING:
    from ..joints import Joint


def _freedoms(_: "Joint", frame: Frame) -> Freedoms:
    shift = frame.shift(Z)
    return Freedoms([*frame.lock_shifts(X, Y), *frame.lock_turns()], [shift], shift)


KIND = Kind(_freedoms, DRIVEN)
