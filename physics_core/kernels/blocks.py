"""Small matrix products in their NumPy form. `backends/block_loops.py` has each as a loop.

A `jacobian` is (items, 2 ends, 3 directions, 6). `speeds` is (6, nodes). `response` holds 6 × 6
blocks, each the change in one body's speeds for a unit impulse on some body.
"""

import numpy as np

from .primitives import Array, Vector, factor_width


def farthest(points: Array, first: int, stop: int, direction: Vector) -> int:
    """The column, within a run, that reaches farthest in a direction."""
    return first + int(np.dot(direction, points[:, first:stop]).argmax())


def rates_of(jacobian: Array, c: int, speeds: Array, a: int, b: int) -> Vector:
    return (jacobian[c, 0].dot(speeds[:, a]) + jacobian[c, 1].dot(speeds[:, b])).tolist()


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
    """Apply an impulse at one end to a run of bodies, whose blocks start at `block`."""
    wrench = np.dot(impulse, jacobian[c, end])
    speeds[:, first:stop] += response[block : block + stop - first].dot(wrench).T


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
    """Add to a 3 × 3 matrix how an impulse at one end of `other` changes the rates of one of c."""
    total += jacobian[c, felt].dot(response[block]).dot(jacobian[other, end].T)


def factor_columns(factor: Array, width: int) -> Array:
    """The part of a wider array that holds the factor of a band."""
    return factor[:, : factor_width(width)]
