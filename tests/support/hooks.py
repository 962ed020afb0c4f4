"""A weight under a moving hook, solved by SciPy."""

import numpy as np
from stage import WEIGHT_AT, seconds
from theory import G, solve

FRAMES = np.arange(1, 62)
KEYS = {1: (0, 0, 0), 13: (1, 0, 0.5), 20: (-0.5, 0.6, 0), 37: (0, 0, 0)}


def through_keys(keys, ease):
    """Position and velocity at a time. `ease` gives the share of a segment done, and its rate."""
    times, places = seconds(list(keys)), np.array(list(keys.values()), dtype=float)

    def hook(t):
        i = np.searchsorted(times, t, "right") - 1
        if not 0 <= i < len(times) - 1:
            return places[0 if i < 0 else -1], np.zeros(3)
        width, change = times[i + 1] - times[i], places[i + 1] - places[i]
        share, rate = ease((t - times[i]) / width)
        return places[i] + share * change, rate * change / width

    return hook


def sharp(keys=KEYS):
    return through_keys(keys, lambda u: (u, 1.0))


def eased(keys=KEYS):
    """Blender's quadratic easing, in only."""
    return through_keys(keys, lambda u: (u * u, 2 * u))


def smooth(keys):
    """Bézier keys with flat handles, as two keys alone get."""
    return through_keys(keys, lambda u: (3 * u**2 - 2 * u**3, 6 * u * (1 - u)))


def swaying(t):
    return np.array([0.5 * np.sin(6 * t), 0, 0]), np.array([3 * np.cos(6 * t), 0, 0])


def hanging_from(hook, frames=FRAMES, start=WEIGHT_AT):
    """The path of 1 kg on k = 20 and c = 2."""
    rest = np.linalg.norm(start - hook(0.0)[0])

    def rates(t, y):
        place, speed = hook(t)
        gap = place - y[:3]
        line = gap / np.linalg.norm(gap)
        tension = 20 * (np.linalg.norm(gap) - rest) + 2 * (speed - y[3:]) @ line
        return [*y[3:], *(tension * line - (0, 0, G))]

    return solve(rates, [*start, 0, 0, 0], seconds(frames), rtol=1e-10, atol=1e-10)[:, :3]
