"""Sweep and prune: finds the balls that meet among those whose shadows on one axis overlap."""

import numpy as np

from ..kernels.primitives import Array
from .arrays import dot

_BLOCK = 64  # balls that are tried at once
_ROUNDING = 1e-14  # of a squared distance from the origin


def widest_axis(centre: Array) -> int:
    """Between the quartiles, so that a body that has fallen far below the rest does not decide."""
    ranked, quarter = np.sort(centre), centre.shape[1] // 4
    return int((ranked[:, -1 - quarter] - ranked[:, quarter]).argmax())


def meeting_balls(centre: Array, radius: Array) -> tuple[Array, Array]:
    """Each pair that meets comes once, with a few that rounding leaves in doubt.

    |a − b|² − (r + s)² is a dot product of six numbers of each ball. So a block of pairs is one
    product of matrices.
    """
    along = centre[widest_axis(centre)]
    order = np.argsort(along - radius)
    centre, radius, along = centre.take(order, 1), radius[order], along[order]
    centre = centre - centre[:, len(order) // 2, None]
    power = (1.0 - _ROUNDING) * dot(centre, centre) - (1.0 + _ROUNDING) * radius * radius
    one = np.ones_like(power)
    left = np.column_stack([*centre, radius, power, one])
    right = np.vstack([-2.0 * centre, -2.0 * radius, one, power])
    firsts = np.arange(0, len(order), _BLOCK)
    stops = np.searchsorted(along - radius, np.maximum.reduceat(along + radius, firsts), "right")
    found = []
    for first, stop in zip(firsts.tolist(), stops.tolist(), strict=True):
        meets = left[first : first + _BLOCK] @ right[:, first:stop] <= 0.0
        a, b = np.divmod(np.flatnonzero(meets), stop - first)
        found.append((a + first, b + first))
    a, b = map(np.concatenate, zip(*found, strict=True))
    once = np.flatnonzero(a < b)
    return order[a[once]], order[b[once]]
