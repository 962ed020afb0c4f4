"""What the heading of a column of measurements says: which quantity, and in which unit."""

import math
import re
import unicodedata
from typing import NamedTuple


class Quantity(NamedTuple):
    label: str
    names: str  # a pattern for its heading: in lower case, without the unit, in single spaces
    units: dict[str, float]  # as written, and in SI units


class Heading(NamedTuple):
    name: str
    unit: str


def _spelled(*units: tuple[str, float]) -> dict[str, float]:
    return {name: size for names, size in units for name in names.split()}


SECONDS = _spelled(
    ("s sec secs second seconds", 1.0),
    ("ms msec millisecond milliseconds", 1e-3),
    ("μs us microseconds", 1e-6),
    ("ns nanoseconds", 1e-9),
    ("min minute minutes", 60.0),
    ("h hour hours", 3600.0),
)
METRES = _spelled(
    ("m metre metres meter meters", 1.0),
    ("dm", 0.1),
    ("cm centimetres centimeters", 0.01),
    ("mm millimetres millimeters", 1e-3),
    ("μm um", 1e-6),
    ("km", 1e3),
    ("in inch inches", 0.0254),
    ("ft foot feet", 0.3048),
)
RADIANS = _spelled(("rad radians", 1.0), ("° deg degree degrees", math.pi / 180))
NEWTONS = _spelled(
    ("n newton newtons", 1.0), ("mN", 1e-3), ("kn", 1e3), ("kgf", 9.80665), ("lbf", 4.4482216152605)
)


def _per_second(units: dict[str, float]) -> dict[str, float]:
    times = ("s", "sec", "min", "h")
    return {f"{name}/{per}": size / SECONDS[per] for name, size in units.items() for per in times}


_PLACE = "(position|pos|displacement|location|coordinate)"
_TORQUES = {
    f"{force}{dot}{arm}": NEWTONS[force] * METRES[arm]
    for force in ("n", "kn", "lbf")
    for arm in ("m", "cm", "mm", "in", "ft")
    for dot in ("·", "", "*", ".", "-")
}
TIME = Quantity("time", "t|times?|time ?stamp|(elapsed )?time( elapsed)?|seconds elapsed", SECONDS)
AXES = tuple(
    Quantity(axis, f"({_PLACE} ?)?{axis}( ?{_PLACE}| axis| of .+)?", METRES) for axis in "xyz"
)
DISTANCE = Quantity("position", f"{_PLACE}|distance|height|elevation", METRES)
STRETCH = Quantity(
    "stretch", "(stretch|extension|elongation|displacement|deflection)( of .+)?|x|e", METRES
)
SPEED = Quantity("speed", "speed|velocity|rate|v", _per_second(METRES))
FORCE = Quantity("force", "(force|tension|load)( of .+)?|f", NEWTONS)
TWIST = Quantity("angle", "angle|twist( of .+)?|rotation|θ", RADIANS)
SPIN = Quantity(
    "speed", "(angular )?(speed|velocity)|rate|ω", _per_second(RADIANS) | {"rpm": math.tau / 60}
)
TORQUE = Quantity("torque", "(torque|moment)( of .+)?", _TORQUES)

_BRACKETED = re.compile(r"(.*)[(\[{]([^(\[{]*)[)\]}]")
_OF_A_RUN = re.compile(r"(?:[^:]+: )?([^:(]+)\(([^()]+)\)(?: run #?\d+)?", re.IGNORECASE)
_BEFORE_UNIT = re.compile(r" in | ?[/,] ?| ")


def _plain(text: str) -> str:
    return " ".join(re.sub("[_:#]", " ", unicodedata.normalize("NFKC", text)).split())


def size_of(unit: str, quantity: Quantity) -> float | None:
    """In SI units, which no unit at all stands for. None if it is no unit of this quantity."""
    unit = _plain(unit).strip("()[]").replace(" ", "")
    return quantity.units.get(unit, quantity.units.get(unit.lower())) if unit else 1.0


def read_heading(cell: str, quantity: Quantity) -> Heading | None:
    """None unless it names the quantity. A unit in brackets is returned even if it is unknown."""
    text = _plain(cell)
    if bracketed := _BRACKETED.fullmatch(text):
        readings = [Heading(bracketed[1].strip(), bracketed[2])]
    else:
        parted = [Heading(text[: m.start()], text[m.end() :]) for m in _BEFORE_UNIT.finditer(text)]
        readings = [*(one for one in parted if size_of(one.unit, quantity)), Heading(text, "")]
    if (of_run := _OF_A_RUN.fullmatch(cell)) and size_of(of_run[2], quantity):
        readings.append(Heading(_plain(of_run[1]), of_run[2]))
    names = quantity.names
    return next((one for one in readings if re.fullmatch(names, _unhyphenated(one.name))), None)


def _unhyphenated(name: str) -> str:
    return name.lower().replace("-", " ").replace(".", " ").strip()
