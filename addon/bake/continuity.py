"""Chooses, among the equal ways to write each rotation, the one next to the key before."""

from typing import Any

import numpy as np

from ..bridge.rotations import to_axis_angles, to_channel, to_quaternions

Array = Any


def _nearest_turn(angles: Array, near: Array) -> Array:
    return angles + 2 * np.pi * np.round((near - angles) / (2 * np.pi))


def _eulers(angles: Array, order: str, before: Array) -> Array:
    first, middle, last = ("XYZ".index(axis) for axis in order)
    for row in angles:
        twin = row + np.pi
        twin[:, middle] = np.pi - row[:, middle]
        # At gimbal lock only the sum or the difference of the outer angles counts.
        locked = np.abs(np.cos(row[:, middle])) < 1e-6
        sign = np.sign(np.sin(row[:, middle])) * (1 if (middle - first) % 3 == 1 else -1)
        slide = np.where(locked, before[:, first] - row[:, first], 0.0)
        row[:, first] += slide
        row[:, last] += sign * slide
        options = _nearest_turn(np.array([row, twin]), before)
        distances = np.abs(options - before).sum(axis=2)
        row[:] = before = np.where((distances[1] < distances[0])[:, None], options[1], options[0])
    return angles


def _axis_angles(values: Array, before: Array) -> Array:
    for row in values:
        unturned = np.abs(np.sin(row[:, :1] / 2)) < 1e-7
        row[:, 1:] = np.where(unturned, before[:, 1:], row[:, 1:])
        row *= np.where((row[:, 1:] * before[:, 1:]).sum(axis=1, keepdims=True) < 0, -1, 1)
        row[:, 0] = _nearest_turn(row[:, 0], before[:, 0])
        before = row
    return values


def smooth_channel(turns: Array, mode: str, start: Array) -> Array:
    """Channel values (frames, objects, 3 or 4) that carry on from `start` with no flips."""
    if mode == "AXIS_ANGLE":
        return _axis_angles(to_axis_angles(to_quaternions(turns)), start)
    values = to_channel(turns, mode)
    if mode != "QUATERNION":
        return _eulers(values, mode, start)
    agreement = (values * np.concatenate([start[None], values[:-1]])).sum(axis=2, keepdims=True)
    return values * np.cumprod(np.where(agreement < 0, -1, 1), axis=0)
