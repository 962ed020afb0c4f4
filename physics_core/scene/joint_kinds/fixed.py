"""A fixed joint makes one body of two."""

from typing import TYPE_CHECKING

from .frame import Frame, Freedoms, Kind, X, Y, Z

if TYPE_CHECKING:
    from ..joints import Joint


def _freedoms(_: "Joint", frame: Frame) -> Freedoms:
    return Freedoms([*frame.lock_shifts(X, Y, Z), *frame.lock_turns()], [])


KIND = Kind(_freedoms, ())
