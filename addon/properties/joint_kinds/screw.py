import math

from ..declared import Settings
from ..fields import signed
from .kind import Freedom, Kind, Z, travel_of

_PITCH = signed(
    "Pitch",
    "How far B advances along Z in one turn. Negative for a left-handed thread",
    0.01,
    subtype="DISTANCE",
)


def _freedoms(joint: Settings) -> list[Freedom]:
    turn = travel_of(joint, turns=True)
    low, high = sorted(angle * joint.pitch / math.tau for angle in turn.limits or (0, 0))
    return [turn, Freedom(False, Z, turn.limits and (low, high), is_sprung=False)]


KIND = Kind(
    "Screw",
    "Advances along the joint's Z axis as it turns about it",
    "MOD_SCREW",
    8,
    _freedoms,
    travel="angle",
    settings={"pitch": _PITCH},
    arguments=lambda joint, read: {"pitch": read.length("pitch")},
    draw=lambda layout, joint: layout.prop(joint, "pitch"),
    towards_b="Z",
)
