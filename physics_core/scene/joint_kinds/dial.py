"""A dial holds nothing. It measures a turn about its axis, for a coupling on a moving carrier."""

from typing import TYPE_CHECKING

from .frame import DRIVEN, Frame, Freedoms, Kind, X, Z

if TYPE_CHECKING:
    from ..joints import Joint


def _freedoms(_: "Joint", frame: Frame) -> Freedoms:
    turn = frame.spin(Z, X)
    return Freedoms([], [turn], turn)


KIND = Kind(_freedoms, DRIVEN)
