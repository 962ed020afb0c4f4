"""A value that changes with time."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..kernels.primitives import Array
from . import checks, splines


class Pieces(NamedTuple):
    """A track as quartics. `times` has one entry more than `powers` (pieces, 5, width)."""

    times: Array
    powers: Array
    first: Array
    last: Array

    def at(self, time: float, arriving: bool = False) -> tuple[Array, Array]:
        """The value and its rate, just after `time` or, when `arriving`, just before it."""
        piece = int(np.searchsorted(self.times, time, "left" if arriving else "right")) - 1
        if not 0 <= piece < len(self.powers):
            return (self.first if piece < 0 else self.last), 0.0 * self.first
        width = self.times[piece + 1] - self.times[piece]
        terms = ((time - self.times[piece]) / width) ** np.arange(5)
        powers = self.powers[piece]
        return terms @ powers, (terms[:4] * np.arange(1, 5)) @ powers[1:] / width


@dataclass(eq=False)
class Track:
    """A number, vector or orientation over time, held before the first time and after the last.

    `interpolation` is `"cubic"` (a smooth spline), `"linear"` or `"step"`. With `"pieces"`,
    `values` has a row for each gap between times: five values at even spacing, ends included.
    Each gap is then a quartic of its own, so the track may have corners and jumps.
    """

    times: Any
    values: Any
    interpolation: str = "cubic"

    def __post_init__(self) -> None:
        self.check("Track")

    def check(self, item: str) -> None:
        kinds = ("cubic", "linear", "step", "pieces")
        if self.interpolation not in kinds:
            checks.refuse(item, "interpolation", f"one of {kinds}", self.interpolation)
        self.times = checks.rising(item, "times", self.times)
        self.values = checks.array(item, "values", self.values, "numbers or rows of numbers")
        count = len(self.times)
        lead = (count - 1, 5) if self.interpolation == "pieces" else (count,)
        if lead[0] < 1:
            checks.refuse(item, "times", "enough to hold a value", self.times.tolist())
        if self.values.shape[: len(lead)] != lead or self.values.ndim > len(lead) + 1:
            wanted = f"of a shape that starts with {lead}, to match the times"
            checks.refuse(item, "values", wanted, self.values.shape)

    def _rows(self) -> Array:
        lead = 2 if self.interpolation == "pieces" else 1
        return self.values.reshape(*self.values.shape[:lead], -1)


def width_of(track: Track) -> int:
    return track._rows().shape[-1]


def pieces_of(track: Track) -> Pieces:
    """Four components are a quaternion, and are interpolated as a rotation."""
    times, values = track.times, track._rows()
    is_rotation = values.shape[-1] == 4
    if is_rotation:
        values = values / np.linalg.norm(values, axis=-1, keepdims=True)
        flat = values.reshape(-1, 4)
        opposed = np.einsum("ij,ij->i", flat[1:], flat[:-1]) < 0
        flat[1:] *= np.cumprod(np.where(opposed, -1.0, 1.0))[:, None]
        values = flat.reshape(values.shape)
    if track.interpolation == "pieces":
        return Pieces(times, splines.powers(values), values[0, 0], values[-1, -1])
    if is_rotation:
        times, samples = splines.rotation_pieces(times, values, track.interpolation)
    else:
        samples = splines.value_pieces(times, values, track.interpolation)
    return Pieces(times, splines.powers(samples), values[0], values[-1])


def varying(item: str, field: str, value: Any, width: int = 1, least: float = -np.inf) -> Any:
    """Check a field that takes a constant or a track. A width of 4 means an orientation."""
    if not isinstance(value, Track):
        if width == 1:
            return checks.scalar(item, field, value, least)
        check = checks.unit if width == 4 else checks.components
        return check(item, field, value, width)
    value.check(f"{item}: the track of {field}")
    if width_of(value) != width:
        checks.refuse(item, field, f"a track of {width} number(s) at each time", width_of(value))
    checks.scalar(item, field, float(value.values.min()), least)
    if width == 4 and np.linalg.norm(value.values, axis=-1).min() < 1e-9:
        checks.refuse(item, field, "a track of quaternions of a length above zero", 0)
    return value
