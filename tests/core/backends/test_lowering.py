"""The short forms of compiled operations, against what Python gives for the same function."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.parametrize("each_backend", ["numba"], indirect=True)


class Rows(NamedTuple):
    first: int
    last: int


ROWS = Rows(0, -1)


def compiled(kernel, *inlined):
    import numba

    from physics_core.backends.compiled import _INNER, _OPTIONS
    from physics_core.backends.linking import EntryCompiler, define

    define(kernel, kernel, _INNER)
    for law in inlined:
        define(law, law, {**_INNER, "forceinline": True})
    wrap = numba.njit(pipeline_class=EntryCompiler, **_OPTIONS)
    return wrap(lambda table, numbers: kernel(table, numbers))


def count(out, ends):
    n = 0
    for value in range(ends[0], ends[1], ends[2]):
        out[0, n], n = value, n + 1
    for value in range(ends[0], ends[1]):
        out[1, value] = value
    for value in range(ends[1]):
        out[2, value] = 1
    return n


def test_a_range_counts_as_in_python():
    machine = compiled(count)
    for ends in product((-3, 0, 4), (-4, 0, 3, 4), (-3, -1, 1, 2)):
        found, wanted = np.zeros((2, 3, 9), dtype=np.int64)
        assert machine(found, ends) == count(wanted, ends)
        assert_array_equal(found, wanted)
    with pytest.raises(ValueError, match="step of 0"):
        machine(found, (0, 1, 0))


def corners(plane, pair):
    return plane[ROWS.first, pair[0]], plane[ROWS.last][pair[-1]], len(plane) > plane.shape[1]


def mix(table, pair):
    for i in range(len(table)):
        near, far, is_tall = corners(table[i], pair)
        table[i, -2][1:][0] = near - far
        table[i, pair[1], -1] += is_tall + pair[0] ** 2
    table[0, 0, 0] = i
    return far


def test_items_rows_and_values_set_in_a_loop_are_as_in_python():
    machine = compiled(mix, corners)
    for shape, pair in product([(2, 4, 3), (3, 3, 5)], [(0, 1), (-1, 2), (2, -3)]):
        found = np.random.default_rng(0).normal(size=shape)
        wanted = found.copy()
        assert machine(found, pair) == mix(wanted, pair)
        assert_array_equal(found, wanted)
