"""Vectors and shapes as whole arrays. Components come first, and items last: (3, items)."""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array, einsum
from ..laws.vectors import TINY, rotate
from ..model.contact_tables import PLANE, SHAPE, SHAPE_INDEX

_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def _turning_terms() -> Array:
    """The matrix (9, 16) that takes the products of a quaternion's components to its axes."""

    def axes(q: Array) -> Array:
        return (np.transpose(rotate(tuple(q), tuple(np.eye(3)))) + (q @ q - 1) * np.eye(3)).ravel()

    pairs = [(p, q) for p in np.eye(4) for q in np.eye(4)]
    return np.transpose([(axes(p + q) - axes(p - q)) / 4 for p, q in pairs])


_TURNING = _turning_terms()


def dot(a: Array, b: Array) -> Array:
    return einsum("i...,i...->...", a, b)


def cross(a: Array, b: Array) -> Array:
    return a.take(_NEXT, 0) * b.take(_LAST, 0) - a.take(_LAST, 0) * b.take(_NEXT, 0)


def norm(a: Array) -> Array:
    return np.sqrt(dot(a, a))


def direction_of(a: Array) -> Array:
    return a / (norm(a) + TINY)


def within(value: Array, least: Array | float, most: Array | float) -> Array:
    """`np.clip`, at a third of its overhead."""
    return np.minimum(np.maximum(value, least), most)


def axes_of(turn: Array) -> Array:
    """(3 axes, 3, items) from unit quaternions."""
    return _TURNING.dot((turn[:, None] * turn).reshape(16, -1)).reshape(3, 3, -1)


def inwards(axes: Array, a: Array) -> Array:
    return einsum("ijn,j...n->i...n", axes, a)


def outwards(axes: Array, own: Array) -> Array:
    return einsum("ijn,i...n->j...n", axes, own)


def runs(first: Array, stop: Array) -> tuple[Array, Array]:
    """All indices of some runs: the number of the run that each is in, and the index."""
    counts = stop - first
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) + (stop - counts.cumsum())[run]


def firsts_of(keys: Array) -> Array:
    """Where each run of equal keys starts."""
    starts = np.ones(len(keys), dtype=bool)
    np.not_equal(keys[1:], keys[:-1], out=starts[1:])
    return starts.nonzero()[0]


def least_of(keys: Array, values: Array) -> Array:
    """For each key, in rising order, the index of its least value."""
    order = np.lexsort((values, keys))
    return order[firsts_of(keys[order])]


class Placed(NamedTuple):
    """Some columns of `Shapes.shape` and `Shapes.index`."""

    shape: Array
    index: Array

    def take(self, chosen: Array) -> "Placed":
        return Placed(self.shape.take(chosen, 1), self.index.take(chosen, 1))

    @property
    def kind(self) -> Array:
        return self.index[SHAPE_INDEX.kind]

    @property
    def centre(self) -> Array:
        return self.shape[SHAPE.centre : SHAPE.centre + 3]

    @property
    def axes(self) -> Array:
        return self.shape[SHAPE.axes : SHAPE.axes + 9].reshape(3, 3, -1)

    @property
    def half(self) -> Array:
        return self.shape[SHAPE.half : SHAPE.half + 3]

    @property
    def radius(self) -> Array:
        return self.shape[SHAPE.radius]

    @property
    def bound(self) -> Array:
        return self.shape[SHAPE.bound]

    @property
    def travel(self) -> Array:
        return self.shape[SHAPE.travel : SHAPE.travel + 3]

    def find_axes(self) -> None:
        turn = self.shape[SHAPE.turn : SHAPE.turn + 4]
        self.shape[SHAPE.axes : SHAPE.axes + 9] = axes_of(turn).reshape(9, -1)

    def move_to(self, pose: Array) -> None:
        """`pose` has the position and the quaternion of each shape's owner in its first rows."""
        shape, axes = self.shape, axes_of(pose[3:7])
        self.centre[:] = pose[:3] + outwards(axes, shape[SHAPE.offset : SHAPE.offset + 3])
        own = axes_of(shape[SHAPE.own_turn : SHAPE.own_turn + 4])
        shape[SHAPE.axes : SHAPE.axes + 9] = einsum("kin,ijn->kjn", own, axes).reshape(9, -1)


class Pairs(NamedTuple):
    a: Placed
    b: Placed
    part: Array  # B's triangle
    travel: Array  # of B against A in one step
    margin: Array  # the widest gap that matters
    size: Array

    @staticmethod
    def of(shapes: Placed, a: Array, b: Array, part: Array, margin: Array) -> "Pairs":
        one, other = shapes.take(a), shapes.take(b)
        size = np.where(other.kind < PLANE, np.minimum(one.bound, other.bound), one.bound)
        return Pairs(one, other, part, other.travel - one.travel, margin, size)

    def take(self, chosen: Array) -> "Pairs":
        return Pairs(
            self.a.take(chosen), self.b.take(chosen), *(f.take(chosen, -1) for f in self[2:])
        )


class Points(NamedTuple):
    """Of contact, in the order of the rows of `FOUND`."""

    pair: Array
    on_a: Array
    on_b: Array
    normal: Array  # from A to B
    gap: Array

    def swapped(self) -> "Points":
        return Points(self.pair, self.on_b, self.on_a, -self.normal, self.gap)


def joined(parts: list[Points]) -> Points:
    if len(parts) == 1:
        return parts[0]
    return Points(*(np.concatenate(rows, axis=-1) for rows in zip(*parts, strict=True)))
