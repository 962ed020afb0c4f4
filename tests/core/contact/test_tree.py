"""The tree of boxes and the sweep of balls, against trying all pairs."""

import numpy as np
import pytest

from physics_core.contact.sweep_and_prune import meeting_balls, widest_axis
from physics_core.contact.tree import Tree

pytestmark = pytest.mark.parametrize("each_backend", ["numpy"], indirect=True)


@pytest.mark.parametrize("count", [1, 16, 17, 300])
def test_each_box_that_meets_another_finds_it_once(count):
    random = np.random.default_rng(count)
    low = random.uniform(size=(3, count))
    high = low + random.uniform(0, 0.3, (3, count))
    reaches = (low[:, :, None] <= high[:, None]).all(axis=0)
    found = np.transpose(Tree(low, high).overlaps(low, high)).tolist()
    assert sorted(found) == np.argwhere(reaches & reaches.T).tolist()


@pytest.mark.parametrize("count", [1, 64, 65, 900])
@pytest.mark.parametrize("away", [0, 1e8])
def test_each_pair_of_balls_that_meet_is_found_once(count, away):
    random = np.random.default_rng(count)
    centre, radius = random.uniform(size=(3, count)), random.uniform(0, 0.1, count)
    centre[1, ::3] += away
    radius[-1] = 2.0
    meet = np.linalg.norm(centre[:, :, None] - centre[:, None], axis=0) <= radius[:, None] + radius
    found = np.zeros((count, count), dtype=int)
    np.add.at(found, meeting_balls(centre, radius), 1)
    found, meet = np.triu(found + found.T), np.triu(meet, 1)
    assert found.max() <= 1 and found[meet].all() and (away or not found[~meet].any())


def test_a_ball_that_has_fallen_far_does_not_turn_the_sweep_across_a_flat_crowd():
    centre = np.indices((20, 30, 1), dtype=float).reshape(3, -1)
    centre[2, 0] = -1e5
    assert widest_axis(centre) == 1
