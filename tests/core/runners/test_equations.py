"""Forces and accelerations at a given state."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from theory import G

import physics_core as pc
from physics_core.embedding import Equations

pytestmark = pytest.mark.parametrize("each_backend", ["numpy"], indirect=True)


def lever(arm):
    """A 2 kg rod of 1 m, hinged at one end, with a spring at `arm` from the hinge."""
    scene = pc.Scene()
    rod = scene.add(pc.Body(mass=2, position=(0.5, 0, 0), inertia=(1e-3, 1 / 6, 1 / 6)))
    scene.add(pc.Joint("hinge", pc.WORLD, rod, point=(0, 0, 0), axis=(0, 1, 0)))
    hook = scene.add(pc.Anchor(position=(arm, 0, 1)))
    return scene, rod, scene.add(pc.Link(hook, rod, stiffness=50, point_b=(arm - 0.5, 0, 0)))


def test_a_level_rod_starts_to_fall_at_three_halves_of_g_at_its_tip():
    equations = Equations(lever(0.25)[0])
    found = equations.at(equations.start)
    assert_allclose(found.angular_acceleration[0], (0, 1.5 * G, 0), atol=1e-7)
    assert_allclose(found.force[0], (0, 0, -2 * 0.75 * G), atol=1e-7)


def test_a_state_other_than_the_start_gives_its_own_forces():
    scene = pc.Scene((0, 0, 0))
    body = scene.add(pc.Body(mass=4, position=(2, 0, 0)))
    scene.add(pc.Link(pc.WORLD, body, stiffness=10, damping=3))
    equations = Equations(scene)
    state = equations.start.copy()
    state[equations.entries[[0, 7], 0]] = 2.5, -1.0
    assert_allclose(equations.at(state).acceleration[0], ((3 - 10 * 0.5) / 4, 0, 0))


@pytest.mark.parametrize("arm", [0.1, 0.5, 1.0])
def test_a_spring_on_a_lever_moves_the_inertia_over_its_arm_squared(arm):
    scene, _, spring = lever(arm)
    assert Equations(scene).moved_mass(spring) == pytest.approx(2 / 3 / arm**2)


def test_a_spring_at_the_hinge_moves_nothing():
    scene, _, spring = lever(0.0)
    assert Equations(scene).moved_mass(spring) == np.inf
