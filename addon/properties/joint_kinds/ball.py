import math

from bpy.types import UILayout

from ..declared import Settings
from ..fields import number, switch
from .kind import (
    QUARTER,
    TWIST,
    Freedom,
    Kind,
    Reader,
    X,
    Y,
    draw_twist,
    read_twist,
    switching_on,
    twist_of,
)

_CONE = {
    "use_cone": switch("Cone", "Keep B's swing within a cone about the joint's Z axis"),
    "cone": number(
        "Half Angle",
        "How far the Z axis can swing from where it starts",
        QUARTER,
        subtype="ANGLE",
        soft_max=math.pi,
        update=switching_on("use_cone"),
    ),
}


def _freedoms(joint: Settings) -> list[Freedom]:
    twist = twist_of(joint)
    if joint.use_cone:
        return [twist._replace(cone=joint.cone)]
    return [Freedom(True, X), Freedom(True, Y), twist]


def _arguments(joint: Settings, read: Reader) -> dict[str, object]:
    return read_twist(joint, read) | ({"cone": read.number("cone")} if joint.use_cone else {})


def _draw(layout: UILayout, joint: Settings) -> None:
    layout.prop(joint, "use_cone")
    if joint.use_cone:
        layout.prop(joint, "cone")
    draw_twist(layout, joint)


KIND = Kind(
    "Ball",
    "Turns freely about a point",
    "SPHERE",
    1,
    _freedoms,
    settings=_CONE | TWIST,
    arguments=_arguments,
    draw=_draw,
    display="SPHERE",
    size=0.1,
    towards_b="Z",
)
