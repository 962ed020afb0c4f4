"""Expected motions, from closed forms and from SciPy."""

import numpy as np
from scipy.integrate import solve_ivp

G = 9.81
TEN_SECONDS = np.arange(241) / 24


def solve(rates, start, times, **options):
    """Rows of the state at `times`."""
    options = {"method": "DOP853", "rtol": 1e-12, "atol": 1e-12, **options}
    return solve_ivp(rates, (0, times[-1]), start, t_eval=times, **options).y.T


def solve_line(acceleration, position, speed, times, **options):
    """The position under an acceleration a(t, x, v)."""
    rates = lambda t, y: [y[1], acceleration(t, *y)]  # noqa: E731
    return solve(rates, [position, speed], times, **options)[:, 0]


def drop(times, stiffness, damping=0.0, mass=1.0, gravity=G):
    """How far a weight let go on an unstretched, underdamped spring has sunk."""
    decay = damping / (2 * mass)
    ringing = np.sqrt(stiffness / mass - decay**2)
    wave = np.cos(ringing * times) + decay / ringing * np.sin(ringing * times)
    return mass * gravity / stiffness * (1 - np.exp(-decay * times) * wave)


def two_points(times, masses, positions, velocities, tension):
    """Positions (times, 2, 3) of two point masses under tension(length, rate)."""

    def rates(_, y):
        a, b, speed_a, speed_b = y.reshape(4, 3)
        line = (b - a) / np.linalg.norm(b - a)
        pull = line * tension(np.linalg.norm(b - a), (speed_b - speed_a) @ line)
        return np.concatenate([speed_a, speed_b, pull / masses[0], -pull / masses[1]])

    return solve(rates, np.ravel([positions, velocities]), times)[:, :6].reshape(-1, 2, 3)
