"""The tables of bodies and links: a row for each declared setting, then what follows from them."""

from collections import namedtuple
from itertools import accumulate
from typing import Protocol

from ..kernels.primitives import Array, Index, law, number, vector
from ..laws.rotation import Inertia
from ..scene.body_settings import BodySettings
from ..scene.link_settings import LinkSettings
from ..scene.settings import Acts, settings_of


class NamedRows(Protocol):
    """The first row of each field of a table."""

    def __getattr__(self, field: str) -> int: ...


def rows_for(name: str, kind: type, /, **derived: int) -> tuple[NamedRows, int]:
    """Lay out a table for a kind's settings and some more fields, and count its rows."""
    packed = {field: s for field, s in settings_of(kind).items() if s.packed}
    heights = {field: setting.height for field, setting in packed.items()}
    heights |= {setting.rate: setting.height for setting in packed.values() if setting.rate}
    heights |= derived
    *firsts, count = accumulate(heights.values(), initial=0)
    return namedtuple(name, heights)(*firsts), count  # pyright: ignore


BODY, BODY_ROWS = rows_for(
    "BodyRows",
    BodySettings,
    inertia_mean=1,
    slim_axis=3,
    slim_gain=1,
    wide_axis=3,
    wide_gain=1,
    radius=1,  # of gyration
    turn_care=1,  # scales the tolerance on its orientation
    start=3,
    start_orientation=4,
    free=1,  # 0 until released
    follows=1,
    jointed=1,
    agility=1,  # below 1 while a fixed step braces it against turning
    mobility=3,  # 0 along a world axis that is locked
)
LINK, LINK_ROWS = rows_for(
    "LinkRows",
    LinkSettings,  # its axis is in the world; for a twist, in A's axes
    along_axis=1,
    curve_damping=1,  # the steepest slope of its damper curve
    untwisted=4,  # A's orientation in B's axes at the start
)


def link_rows(acts: Acts = ~Acts.NOT) -> list[int]:
    """The rows of the settings that act in any of some ways, or in any way at all."""
    rows = [getattr(LINK, field) for field, s in settings_of(LinkSettings).items() if s.acts & acts]
    return [*rows, LINK.curve_damping] if acts & (Acts.DAMPER | Acts.MOVING) else rows


@law
def inertia_of(body: Array, b: Index) -> Inertia:
    return Inertia(
        number(body, BODY.inertia_mean, b),
        vector(body, BODY.slim_axis, b),
        number(body, BODY.slim_gain, b),
        vector(body, BODY.wide_axis, b),
        number(body, BODY.wide_gain, b),
    )
