"""The state that a cycle of animation brings back to itself, by Anderson's method.

All but a few modes of a chain die within a cycle, so mixing the last few cycles finds the state
in about as many cycles as there are slow modes, however lightly they are damped.
"""

from collections.abc import Sequence

import numpy as np

from .rotations import Flags, Floats, Indices
from .skeleton import Build
from .step import BEND, GIVE, SWING
from .stepper import State

_MEMORY = 12  # cycles
MOST_CYCLES = 60
_PATIENCE = 16  # cycles in which the miss has not halved
_WORSE = 1.5
_CLOSED = 2e-5  # radians, in the bends and in how far they go in `_BEAT`
_GOOD_ENOUGH = 2e-3  # for chains whose contacts come and go, which no mixing makes exact
_BEAT = 0.05  # seconds
_WIDEST_LEAP = 0.5  # radians from where the cycle itself went


class Shooting:
    """`groups` numbers the bones that act on each other."""

    def __init__(self, build: Build, groups: Indices) -> None:
        self._strain = build.strain
        self._groups = [np.flatnonzero(groups == group) for group in np.unique(groups)]
        self._ends: list[Floats] = []
        self._misses: list[Floats] = []
        self.miss = np.full(len(self._groups), np.inf)
        self._least, self._stalled = self.miss, np.zeros(len(self._groups))
        self._usable = np.zeros(len(self._groups), dtype=np.int64)  # the last cycles, to mix

    def _measure(self, history: Floats) -> Floats:
        """What counts of a state, with a row for each bone."""
        swing = history[0][:, :, SWING] * np.array([1.0, _BEAT])[:, None, None]
        swing[:, :, GIVE - BEND.start] *= self._strain
        return np.hstack(swing)  # pyright: ignore

    def take(self, start: State, end: State) -> bool:
        """Note a cycle, and tell whether it closed, or is not going to."""
        miss = self._measure(end.history) - self._measure(start.history)
        self._ends = [*self._ends[-_MEMORY:], end.history.copy()]
        self._misses = [*self._misses[-_MEMORY:], miss]
        before, self.miss = self.miss, np.array([np.abs(miss[b]).max() for b in self._groups])
        # A mix that made things worse was of cycles too far apart for the map to be linear.
        self._usable = np.where(self.miss > _WORSE * before, 1, self._usable + 1)
        gains = self.miss < self._least / 2
        self._least = np.where(gains, self.miss, self._least)
        self._stalled = np.where(gains, 0, self._stalled + 1)
        is_hopeless = self._stalled >= _PATIENCE
        return bool(((self.miss < _CLOSED) | is_hopeless).all())

    def improve(self, end: State) -> None:
        """Turn the end of the last cycle into a better start."""
        all_ends, all_misses = np.array(self._ends), np.array(self._misses)
        for bones, miss, usable in zip(self._groups, self.miss, self._usable, strict=True):
            ends, misses = all_ends[-usable:], all_misses[-usable:]
            if len(ends) < 2 or miss < _CLOSED / 10:
                continue
            changes = (misses[:-1, bones] - misses[-1, bones]).reshape(len(ends) - 1, -1)
            sizes = np.linalg.norm(changes, axis=1) + 1e-300
            weights = np.linalg.lstsq(changes.T / sizes, -misses[-1, bones].ravel(), rcond=1e-4)[0]
            own = ends[:, :, :, bones]
            leap = np.tensordot(weights / sizes, own[:-1] - own[-1], 1)
            widest = np.abs(leap[0, 0, :, BEND]).max()
            end.history[:, :, bones] += leap * (_WIDEST_LEAP / max(widest, _WIDEST_LEAP))

    def unclosed(self, count: int) -> Flags:
        """The bones for which no repeating motion was found."""
        found = np.zeros(count, dtype=bool)
        for bones, miss in zip(self._groups, self.miss, strict=True):
            found[bones] = not miss < _GOOD_ENOUGH
        return found


def close_seam(cycle: list[Floats], chosen: Flags) -> None:
    """Spread what some bones' swings still miss at the end of a cycle over all of it."""
    miss = (cycle[-1][-1, 0] - cycle[0][0, 0]) * chosen[:, None]
    for number, swings in enumerate(cycle):
        shares = (number + np.linspace(0.0, 1.0, len(swings))) / len(cycle)
        swings[:, 0] -= shares[:, None, None] * miss


def tied_groups(tree: Indices, pairs: Sequence[tuple[int, int]]) -> Indices:
    groups = tree.copy()
    for a, b in pairs:
        groups[groups == groups[b]] = groups[a]
    return groups
