"""Fits a sampled input with quartic pieces, one to a frame where that is enough.

Each frame is fitted by itself. So corners at keys stay sharp, and sampling further ahead never
changes what was fitted before.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray
Piece = tuple[float, Array]  # its first frame, and five rows of values up to the next piece

FRACTIONS = np.linspace(0.0, 1.0, 5)
_SHORTEST = 1 / 32  # frames
_JUST_BEFORE = 1 / 256
_TOLERANCE = 5e-6  # in Blender units, or as a share of a value above 10 or a setting of any size
_FLOAT_NOISE = 4e-7


def weights(at: Any, nodes: Array = FRACTIONS) -> Array:
    """How much each node counts in the polynomial through them, at some fractions."""
    powers = np.vander(np.atleast_1d(at), len(nodes), increasing=True)
    return powers @ np.linalg.inv(np.vander(nodes, increasing=True))


_HALFWAY = weights(FRACTIONS[:4] + 1 / 8)
_CARRIED_ON = weights([1 - _JUST_BEFORE, 1.0], FRACTIONS[:4])


def slack_of(rows: Array, is_setting: Array, noise: Array | float = 0.0) -> Array:
    """How far a fit may be from each column of some samples."""
    size = np.abs(rows).max(axis=0)
    of_places = np.maximum(_TOLERANCE, _FLOAT_NOISE * size)
    return np.where(is_setting, _TOLERANCE * size, of_places + noise)


def fit_frame(
    value: Callable[[float], Array], frame: int, is_setting: Array, noise: Array | float = 0.0
) -> list[Piece]:
    """Halve the frame until each piece is a quartic. A jump at its end belongs to the next one."""
    rows = np.array([value(frame + fraction) for fraction in FRACTIONS])
    slack = slack_of(rows, is_setting, noise)

    def near(difference: Array, times: float = 1.0) -> Array:
        return ~(np.abs(difference) > times * slack)

    def split(start: float, width: float, rows: Array) -> list[Piece]:
        if near(np.diff(rows, 3, axis=0), 8).all():
            return [(start, rows)]
        if width <= _SHORTEST:
            return [(start, rows[0] + FRACTIONS[:, None] * (rows[4] - rows[0]))]
        fine = np.empty((9, rows.shape[1]))
        fine[::2] = rows
        fine[1::2] = [value(start + width * fraction) for fraction in FRACTIONS[:4] + 1 / 8]
        if near(_HALFWAY @ rows - fine[1::2]).all():
            return [(start, rows)]
        return split(start, width / 2, fine[:5]) + split(start + width / 2, width / 2, fine[4:])

    thirds = np.diff(rows, 3, axis=0)
    jumps = near(thirds[0], 8) & ~near(thirds[1], 64)
    if jumps.any():
        before, end = rows[0] + _CARRIED_ON @ (rows[:4] - rows[0])
        jumps &= near(value(frame + 1 - _JUST_BEFORE) - before, 16)
        rows[4, jumps] = np.where(is_setting & near(end, 16), 0.0, end)[jumps]  # not just below 0
    return split(frame, 1.0, rows)


def _hermite_weights() -> Array:
    u = FRACTIONS[:, None]
    here, there = np.eye(6)[2], np.eye(6)[3]
    leaving, arriving = np.array([[1, -8, 0, 8, -1, 0], [0, 1, -8, 0, 8, -1]]) / 12
    change = there - here
    return (
        here + u * change + u * (1 - u) * ((1 - u) * (leaving - change) - u * (arriving - change))
    )


_THROUGH_FRAMES = _hermite_weights()


def fit_whole_frames(
    value: Callable[[float], Array], frame: int, first: int, is_setting: Array
) -> list[Piece]:
    """A smooth piece through an input that exists only at whole frames, from `first` on."""
    known = [value(f) for f in range(max(frame - 2, first), frame + 4)]
    least, greatest, is_switch = np.min(known, 0), np.max(known, 0), np.isin(known, (0, 1)).all(0)
    while len(known) < 6:  # carry the cubic through the first frames backwards
        known.insert(0, 4 * known[0] - 6 * known[1] + 4 * known[2] - known[3])
    rows = known[2] + _THROUGH_FRAMES @ (np.array(known) - known[2])
    settings = np.where(is_switch, known[2], np.clip(rows, least, greatest))
    return [(frame, np.where(is_setting, settings, rows))]


def multiply_pieces(first: Any, second: Any) -> tuple[Array, Array]:
    """The times and values of the product of two tracks of pieces, over the span of both."""
    times = np.union1d(first.times, second.times)
    earliest, latest = max(first.times[0], second.times[0]), min(first.times[-1], second.times[-1])
    times = times[(times >= earliest) & (times <= latest)]
    nodes = times[:-1, None] + FRACTIONS * np.diff(times)[:, None]
    product = 1.0
    for track in (first, second):
        piece = np.searchsorted(track.times, times[:-1], "right") - 1
        at = (nodes - track.times[piece, None]) / np.diff(track.times)[piece, None]
        rows = track.values[piece]
        product = product * (
            rows[:, :1] + weights(at.ravel()).reshape(-1, 5, 5) @ (rows - rows[:, :1])
        )
    return times, product
