"""Small matrix products in their NumPy form. `backends/block_loops.py` has each as a loop.

A `jacobian` is (items, 2 ends, 3 directions, 6). `speeds` is (6, nodes). `response` holds 6 × 6
blocks, each the change in one body's speeds for a unit impulse on some body.
"""

import numpy as np

from .primitives import Array, Vector, factor_width, substitute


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


def subtract_held(
    gives: Array,
    ends: Array,
    rows: tuple[int, int],
    band: Array,
    factor: Array,
    scratch: Array,
    body: int,
    first: int,
    blocks: Array,
) -> None:
    """Take from the response to one body what a run of rows holds back: Gᵀ·(J·M⁻¹·Jᵀ)⁻¹·G.

    G = J·M⁻¹ is in `gives` (6, 2·rows), by the bodies in `ends` (2, rows). `blocks` are those of
    the bodies from `first` on. `scratch` is (6, rows).
    """
    (top, bottom), count = rows, len(blocks)
    dense, line = np.zeros((bottom - top, count + 1, 6)), np.arange(bottom - top)
    for end, shift in enumerate((0, ends.shape[1])):
        column = np.minimum(ends[end, top:bottom] - first, count)  # anchors come after all bodies
        dense[line, column] = gives[:, top + shift : bottom + shift].T
    solved = scratch.T
    solved[top:bottom] = dense[:, body - first]
    substitute(band, factor, solved, top, bottom)
    held = dense.reshape(len(line), -1).T.dot(solved[top:bottom])
    blocks -= held[: 6 * count].reshape(count, 6, 6)
