"""A ball joint turns any way about its point, or within a cone and limits on its twist."""

import math
from typing import TYPE_CHECKING

from ..rows import LIMIT, Row, limit, plain
from .frame import SPRUNG, Frame, Freedoms, Kind, X, Y, Z

if TYPE_CHECKING:
    from ..joints import Joint


def _cone(angle: float | None, frame: Frame) -> list[Row]:
    if angle is None or angle >= math.pi:
        return []
    if angle == 0.0:
        return frame.lock_tilts()
    per_radian = 1.0 / math.sin(angle)
    upright = plain(frame.cosine(frame.of_a[Z], frame.of_b[Z]))
    return [Row(LIMIT, ((per_radian, upright),), per_radian * math.cos(angle))]


def _freedoms(joint: "Joint", frame: Frame) -> Freedoms:
    limits = [*_cone(joint.cone, frame), *limit(frame.twist(Z), joint.twist_limits)]
    return Freedoms([*frame.lock_shifts(X, Y, Z), *limits], frame.rotation())


KIND = Kind(_freedoms, (*SPRUNG, "cone", "twist_limits"))
