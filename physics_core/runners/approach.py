"""Which bodies meet something along a path that was tried as if they could not."""

import math

import numpy as np

from ..contact.arrays import dot, norm
from ..contact.proximity import Gaps, Proximity
from ..kernels.primitives import Array
from ..laws.rotation import orientation_rate
from ..laws.vectors import TINY, rotate
from ..model.tables import MOTION

_TURN = 0.1  # rad between two looks at a pair that might meet
_STRIDE = 0.25  # likewise, of the pair's thickness
_MOST_LOOKS = 64  # a pair that needs more is taken to meet


class Path:
    """Cubics through `nodes` (13, samples, nodes), which are `interval` seconds apart."""

    def __init__(self, nodes: Array, interval: float) -> None:
        self.nodes, self._interval = nodes, interval
        self._turn, self._spin = nodes[MOTION.orientation : MOTION.velocity], nodes[MOTION.spin :]
        place = nodes[: MOTION.orientation] - nodes[: MOTION.orientation, :1]
        lead = nodes[MOTION.velocity : MOTION.spin] * (interval / 3)
        self.hull = np.hstack([place, (place + lead)[:, :-1], (place - lead)[:, 1:]])
        """Bézier's control points, from the start. The path lies within them."""

    def angle(self, round_about: Array) -> Array:
        """A bound on how far each node turns, leaving out spin about the given axes of its own."""
        spin = self._spin
        if round_about.any():
            axis = np.array(rotate(tuple(self._turn), tuple(round_about)))
            spin = spin - axis * dot(axis, spin)
        rate = norm(spin)
        return np.maximum(rate[:-1], rate[1:]).sum(axis=0) * self._interval

    def pose(self, fraction: float) -> Array:
        place = fraction * (self.nodes.shape[1] - 1)
        k = min(int(place), self.nodes.shape[1] - 2)
        gone, ends = place - k, self.nodes[:, k : k + 2].copy()
        turn = ends[MOTION.orientation : MOTION.velocity]
        turn[:, 1] *= np.copysign(1.0, (turn[:, 0] * turn[:, 1]).sum(axis=0))
        turning = orientation_rate(tuple(turn), tuple(ends[MOTION.spin :]))
        rates = np.concatenate([ends[MOTION.velocity : MOTION.spin], turning]) * self._interval
        start, change = ends[: MOTION.velocity, 0], np.diff(ends[: MOTION.velocity], axis=1)[:, 0]
        bulge = (1 - gone) * (rates[:, 0] - change) - gone * (rates[:, 1] - change)
        pose = start + gone * (change + (1 - gone) * bulge)
        pose[MOTION.orientation :] /= np.linalg.norm(pose[MOTION.orientation :], axis=0)
        return pose


def _ends(pairs: Gaps, chosen: Array, asked: Array) -> Array:
    marked = np.zeros_like(asked)
    marked[pairs.a[chosen]] = marked[pairs.b[chosen]] = True
    return marked & asked


def touched(proximity: Proximity, path: Path, asked: Array) -> Array:
    """Marks those of the asked nodes that touch something somewhere on the path.

    Most pairs are cleared by a bound on how far they can close. The rest are looked at on the way.
    """
    angle = path.angle(proximity.axis)
    swept = proximity.radius * np.minimum(angle, 2.0)
    near = proximity.gaps(path.nodes[:, 0], norm(path.hull).max(axis=0) + swept, asked)
    if not len(near.a):
        return np.zeros_like(asked)
    a, b = near.a, near.b
    relative = path.hull[:, :, a] - path.hull[:, :, b]
    may_meet = dot(relative, near.normal[:, None]).max(axis=0) + swept[a] + swept[b] >= near.gap

    angle *= proximity.radius > 0.0
    way = norm(relative).max(axis=0) + (proximity.radius * angle)[[a, b]].sum(axis=0)
    strides = way / (_STRIDE * proximity.thickness[[a, b]].sum(axis=0) + TINY)
    met = _ends(near, (near.gap <= 0.0) | (may_meet & (strides > _MOST_LOOKS)), asked)
    looks = np.maximum(strides, np.maximum(angle[a], angle[b]) / _TURN)[may_meet].max(initial=2.0)
    count, doubtful = math.ceil(min(looks, _MOST_LOOKS)), _ends(near, may_meet, asked)
    for k in range(count, 0, -1):  # what is really hit mostly still overlaps at the end
        if not (doubtful := doubtful & ~met).any():
            break
        found = proximity.gaps(path.pose(k / count), np.zeros(len(asked)), doubtful)
        met |= _ends(found, found.gap <= 0.0, asked)
    return met
