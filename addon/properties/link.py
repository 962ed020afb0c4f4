"""`object.springworks.link`"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Context

from ..engine import declarations
from ..problems import log
from .declared import Settings, with_declared
from .fields import (
    NO_KEYS,
    Definition,
    Option,
    choice,
    derived,
    hidden,
    number,
    pointer,
    signed,
    switch,
    text,
    vector,
)
from .hooks import edited, hooks

KINDS = (
    (
        "LINEAR",
        "Linear",
        "A spring that measures and pulls along one world axis",
        "EMPTY_SINGLE_ARROW",
        1,
    ),
    ("SPRING_3D", "3D Spring", "A spring along the line between its ends: k·e", "MOD_SCREW", 2),
    ("CUBIC", "Cubic", "A spring that stiffens as it stretches: k·e³", "IPO_CUBIC", 3),
    ("DAMPER", "Damper", "Resists the speed of stretching: c·de/dt", "FORCE_DRAG", 4),
    ("KELVIN_VOIGT", "Kelvin–Voigt", "A spring and a damper side by side", "FORCE_HARMONIC", 5),
    ("CORD", "Cord", "An elastic cord, which has no force while slack", "CURVE_PATH", 6),
    ("CUSTOM", "Custom", "Linear, quadratic and cubic terms, or a drawn curve", "FCURVE", 7),
    (
        "TORSION",
        "Torsion",
        "A spring and a damper against turning about an axis",
        "FORCE_VORTEX",
        8,
    ),
    ("MAXWELL", "Maxwell", "A spring and a damper in series, which creeps", "IPO_LINEAR", 9),
    ("STANDARD_SOLID", "Standard Solid", "A Maxwell link beside a spring", "IPO_EASE_OUT", 10),
)

_TERMS = {
    "LINEAR": ("stiffness",),
    "SPRING_3D": ("stiffness",),
    "CUBIC": ("cubic_stiffness",),
    "DAMPER": ("damping",),
    "KELVIN_VOIGT": ("stiffness", "damping"),
    "CORD": ("quadratic_stiffness",),
    "CUSTOM": ("stiffness", "quadratic_stiffness", "cubic_stiffness", "damping"),
    "TORSION": ("stiffness", "damping"),
    "MAXWELL": ("stiffness", "damping"),
    "STANDARD_SOLID": ("stiffness", "series_stiffness", "damping"),
}
TERMS = {term for terms in _TERMS.values() for term in terms}
_SPRING_TERMS = ("stiffness", "quadratic_stiffness", "cubic_stiffness")
IN_SERIES = ("MAXWELL", "STANDARD_SOLID")
GAUGES = {name: f"Springworks {name.title()}" for name in ("length", "angle", "tension")}
"""The custom properties that hold a link's readouts for drivers."""
AXES = {"X": (1.0, 0.0, 0.0), "Y": (0.0, 1.0, 0.0), "Z": (0.0, 0.0, 1.0)}


def terms_of(link: Settings) -> tuple[str, ...]:
    """The coefficients in this link's law. It ignores the others."""
    terms = _terms_of_kind(link)
    if link.spring_table and link.kind != "MAXWELL":
        terms = tuple(term for term in terms if term not in _SPRING_TERMS)
    if link.damper_table and link.kind not in IN_SERIES:
        terms = tuple(term for term in terms if term != "damping")
    return terms


def _terms_of_kind(link: Settings) -> tuple[str, ...]:
    kind = link.kind
    if kind == "CORD" and link.cord_law == "LINEAR":
        return ("stiffness",)
    if kind == "CUSTOM" and link.use_curve:
        return ("damping",)
    return _TERMS.get(kind, ())


def _rest_length_typed(link: Settings, _context: Context) -> None:
    link.auto_rest_length = False


def _frequency(link: Settings) -> float:
    return math.sqrt(max(link.stiffness, 0.0) / hooks.moved_inertia(link.id_data)) / math.tau


def _critical_damping(link: Settings) -> float:
    return 2 * math.sqrt(max(link.stiffness, 0.0) * hooks.moved_inertia(link.id_data))


def _damping_ratio(link: Settings) -> float:
    critical = _critical_damping(link)
    return link.damping / critical if critical and "damping" in terms_of(link) else 0.0


def _set_damping_ratio(link: Settings, ratio: float) -> None:
    link.damping = ratio * _critical_damping(link)


def _set_frequency(link: Settings, frequency: float) -> None:
    ratio = _damping_ratio(link)
    link.stiffness = hooks.moved_inertia(link.id_data) * (math.tau * frequency) ** 2
    if ratio:
        _set_damping_ratio(link, ratio)


def _readout(name: str, label: str, description: str, **options: Option) -> Definition:
    """It has a setter only because a read-only field lacks Copy as New Driver in its menu."""

    def refuse(link: Settings, _value: float) -> None:
        message = 'Springworks: the %s of link "%s" is a readout. Change its settings instead.'
        log.warning(message, name, link.id_data.name)

    return derived(
        label,
        f"{description}. A readout, which drivers can read but which cannot be set",
        get=lambda link: hooks.reading(link.id_data, name),
        set=refuse,
        **options,
    )


_fitting: list[None] = []


@contextmanager
def fitting_looks() -> Iterator[None]:
    """What is set meanwhile is not the user's typing."""
    _fitting.append(None)
    try:
        yield
    finally:
        _fitting.pop()


