"""Chooses, among the equal ways to write each rotation, the one next to the key before.

The keys of many objects stand in one array. `firsts` are the rows at which the objects begin.
"""

import numpy as np

from ..bridge.rotations import to_axis_angles, to_eulers, to_matrices


class _Runs:
    def __init__(self, firsts: np.ndarray, count: int) -> None:
        self._firsts = firsts
        self._first_of = np.repeat(firsts, np.diff(firsts, append=count))

    def total(self, steps: np.ndarray) -> np.ndarray:
        """For each row, the sum of the steps that lead to it from its run's first row."""
        sums = np.concatenate([np.zeros((1, *steps.shape[1:])), np.cumsum(steps, axis=0)])
        return sums - sums[self._first_of]

    def flipped(self, flips: np.ndarray) -> np.ndarray:
        return self.total(flips) % 2 == 1

    def last_before(self, undefined: np.ndarray) -> np.ndarray:
        """For each row, the nearest one up to it that is defined."""
        rows = np.where(undefined, 0, np.arange(len(undefined)))
        rows[self._firsts] = self._firsts
        return np.maximum.accumulate(rows)

    def unwrapped(self, angles: np.ndarray) -> np.ndarray:
        return angles - 2 * np.pi * self.total(np.round(np.diff(angles, axis=0) / (2 * np.pi)))


def _distance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.abs((a - b + np.pi) % (2 * np.pi) - np.pi).sum(axis=1)


def _eulers(angles: np.ndarray, order: str, runs: _Runs) -> np.ndarray:
    first, middle, last = ("XYZ".index(axis) for axis in order)
    # At gimbal lock only the sum or the difference of the outer angles counts.
    locked = np.abs(np.cos(angles[:, middle])) < 1e-6
    sign = np.sign(np.sin(angles[:, middle])) * (1 if (middle - first) % 3 == 1 else -1)
    slide = angles[runs.last_before(locked), first] - angles[:, first]
    angles[:, first] += slide
    angles[:, last] += sign * slide
    twins = angles + np.pi
    twins[:, middle] = np.pi - angles[:, middle]
    flips = _distance(twins[1:], angles[:-1]) < _distance(angles[1:], angles[:-1])
    return runs.unwrapped(np.where(runs.flipped(flips)[:, None], twins, angles))


def _aligned(values: np.ndarray, directions: np.ndarray, runs: _Runs) -> np.ndarray:
    flips = (directions[1:] * directions[:-1]).sum(axis=1) < 0
    return np.where(runs.flipped(flips)[:, None], -values, values)


def _axis_angles(values: np.ndarray, runs: _Runs) -> np.ndarray:
    values[:, 1:] = values[runs.last_before(np.abs(np.sin(values[:, 0] / 2)) < 1e-7), 1:]
    values = _aligned(values, values[:, 1:], runs)
    values[:, 0] = runs.unwrapped(values[:, 0])
    return values


def channel_of(turns: np.ndarray, mode: str) -> np.ndarray:
    """One of the ways to write each quaternion in a rotation mode."""
    if mode == "QUATERNION":
        return turns
    return to_axis_angles(turns) if mode == "AXIS_ANGLE" else to_eulers(to_matrices(turns), mode)


def continuous(values: np.ndarray, mode: str, firsts: np.ndarray) -> np.ndarray:
    """The same rotations with no flips. Each object's first row stays as it is."""
    runs, values = _Runs(firsts, len(values)), values.astype(np.float64)
    if mode == "QUATERNION":
        return _aligned(values, values, runs)
    return _axis_angles(values, runs) if mode == "AXIS_ANGLE" else _eulers(values, mode, runs)
