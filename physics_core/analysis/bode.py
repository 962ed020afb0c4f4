"""One coordinate's response over a range of frequencies, finely enough to show every peak."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array
from .fitting import Work
from .natural_modes import Modes

_EVEN = 240  # frequencies, besides those around the modes
_MOST_PEAKS = 12
_AROUND = np.array([0.15, 0.5, 1.0, 2.0, 4.0, 9.0])  # in half widths of a mode's peak
_UNDAMPED = 1e-7


class Peak(NamedTuple):
    frequency: float
    gain: float  # infinite if nothing damps it


class Bode(NamedTuple):
    frequencies: Array
    values: Array  # complex
    peaks: list[Peak]

    def phases(self) -> Array:
        """In degrees, without jumps of a whole turn. An undamped resonance adds a lag."""
        angles = np.angle(self.values * np.exp(1e-6j)) - 1e-6
        steps = (np.diff(angles) + math.pi + 1e-6) % math.tau - math.pi - 1e-6
        first = angles[0] - math.tau * (angles[0] > math.pi / 2)
        return np.degrees(first + np.append(0.0, np.cumsum(steps)))


def _summit(gain: Callable[[float], float], low: float, high: float) -> Work[Peak]:
    for _ in range(22):
        left, right = 0.51 * low + 0.49 * high, 0.49 * low + 0.51 * high
        low, high = (low, right) if gain(left) > gain(right) else (left, high)
        yield
    return Peak((low + high) / 2, gain((low + high) / 2))


def bode(
    value_at: Callable[[float], complex],
    modes: Modes,
    shares: Array,
    span: tuple[float, float] | None = None,
) -> Work[Bode]:
    """`shares` is how much each mode moves the coordinate. The span is in Hz."""
    seen = np.flatnonzero(
        (modes.frequencies > 0) & (np.abs(shares) > 1e-9 * np.abs(shares).max(initial=0))
    )
    if span is None:
        rates = modes.frequencies[seen[:_MOST_PEAKS]] if len(seen) else np.ones(1)
        span = float(rates[0]) / 5, float(rates[-1]) * 5
    seen = seen[(modes.frequencies[seen] > span[0]) & (modes.frequencies[seen] < span[1])]
    centres, ratios = modes.frequencies[seen[:40]], modes.damping_ratios[seen[:40]]
    near = centres * (1 + np.outer([*-_AROUND, *_AROUND], ratios.clip(2e-3, 0.1)))
    frequencies = np.union1d(np.geomspace(*span, _EVEN), near[(near > span[0]) & (near < span[1])])
    values = np.zeros(len(frequencies), dtype=complex)
    for i, frequency in enumerate(frequencies.tolist()):
        values[i] = value_at(frequency)
        yield
    gains, peaks = np.abs(values), []
    tops = 1 + np.flatnonzero(gains[1:-1] > np.maximum(gains[:-2], gains[2:]) * (1 + 1e-9))
    for top in np.sort(tops[np.argsort(-gains[tops])[:_MOST_PEAKS]]):
        low, high = frequencies[[top - 1, top + 1]].tolist()
        undamped = centres[(low < centres) & (centres < high) & (ratios < _UNDAMPED)]
        if len(undamped):
            peaks.append(Peak(float(undamped[0]), math.inf))
        else:
            peaks.append((yield from _summit(lambda f: abs(value_at(f)), low, high)))
    return Bode(frequencies, values, peaks)