def _look_picked(link: Settings, _context: Context) -> None:
    if not _fitting:
        hooks.look_changed(link.id_data, False)


def _kind_picked(link: Settings, context: Context) -> None:
    edited(link)
    _look_picked(link, context)


def _material_picked(link: Settings, _context: Context) -> None:
    hooks.look_changed(link.id_data, True)


def _size_typed(link: Settings, _context: Context) -> None:
    if not _fitting:
        with fitting_looks():
            link.auto_size = False
        hooks.look_changed(link.id_data, True)


def _size(name: str, description: str, default: float, **options: Option) -> Definition:
    return number(name, description, default, update=_size_typed, **NO_KEYS, **options)


def _point_typed(end: str) -> Callable[[Settings, Context], None]:
    def update(link: Settings, _context: Context) -> None:
        setattr(link, f"use_point_{end}", True)
        edited(link)

    return update


def _point(end: str) -> Definition:
    description = "Where the link is attached, in the space of the object or bone"
    return vector("Point", description, subtype="TRANSLATION", update=_point_typed(end))


@with_declared(declarations.LINK)
class LinkSettings(Settings):
    kind: choice(
        "Kind",
        "The link's law",
        (("NONE", "None", "Not a link", "X", 0), *KINDS),
        update=_kind_picked,
    )
    object_a: pointer("End A", "The object at one end")
    object_b: pointer("End B", "The object at the other end")
    bone_a: text("Bone", "The bone of end A that holds the link")
    bone_b: text("Bone", "The bone of end B that holds the link")
    hooked_bone_a: hidden(bpy.props.StringProperty)
    hooked_bone_b: hidden(bpy.props.StringProperty)
    recording: hidden(bpy.props.StringProperty)
    use_point_a: switch("Off Center", "Attach to a point of A instead of its center of mass")
    use_point_b: switch("Off Center", "Attach to a point of B instead of its center of mass")
    point_a: _point("a")
    point_b: _point("b")

    auto_rest_length: switch("Rest at Start", "Take the rest length from the start pose", True)
    rest_length: number(
        "Rest Length",
        "The length at which it has no force",
        1.0,
        subtype="DISTANCE",
        update=_rest_length_typed,
    )
    rest_angle: signed("Rest Angle", "The turn from the start with no torque", subtype="ANGLE")
    axis: choice(
        "Axis",
        "The world axis that it acts along or about, at the start",
        (
            ("X", "X", "The world's X axis", 0),
            ("Y", "Y", "The world's Y axis", 1),
            ("Z", "Z", "The world's Z axis", 2),
            ("CUSTOM", "Other", "A typed direction", 3),
        ),
        default="Z",
    )
    custom_axis: vector("Direction", "The axis, in the world at the start", (0, 0, 1))
    cord_law: choice(
        "Law",
        "The tension of the stretched cord",
        (("QUADRATIC", "k·e²", "Stiffens as it stretches", 0), ("LINEAR", "k·e", "Hooke's law", 1)),
    )
    use_curve: switch("Drawn Curve", "Take the tension from a curve instead of the three terms")
    curve: pointer("Curve", "The node group that holds the drawn curve", bpy.types.NodeTree)
    curve_stretch: number("Stretch at 1", "The stretch at X = 1", 1.0, subtype="DISTANCE")
    curve_force: number("Tension at 1 (N)", "The tension at Y = 1", 10.0)

    spring_table: text("Spring Table", "Measured [stretch, tension] pairs in SI units, as JSON")
    damper_table: text("Damper Table", "Measured [speed, tension] pairs in SI units, as JSON")

    compression_damping: number("Compression (N·s/m)", "Damping while the link shortens")

    display: choice(
        "Display",
        "How the link looks",
        (
            ("MODEL", "Model", "A coil, a damper, a rope or a spiral, to suit the kind", 2),
            ("LINE", "Line", "A line between the ends, which is quicker to draw", 1),
            ("NONE", "None", "Invisible, and costs nothing per frame", 0),
        ),
        default="MODEL",
        update=_look_picked,
    )
    radius: _size("Radius", "Of the coil, the cylinder or the spiral", 0.1, subtype="DISTANCE")
    wire: _size("Wire", "The thickness of the wire, rod, rope or line", 0.02, subtype="DISTANCE")
    turns: _size(
        "Turns",
        "Of the coil, the spiral or the rope's strands",
        8.0,
        min=1,
        max=1000,
        step=100,
        precision=1,
    )
    auto_size: switch("Fit to Ends", "Size the look to the two ends", True, update=_look_picked)
    material: pointer(
        "Material",
        "Of the coil, cylinder, rope or line, in place of the usual one",
        bpy.types.Material,
        update=_material_picked,
    )

    frequency: derived(
        "Frequency (Hz)",
        "Natural frequency of this link alone with its two ends. Sets k",
        get=_frequency,
        set=_set_frequency,
        min=0.001,
        soft_max=50.0,
    )
    damping_ratio: derived(
        "Damping Ratio",
        "0 rings for ever, and 1 just fails to overshoot. Sets c",
        get=_damping_ratio,
        set=_set_damping_ratio,
        min=0.0,
        soft_max=2.0,
    )
    length: _readout("length", "Length", "At the frame shown", subtype="DISTANCE")
    angle: _readout("angle", "Angle", "At the frame shown", subtype="ANGLE")
    tension: _readout("tension", "Tension (N)", "At the frame shown; positive pulls")
