"""Round numbers for axes and legends."""

import math

import numpy as np

from ..bridge.values import Array

NOISE = 1e-11


def round_up(value: float) -> float:
    """The least of 1, 2 and 5 times a power of ten that is no smaller."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(power * m for m in (1, 2, 5, 10) if power * m >= value * (1 - 1e-9))


def extent(values: list[Array]) -> tuple[float, float]:
    """A range around all finite values. It does not magnify the rounding noise of a constant."""
    finite = np.concatenate([np.zeros(0), *(v[np.abs(v) < 1e30] for v in values)])
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (-1.0, 1.0)
    size = max(abs(low), abs(high))
    if size < NOISE:
        return -1.0, 1.0
    half = max((high - low) * 0.54, 1e-5 * size)
    return (low + high) / 2 - half, (low + high) / 2 + half


def ticks(low: float, high: float, most: float) -> list[tuple[float, str]]:
    """Round values in a range, with labels that tell them apart."""
    step = round_up((high - low) / max(most, 2))
    size, last_digit = max(abs(low), abs(high)), math.floor(math.log10(step) + 1e-9)
    if 1e-3 <= size < 1e6:
        form = f".{max(-last_digit, 0)}f"
    else:
        form = f".{max(math.floor(math.log10(size)) - last_digit, 0)}e"
    numbers = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [(n * step, format(n * step, form).replace("-", "−") if n else "0") for n in numbers]


def log_ticks(low: float, high: float, most: float) -> list[tuple[float, str]]:
    """Round values, where the range and the places are powers of ten."""
    if high - low < 1:
        return [(math.log10(v), label) for v, label in ticks(10**low, 10**high, most) if v > 0]
    each = (high - low) / max(most, 2)
    digits = (1, 2, 5) if each < 0.42 else (1,)
    powers = range(math.floor(low), math.ceil(high) + 1, math.ceil(each))
    values = [digit * 10.0**power for power in powers for digit in digits]
    places = [(math.log10(value), f"{value:g}".replace("e-0", "e−")) for value in values]
    return [place for place in places if low - 1e-9 <= place[0] <= high + 1e-9]


def format_number(value: float) -> str:
    """Four digits, as a reading."""
    if not math.isfinite(value):
        return "–"
    return (f"{value:,.0f}" if 1e3 <= abs(value) < 1e7 else f"{value + 0.0:.4g}").replace("-", "−")
