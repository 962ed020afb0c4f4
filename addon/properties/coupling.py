"""`object.springworks.coupling`: gears, a belt, or a rack and its pinion, between two joints."""

from collections.abc import Callable

from bpy.types import Context, Object

from .access import is_joint
from .declared import Settings
from .fields import NO_KEYS, Definition, choice, number, pointer, signed, switch, whole
from .hooks import edited

KINDS = (
    ("GEARS", "Gears", "The wheels turn against each other, or one drives a rack", "SETTINGS", 1),
    ("RING", "Ring Gear", "One wheel runs inside the other", "PROP_CON", 2),
    ("BELT", "Belt", "The wheels turn the same way, as with a belt or a chain", "LINKED", 3),
)
_SOURCES = (
    ("TYPED", "Ratio", "Type the travel of joint B for one unit of that of joint A", 0),
    ("TEETH", "Teeth", "Work the ratio out from tooth counts", 1),
    ("RADII", "Radii", "Work the ratio out from the wheels' pitch radii", 2),
)


def _choosing(source: str) -> Callable[[Settings, Context], None]:
    """A number that is set is the one that is used."""

    def update(coupling: Settings, _context: Context) -> None:
        coupling.source = source
        edited(coupling)

    return update


def _joint(side: str) -> Definition:
    def poll(_coupling: Settings, obj: Object) -> bool:
        return is_joint(obj)

    return pointer(f"Joint {side}", "A hinge, slider, cylinder or screw", poll=poll)


def _teeth(side: str) -> Definition:
    description = f"Of the wheel on joint {side}"
    return whole(f"Teeth {side}", description, 20, soft_min=1, update=_choosing("TEETH"))


def _length(name: str, description: str, default: float, source: str) -> Definition:
    update = _choosing(source)
    return number(name, description, default, subtype="DISTANCE", update=update, **NO_KEYS)


class CouplingSettings(Settings):
    kind: choice("Kind", "What joins the two", (("NONE", "None", "Not a coupling", "X", 0), *KINDS))
    joint_a: _joint("A")
    joint_b: _joint("B")
    source: choice("Ratio From", "Where the ratio comes from", _SOURCES)
    ratio: signed(
        "Ratio",
        "The travel of joint B for one unit of that of joint A, each in rad or m",
        1.0,
        update=_choosing("TYPED"),
        **NO_KEYS,
    )
    teeth_a: _teeth("A")
    teeth_b: _teeth("B")
    tooth_pitch: _length("Tooth Pitch", "From one of the rack's teeth to the next", 0.01, "TEETH")
    radius_a: _length("Radius A", "The pitch radius of the wheel on joint A", 1.0, "RADII")
    radius_b: _length("Radius B", "The pitch radius of the wheel on joint B", 1.0, "RADII")
    reverse: switch("Reverse", "Turn B the other way, as with an idler or a crossed belt")
    collide: switch("Wheels Collide", "Let the two wheels touch, if both have a collision shape")
