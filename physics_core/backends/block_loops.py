"""The twin of each function in `blocks`, as loops for the compiler."""

import numpy as np

from ..kernels.primitives import Array, Vector, unsigned


def farthest(points: Array, first: int, stop: int, direction: Vector) -> int:
    best, reach = first, -np.inf
    for k in range(first, stop):
        here = (
            direction[0] * points[0, k] + direction[1] * points[1, k] + direction[2] * points[2, k]
        )
        if here > reach:
            best, reach = k, here
    return best


def rates_of(jacobian: Array, c: int, speeds: Array, a: int, b: int) -> Vector:
    rows, of_a, of_b = jacobian[unsigned(c)], unsigned(a), unsigned(b)
    x = y = z = 0.0
    for k in range(6):
        speed_a, speed_b = speeds[k, of_a], speeds[k, of_b]
        x += rows[0, 0, k] * speed_a + rows[1, 0, k] * speed_b
        y += rows[0, 1, k] * speed_a + rows[1, 1, k] * speed_b
        z += rows[0, 2, k] * speed_a + rows[1, 2, k] * speed_b
    return (x, y, z)


def respond(
    jacobian: Array,
    c: int,
    end: int,
    impulse: Vector,
    response: Array,
    block: int,
    speeds: Array,
    first: int,
    stop: int,
) -> None:
    rows, (x, y, z) = jacobian[unsigned(c), end], impulse
    w0 = x * rows[0, 0] + y * rows[1, 0] + z * rows[2, 0]
    w1 = x * rows[0, 1] + y * rows[1, 1] + z * rows[2, 1]
    w2 = x * rows[0, 2] + y * rows[1, 2] + z * rows[2, 2]
    w3 = x * rows[0, 3] + y * rows[1, 3] + z * rows[2, 3]
    w4 = x * rows[0, 4] + y * rows[1, 4] + z * rows[2, 4]
    w5 = x * rows[0, 5] + y * rows[1, 5] + z * rows[2, 5]
    for b in range(first, stop):
        own = response[unsigned(block + b - first)]
        for k in range(6):
            linear = own[k, 0] * w0 + own[k, 1] * w1 + own[k, 2] * w2
            speeds[k, unsigned(b)] += linear + (own[k, 3] * w3 + own[k, 4] * w4 + own[k, 5] * w5)


def add_coupling(
    jacobian: Array,
    c: int,
    felt: int,
    other: int,
    end: int,
    response: Array,
    block: int,
    total: Array,
) -> None:
    feeling, pushing, own = jacobian[c, felt], jacobian[other, end], response[block]
    for j in range(3):
        x = y = z = 0.0
        for k in range(6):
            speed = 0.0
            for m in range(6):
                speed += own[k, m] * pushing[j, m]
            x, y, z = (
                x + feeling[0, k] * speed,
                y + feeling[1, k] * speed,
                z + feeling[2, k] * speed,
            )
        total[0, j] += x
        total[1, j] += y
        total[2, j] += z


def factor_columns(factor: Array, width: int) -> Array:
    return factor
