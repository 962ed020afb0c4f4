"""The tree of boxes, against trying all pairs."""

import numpy as np
import pytest

from physics_core.contact.tree import Tree


@pytest.mark.parametrize("each_backend", ["numpy"], indirect=True)
@pytest.mark.parametrize("count", [1, 16, 17, 300])
def test_each_pair_that_meets_is_found_once(count):
    random = np.random.default_rng(count)
    low = random.uniform(size=(3, count))
    high = low + random.uniform(0, 0.3, (3, count))
    reaches = (low[:, :, None] <= high[:, None]).all(axis=0)
    found = np.sort(Tree(low, high).pairs(), axis=0).T.tolist()
    assert sorted(found) == np.argwhere(np.triu(reaches & reaches.T, 1)).tolist()
