"""Simulated time under an animated Time Scale, which is its rate."""

import numpy as np
from numpy.typing import ArrayLike

from .fitting import FRACTIONS, weights

_TO_POWERS = np.linalg.inv(np.vander(FRACTIONS, increasing=True))
_STEADY = 0.05  # a track's piece is split until the rate changes by less than this share in it
_MOST_SPLITS = 16
_INSTANT = 1e-9  # seconds
_HALVINGS = 48


class TimeRamp:
    """`rates` (pieces, 5) are quartics between `frames`, in seconds for each frame."""

    def __init__(self, frames: np.ndarray, rates: np.ndarray, start: float) -> None:
        self._frames, self._rates, self._widths = frames, rates, np.diff(frames)
        self._integrals = self._widths[:, None] * (rates @ _TO_POWERS.T) / np.arange(1, 6)
        self._times = np.append(0.0, np.cumsum(np.maximum(self._integrals.sum(axis=1), 0.0)))
        self._times -= self.seconds(start)
        self._resamplings: dict[bytes, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}

    def _within(self, piece: np.ndarray, share: np.ndarray) -> np.ndarray:
        elapsed = (self._integrals[piece] * share[..., None] ** np.arange(1, 6)).sum(axis=-1)
        return np.clip(self._times[piece] + elapsed, self._times[piece], self._times[piece + 1])

    def seconds(self, frame: ArrayLike) -> np.ndarray:
        """The rate is held outside the frames known."""
        inside = np.clip(frame, self._frames[0], self._frames[-1])
        piece = np.searchsorted(self._frames[:-1], inside, "right") - 1
        beyond = np.subtract(frame, inside)
        held = np.where(beyond < 0, self._rates[0, 0], self._rates[-1, -1])
        share = np.asarray((inside - self._frames[piece]) / self._widths[piece])
        return self._within(piece, share) + held * beyond

    def frame(self, seconds: ArrayLike) -> np.ndarray:
        """The first frame at which a time is reached, among those known."""
        piece = np.clip(np.searchsorted(self._times, seconds) - 1, 0, len(self._widths) - 1)
        share = np.zeros(np.shape(seconds))
        for step in 0.5 ** np.arange(1, _HALVINGS):
            share += step * (self._within(piece, np.asarray(share + step)) < seconds)
        return self._frames[piece] + share * self._widths[piece]

    def _edges(self) -> np.ndarray:
        change = np.ptp(self._rates, axis=1) / np.maximum(self._rates.max(axis=1), 1e-300)
        counts = np.clip(np.ceil(change / _STEADY), 1, _MOST_SPLITS).astype(int)
        piece = np.repeat(np.arange(len(counts)), counts)
        part = np.arange(len(piece)) - (np.cumsum(counts) - counts)[piece]
        edges = self._frames[piece] + self._widths[piece] * part / counts[piece]
        return np.append(edges, self._frames[-1])

    def _resampling(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        edges = np.union1d(frames, self._edges())
        edges = edges[(edges >= frames[0]) & (edges <= min(frames[-1], self._frames[-1]))]
        times = self.seconds(edges)
        lasting = np.flatnonzero(np.diff(times) > _INSTANT)
        if not len(lasting):  # time has not begun to pass
            return np.array([times[0], times[0] + 1]), np.zeros(1, int), weights(np.zeros(5))[None]
        first, last = edges[lasting, None], edges[lasting + 1, None]
        even = times[lasting, None] + np.diff(times)[lasting, None] * FRACTIONS[1:4]
        nodes = np.hstack([first, np.clip(self.frame(even), first, last), last])
        piece = np.searchsorted(frames, first[:, 0], "right") - 1
        shares = (nodes - frames[piece, None]) / np.diff(frames)[piece, None]
        times = np.append(times[lasting], times[lasting[-1] + 1])
        return times, piece, weights(shares.ravel()).reshape(-1, 5, 5)

    def pieces(self, frames: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Quartics (pieces, 5, width) of the frame, as quartics of time and their bounds."""
        if (key := frames.tobytes()) not in self._resamplings:
            self._resamplings[key] = self._resampling(frames)
        times, piece, mix = self._resamplings[key]
        rows = rows[piece]
        if rows.shape[-1] == 4:  # q and −q are one rotation
            rows = rows * np.where((rows * rows[:, 2:3]).sum(axis=2, keepdims=True) < 0, -1, 1)
        values = rows[:, :1] + mix @ (rows - rows[:, :1])
        if rows.shape[-1] == 1:  # most settings may not be negative
            values = np.where((rows >= 0).all(axis=1, keepdims=True), values.clip(0), values)
        return times, values
