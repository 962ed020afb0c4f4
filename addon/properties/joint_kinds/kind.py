"""What a kind of joint says about itself, and the parts that several kinds share."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

from bpy.types import Context, UILayout
from mathutils import Matrix

from ..declared import Settings
from ..fields import Definition, switch, vector
from ..hooks import edited

X, Y, Z = range(3)
QUARTER = math.pi / 4


class Freedom(NamedTuple):
    turns: bool  # or else it shifts
    axis: int  # of the joint object
    limits: tuple[float, float] | None = None  # in radians or Blender units
    cone: float | None = None  # the half angle within which the axis itself stays
    is_sprung: bool = True  # not if it only follows from another


class Reader(NamedTuple):
    """A joint's settings as they are at the start, in SI units."""

    number: Callable[[str], object]
    length: Callable[[str], object]
    x_axis: object  # the joint object's, in the world


class Kind(NamedTuple):
    label: str
    description: str
    icon: str
    number: int  # of its enum item
    freedoms: Callable[[Settings], list[Freedom]]
    travel: Literal["angle", "shift", ""] = ""  # what limits, a motor and couplings act on
    settings: dict[str, Definition] = {}
    arguments: Callable[[Settings, Reader], dict[str, object]] = lambda joint, read: {}
    draw: Callable[[UILayout, Settings], None] = lambda layout, joint: None
    hint: str = "Its Z is the axis."
    display: str = "SINGLE_ARROW"  # of the empty
    size: float = 0.5  # of the empty, as a share of the distance between the ends
    towards_b: Literal["X", "Y", "Z", ""] = "X"  # a new joint's axis that leads to B, if any
    # A new joint's matrix, from those of the hinges that hold its ends, if they tell.
    between_shafts: Callable[[Matrix, Matrix], Matrix | None] = lambda a, b: None


def switching_on(*switches: str) -> Callable[[Settings, Context], None]:
    """An update for a value that is used as soon as it is set."""

    def update(settings: Settings, _context: Context) -> None:
        for name in switches:
            setattr(settings, name, True)
        edited(settings)

    return update


def travel_of(joint: Settings, turns: bool) -> Freedom:
    limits = (
        (joint.lower_angle, joint.upper_angle) if turns else (joint.lower_shift, joint.upper_shift)
    )
    return Freedom(turns, Z, limits if joint.use_limits else None)


TWIST = {
    "use_twist_limits": switch("Twist Limits", "Stop B's turn about the joint's Z axis"),
    "twist_limits": vector(
        "Twist",
        "The least and the greatest turn about Z from the start",
        (-QUARTER, QUARTER),
        size=2,
        subtype="NONE",
        unit="ROTATION",
        update=switching_on("use_twist_limits"),
    ),
}


def twist_of(joint: Settings) -> Freedom:
    return Freedom(True, Z, joint.twist_limits[:] if joint.use_twist_limits else None)


def read_twist(joint: Settings, read: Reader) -> dict[str, object]:
    return {"twist_limits": read.number("twist_limits")} if joint.use_twist_limits else {}


def draw_twist(layout: UILayout, joint: Settings) -> None:
    layout.prop(joint, "use_twist_limits")
    if joint.use_twist_limits:
        column = layout.column(align=True)
        for index, text in enumerate(("Lower", "Upper")):
            column.prop(joint, "twist_limits", index=index, text=text)
