"""A hinge turns about its axis."""

from typing import TYPE_CHECKING

from .frame import DRIVEN, Frame, Freedoms, Kind, X, Y, Z

if TYPE_CHECKING:
    from ..joints import Joint


def _freedoms(_: "Joint", frame: Frame) -> Freedoms:
    turn = frame.spin(Z, X)
    return Freedoms([*frame.lock_shifts(X, Y, Z), *frame.lock_tilts()], [turn], turn)


KIND = Kind(_freedoms, DRIVEN)
