"""Numbers as people write them, with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from typing import NamedTuple

_SIGNS = str.maketrans("−–’", "--'")
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}


def _form(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}([{grouping} ']\d{{3}})+|\d+"
    return re.compile(rf"[+-]?(({whole})([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?", re.ASCII)


_FORMS = {".": (_form(".", ","), ","), ",": (_form(",", "."), ".")}


class Readings(NamedTuple):
    """What a cell is worth if the decimal mark is a point, and if it is a comma."""

    point: float | None
    comma: float | None

    def mark(self) -> str:
        """The decimal mark that this cell proves, if any."""
        if (self.point is None) == (self.comma is None):
            return ""
        return "," if self.point is None else "."


def readings_of(cell: str) -> Readings:
    """NaN for an empty cell, and None where it is no finite number."""
    text = unicodedata.normalize("NFKC", cell).translate(_SIGNS).strip().lstrip("'").lower()
    if text in _MISSING:
        return Readings(math.nan, math.nan)
    return Readings(_value(text, "."), _value(text, ","))


def _value(text: str, mark: str) -> float | None:
    form, grouping = _FORMS[mark]
    if not form.fullmatch(text):
        return None
    value = float(text.replace(grouping, "").replace(" ", "").replace("'", "").replace(",", "."))
    return value if math.isfinite(value) else None
