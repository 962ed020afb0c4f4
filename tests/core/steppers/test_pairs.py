"""The two embedded pairs, and the change from one to the other."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

import physics_core as pc
from physics_core.steppers.precise import pairs


@pytest.mark.parametrize("each_backend", ["numpy"], indirect=True)
@pytest.mark.parametrize(("pair", "order"), [(pairs.FIFTH, 5), (pairs.EIGHTH, 8)])
def test_a_pair_integrates_polynomials_and_the_exponential_to_its_order(pair, order):
    stages, nodes = pairs.WEIGHTS[pair, : pairs.ERROR], pairs.NODES[pair]
    weights = stages[pairs.LAST[pair]]
    assert_allclose(stages.sum(axis=1), nodes, atol=1e-13)
    term = np.ones_like(nodes)
    for power in range(1, order + 1):
        assert weights @ nodes ** (power - 1) == pytest.approx(1 / power)
        assert weights @ term == pytest.approx(1 / np.prod(np.arange(1.0, power + 1)))
        term = stages @ term


def bouncing_and_smooth():
    """One weight on a cord, which keeps to order 5 at each jerk, and one on a spring."""
    scene, weights = pc.Scene((0, 0, -10)), []
    for x, is_cord in ((0, True), (5, False)):
        weights.append(scene.add(pc.Body(position=(x, 0, -1))))
        hook = scene.add(pc.Anchor(position=(x, 0, 0)))
        scene.add(pc.Link(hook, weights[-1], stiffness=400, rest_length=1.2, pull_only=is_cord))
    return scene, weights


def test_rigs_on_different_pairs_side_by_side_follow_their_equations():
    scene, weights = bouncing_and_smooth()
    times = np.linspace(0, 2, 97)
    motion = pc.simulate(scene, times)
    for weight, least in zip(weights, (0.0, -np.inf), strict=True):

        def slope(_, y, least=least):
            return y[1], 400 * max(-y[0] - 1.2, least) - 10

        right = solve_ivp(slope, (0, 2), (-1, 0), t_eval=times, rtol=1e-12, atol=1e-12).y[0]
        assert_allclose(motion.position(weight)[:, 2], right, atol=1e-5)


def test_the_times_that_are_read_change_no_bit():
    scene, weights = bouncing_and_smooth()
    often, once = pc.simulate(scene, np.linspace(0, 2, 201)), pc.simulate(scene, [2.0])
    for weight in weights:
        assert (often.position(weight)[-1] == once.position(weight)[0]).all()
