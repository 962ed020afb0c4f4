"""Rotation keys, with more of them wherever Blender's interpolation would leave the true turn."""

from typing import NamedTuple

import numpy as np

from ..bridge.rotations import from_channel, from_vectors, multiplied, to_vectors
from .continuity import channel_of, continuous

_TOLERANCE = np.radians(0.2)
_CLOSEST = 0.0105  # frames: Blender merges keys that are closer than 0.01
_PROBE = 0.35  # of the way between keys. Halfway, a quaternion is always right
_QUICK = 1.5  # radians between keys, from which two poses no longer tell the way between them
_SLOW = 1e-4
_INVERSE = np.array([1.0, -1.0, -1.0, -1.0])


class _Spans(NamedTuple):
    """From each key to the next: a steady spin, and the steady turn that makes up the rest."""

    turns: np.ndarray
    spins: np.ndarray  # as rotation vectors
    rests: np.ndarray

    def at(self, span: np.ndarray, share: np.ndarray) -> np.ndarray:
        spun = multiplied(from_vectors(share[:, None] * self.spins[span]), self.turns[span])
        return multiplied(from_vectors(share[:, None] * self.rests[span]), spun)


def _spans(turns: np.ndarray, spins: np.ndarray, seconds: np.ndarray) -> _Spans:
    swept = ((spins[:, 1:] + spins[:, :-1]) / 2 * np.diff(seconds)[:, None]).reshape(-1, 3)
    swept = np.where(np.linalg.norm(swept, axis=1, keepdims=True) > _QUICK, swept, 0.0)
    starts, ends = turns[:, :-1].reshape(-1, 4), turns[:, 1:].reshape(-1, 4)
    spun = multiplied(from_vectors(swept), starts)
    return _Spans(starts, swept, to_vectors(multiplied(ends, spun * _INVERSE)))


def _strays(first: np.ndarray, last: np.ndarray, true: np.ndarray, mode: str) -> np.ndarray:
    pairs = np.stack([first, last], axis=1).reshape(2 * len(first), -1)
    pairs = continuous(pairs, mode, np.arange(0, len(pairs), 2))
    played = from_channel(pairs[::2] + _PROBE * (pairs[1::2] - pairs[::2]), mode)
    return np.abs((played * true).sum(axis=1)) < np.cos(_TOLERANCE / 2)


def _between(
    spans: _Spans, values: np.ndarray, widths: np.ndarray, mode: str
) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Halve spans until they play right. Gives the span, share and value of each new key."""
    angles = np.linalg.norm(spans.spins + spans.rests, axis=1)
    span = np.flatnonzero(angles > _SLOW)
    first, last = (part.reshape(len(angles), -1)[span] for part in (values[:, :-1], values[:, 1:]))
    share, size, found = np.zeros(len(span)), 1.0, []
    while len(span):
        wrong = _strays(first, last, spans.at(span, share + _PROBE * size), mode)
        size /= 2
        wrong = (wrong | (angles[span] * size > _QUICK)) & (widths[span] * size > _CLOSEST)
        span, share = span[wrong], share[wrong]
        middle = channel_of(spans.at(span, share + size), mode)
        found.append((span, share + size, middle))
        first, last = np.concatenate([first[wrong], middle]), np.concatenate([middle, last[wrong]])
        span, share = np.tile(span, 2), np.concatenate([share, share + size])
    return found


def rotation_keys(
    frames: np.ndarray,
    turns: np.ndarray,
    mode: str,
    starts: np.ndarray,
    motion: tuple[np.ndarray, np.ndarray] | None,
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The frames and values for each row of `turns` (objects, frames, 4), going on from `starts`.

    Keys are added only with `motion`: the spins (objects, frames, 3) and the time of each frame.
    """
    objects, count = np.arange(len(turns)), len(frames)
    values = channel_of(turns, mode)
    parts = [
        (objects, np.full(len(turns), -np.inf), starts),
        (np.repeat(objects, count), np.tile(frames, len(turns)), np.concatenate(values)),
    ]
    if motion and count > 1:
        widths = np.tile(np.diff(frames), len(turns))
        for span, share, middle in _between(_spans(turns, *motion), values, widths, mode):
            owner, before = np.divmod(span, count - 1)
            parts.append((owner, frames[before] + share * widths[span], middle))
    owner, at, values = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((at, owner))
    firsts = np.searchsorted(owner[order], objects)
    at, values = at[order], continuous(values[order], mode, firsts).astype(np.float32)
    bounds = zip(firsts + 1, [*firsts[1:], len(at)], strict=True)
    return [(at[first:stop], values[first:stop]) for first, stop in bounds]
