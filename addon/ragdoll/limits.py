"""A first guess at a joint's limits, from the name of its bone."""

import math
import re
from typing import NamedTuple

from bpy.types import Bone
from mathutils import Vector


class Limits(NamedTuple):
    cone: float
    twist: float
    is_main: bool = False  # a stiff one would show
    folds: bool = False  # it bends one way only, as a knee does


_KNEE = Limits(55, 10, is_main=True, folds=True)
_DEGREES = (  # the first that matches counts
    (r"fore.?arm|lower.?(arm|leg)|(arm|leg).?lower|shin|calf|knee|elbow", _KNEE),
    (r"thigh|up(per)?.?leg|leg.?upper", Limits(60, 25, True)),
    (r"(left|right)leg", _KNEE),
    (r"hand|wrist|foot|ankle|paw|toe", Limits(35, 20)),
    (r"arm", Limits(80, 45, True)),
    (r"head", Limits(40, 45, True)),
    (r"neck", Limits(30, 25)),
    (r"spine|chest|torso|hip|pelvis|belly|abdomen|shoulder|clavicle", Limits(25, 20)),
    (r"", Limits(45, 25)),
)
_STRAIGHT = math.radians(1)


def limits_of(bone: Bone) -> Limits:
    name = bone.name.lower().rpartition(":")[2]
    return next(limits for words, limits in _DEGREES if re.search(words, name))


def guess_limits(bone: Bone, above: Bone) -> dict[str, object]:
    """A joint that folds does so the way it is bent at rest, and stops where it is straight."""
    limits = limits_of(bone)
    cone, twist, lean = math.radians(limits.cone), math.radians(limits.twist), Vector()
    if limits.folds:
        straight = bone.matrix_local.inverted_safe().to_3x3() @ (bone.head_local - above.head_local)
        if (bend := straight.angle(Vector((0, 1, 0)), 0.0)) > _STRAIGHT:
            lean = straight.cross(Vector((0, 1, 0))).normalized() * max(cone - bend, 0.0)  # pyright: ignore
    return {"cone": cone, "twist_limits": (-twist, twist), "lean": lean}
