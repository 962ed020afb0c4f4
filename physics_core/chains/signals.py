"""Settings that may be tracks, read at the times of all the steps of an interval at once."""

from collections.abc import Sequence

import numpy as np

from ..scene.settings import Varying
from ..scene.track import Pieces, Track, pieces_of
from .rotations import Floats

_JUST_AFTER = 1e-9  # seconds: a jump at a frame counts at that frame, whatever the rounding
_POWERS = np.arange(5)


def _read(pieces: Pieces, times: Floats) -> Floats:
    bounds = pieces.times
    number = np.searchsorted(bounds[1:-1], times + _JUST_AFTER, "right")
    start = bounds[number]
    fraction = np.clip((times - start) / (bounds[number + 1] - start), 0.0, 1.0)
    values = (fraction[:, None, None] ** _POWERS @ pieces.powers[number])[:, 0]
    values[times + _JUST_AFTER >= bounds[-1]] = pieces.last
    return values


class Signals:
    def __init__(self, values: Sequence[Varying], width: int = 1) -> None:
        self._still = np.zeros((1, len(values), width))
        self._tracks: list[tuple[int, Pieces]] = []
        for number, value in enumerate(values):
            if not isinstance(value, Track):
                self._still[0, number] = value
            elif len((pieces := pieces_of(value)).powers):
                self._tracks.append((number, pieces))
            else:
                self._still[0, number] = pieces.first

    def at(self, times: Floats) -> Floats:
        """(times, values, width)"""
        found = self._still.repeat(len(times), axis=0)
        for number, pieces in self._tracks:
            found[:, number] = _read(pieces, times)
        return found
