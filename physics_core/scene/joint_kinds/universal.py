"""A universal joint is a cross: A carries `axis`, and B carries `cross_axis`."""

from typing import TYPE_CHECKING

from ...laws.vectors import dot, rotate
from ..rows import lock, plain
from .frame import SPRUNG, Frame, Freedoms, Kind, X, Y, Z

if TYPE_CHECKING:
    from ..joints import Joint


def _freedoms(joint: "Joint", frame: Frame) -> Freedoms:
    arms = plain(frame.cosine(frame.of_a[Z], rotate(frame.into_b, joint.cross_axis)))
    rows = [*frame.lock_shifts(X, Y, Z), lock(arms, dot(joint.axis, joint.cross_axis))]
    return Freedoms(rows, [frame.turn(Z, X), frame.spin(X, Z)])


KIND = Kind(_freedoms, (*SPRUNG, "cross_axis"))
