"""Interpolation. A curve is a row of pieces, each known by its values at five even fractions."""

import numpy as np

from ..kernels.primitives import Array
from ..laws.vectors import conjugate, cross, multiply, turn_by

FRACTIONS = np.linspace(0.0, 1.0, 5)
_TO_POWERS = np.linalg.inv(np.vander(FRACTIONS, increasing=True))
_WIDEST_TURN = 0.1  # radians in one piece; a quartic then follows the quaternion to 1e-11


def powers(samples: Array) -> Array:
    """Coefficients (pieces, 5, width) of 1, u, … u⁴. A constant piece comes out exactly so."""
    first = samples[:, :1]
    return np.concatenate([first, _TO_POWERS[1:] @ (samples - first)], axis=1)


def spline_slopes(widths: Array, secants: Array) -> Array:
    """The slope at each knot of the cubic spline whose first two and last two pieces are one."""
    count = len(widths)
    if count == 1:
        return np.repeat(secants, 2, axis=0)
    if count == 2:  # a parabola
        bend = (secants[1] - secants[0]) / widths.sum()
        middle = secants[0] + bend * widths[0]
        return np.array([secants[0] - bend * widths[0], middle, secants[1] + bend * widths[1]])

    def end_row(near: int, far: int) -> Array:
        both = widths[near] + widths[far]
        own = (widths[near] + 2 * both) * widths[far] * secants[near]
        return (own + widths[near] ** 2 * secants[far]) / both

    before, after = widths[:-1], widths[1:]
    lower = [0.0, *after, widths[-2] + widths[-1]]
    diagonal = [widths[1], *(2 * (before + after)), widths[-2]]
    upper = [widths[0] + widths[1], *before]
    inner = 3 * (after[:, None] * secants[:-1] + before[:, None] * secants[1:])
    slopes = np.vstack([end_row(0, 1), inner, end_row(-1, -2)])
    for i in range(1, count + 1):
        share = lower[i] / diagonal[i - 1]
        diagonal[i] -= share * upper[i - 1]
        slopes[i] -= share * slopes[i - 1]
    slopes[count] /= diagonal[count]
    for i in range(count - 1, -1, -1):
        slopes[i] = (slopes[i] - upper[i] * slopes[i + 1]) / diagonal[i]
    return slopes


def _hermite(change: Array, leaving: Array, arriving: Array, fraction: Array) -> Array:
    """The cubic from 0 to `change` with the given end slopes, at fractions (pieces, 5)."""
    u = fraction[:, :, None]
    change, leaving, arriving = change[:, None], leaving[:, None], arriving[:, None]
    return u * change + u * (1 - u) * ((1 - u) * (leaving - change) - u * (arriving - change))


def value_pieces(times: Array, values: Array, interpolation: str) -> Array:
    """Samples (pieces, 5, width) between the rows of `values`."""
    widths, change = np.diff(times), np.diff(values, axis=0)
    if interpolation == "step":
        change = 0.0 * change
    leaving = arriving = change
    if interpolation == "cubic" and len(widths):
        slopes = spline_slopes(widths, change / widths[:, None])
        leaving, arriving = slopes[:-1] * widths[:, None], slopes[1:] * widths[:, None]
    return values[:-1, None] + _hermite(change, leaving, arriving, FRACTIONS[None])


def rotation_pieces(times: Array, turns: Array, interpolation: str) -> tuple[Array, Array]:
    """Times and samples that go from each unit quaternion to the next by the shorter way."""
    if interpolation == "step" or len(times) == 1:
        return times, value_pieces(times, turns, "step")
    widths = np.diff(times)[:, None]
    between = np.array(multiply(tuple(turns[1:].T), conjugate(tuple(turns[:-1].T)))).T
    between *= np.where(between[:, :1] < 0, -1.0, 1.0)
    sine = np.linalg.norm(between[:, 1:], axis=1, keepdims=True)
    angle = 2 * np.arctan2(sine, between[:, :1])
    change = between[:, 1:] * angle / np.maximum(sine, 1e-300)
    leaving = arriving = change
    if interpolation == "cubic":
        spins = spline_slopes(widths[:, 0], change / widths)
        leaving, spin = spins[:-1] * widths, spins[1:] * widths
        # The rate of a rotation vector r at spin ω is ω − ½·r×ω + β·r×(r×ω).
        once = cross(tuple(change.T), tuple(spin.T))
        safe = np.maximum(angle, 1e-3)
        beta = (1 - 0.5 * safe / np.tan(0.5 * safe)) / safe**2
        arriving = spin - 0.5 * np.array(once).T + beta * np.array(cross(tuple(change.T), once)).T

    sweep = np.linalg.norm([change, leaving, arriving], axis=2).max(axis=0)
    parts = np.clip(np.ceil(sweep / _WIDEST_TURN), 1, 256).astype(int)
    piece = np.repeat(np.arange(len(parts)), parts)
    part = np.arange(len(piece)) - np.repeat(np.cumsum(parts) - parts, parts)
    fraction = (part[:, None] + FRACTIONS) / parts[piece, None]
    rotation = _hermite(change[piece], leaving[piece], arriving[piece], fraction)
    samples = multiply(
        turn_by(tuple(rotation.transpose(2, 0, 1))), tuple(turns[piece].T[..., None])
    )
    starts = times[piece] + fraction[:, 0] * widths[piece, 0]
    return np.append(starts, times[-1]), np.stack(samples, axis=2)
