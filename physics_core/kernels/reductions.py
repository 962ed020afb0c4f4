"""The greatest and the sum of an array, which compiled code cannot take from NumPy."""

import numpy as np

from .primitives import Array, compiled_as, kernel


@kernel
def _greatest_in_loop(values: Array) -> float:
    most = -np.inf
    for k in range(len(values)):
        most = max(most, values[k])
    return most


@compiled_as(_greatest_in_loop)
def greatest(values: Array) -> float:
    return float(values[values.argmax()])  # a third of the overhead of `max`


@kernel
def _sum_in_loop(values: Array) -> float:
    whole = 0.0
    for k in range(len(values)):
        whole += values[k]
    return whole


@compiled_as(_sum_in_loop)
def summed(values: Array) -> float:
    return float(values.sum())
