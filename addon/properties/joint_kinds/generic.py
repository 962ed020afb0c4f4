from collections.abc import Callable

from bpy.types import UILayout

from ..declared import Settings
from ..fields import choice, vector
from .kind import QUARTER, Freedom, Kind, Reader

_MOTIONS = ("shift", "turn")
_MODES = (
    ("FREE", "Free", "Moves freely", 0),
    ("LOCKED", "Locked", "Does not move", 1),
    ("LIMITED", "Limited", "Moves between two limits", 2),
)
_SETTINGS = {
    f"{motion}_{axis}": choice(
        f"{motion} {axis}".title(),
        "What B may do, in the joint's own axes",
        _MODES,
        default="LOCKED",
    )
    for motion in _MOTIONS
    for axis in "xyz"
} | {
    "lower_shifts": vector("Lower", "The least shifts", (-1.0,) * 3, subtype="TRANSLATION"),
    "upper_shifts": vector("Upper", "The greatest shifts", (1.0,) * 3, subtype="TRANSLATION"),
    "lower_turns": vector("Lower", "The least turns", (-QUARTER,) * 3, subtype="EULER"),
    "upper_turns": vector("Upper", "The greatest turns", (QUARTER,) * 3, subtype="EULER"),
}


def _axes(joint: Settings, motion: str, read: Callable) -> list:
    """For each axis: "free", "locked" or its limits."""
    limits = zip(read(f"lower_{motion}s"), read(f"upper_{motion}s"), strict=True)
    modes = [getattr(joint, f"{motion}_{axis}").lower() for axis in "xyz"]
    return [pair if mode == "limited" else mode for mode, pair in zip(modes, limits, strict=True)]


def _freedoms(joint: Settings) -> list[Freedom]:
    return [
        Freedom(motion == "turn", axis, None if mode == "free" else mode)
        for motion in _MOTIONS
        for axis, mode in enumerate(_axes(joint, motion, lambda name: getattr(joint, name)))
        if mode != "locked"
    ]


def _arguments(joint: Settings, read: Reader) -> dict[str, object]:
    return {
        "cross_axis": read.x_axis,
        "shifts": _axes(joint, "shift", read.length),
        "turns": _axes(joint, "turn", read.number),
    }


def _draw(layout: UILayout, joint: Settings) -> None:
    for motion in _MOTIONS:
        column = layout.column(align=True)
        for i, axis in enumerate("xyz"):
            row = column.split(factor=0.4, align=True)
            row.label(text=f"{motion} {axis}".title())
            row.prop(joint, f"{motion}_{axis}", text="")
            if getattr(joint, f"{motion}_{axis}") == "LIMITED":
                row = column.row(align=True)
                for end in ("lower", "upper"):
                    row.prop(joint, f"{end}_{motion}s", index=i, text="")


KIND = Kind(
    "Generic",
    "Each of six axes is free, locked or limited",
    "EMPTY_AXIS",
    5,
    _freedoms,
    settings=_SETTINGS,
    arguments=_arguments,
    draw=_draw,
    hint="Its own axes are the joint's.",
    display="ARROWS",
    towards_b="",
)
