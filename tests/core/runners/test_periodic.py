import numpy as np
import pytest
from numpy.testing import assert_allclose
from rigs import hang, lone

import physics_core as pc
from physics_core import embedding

PERIOD = 1.0
KNOTS = np.linspace(-0.5, 1.5, 81)
TIMES = np.linspace(0, PERIOD, 7)
PACE = 2 * np.pi / PERIOD


def looped(scene, body):
    """The positions and velocities over one period, and the messages."""
    simulation = embedding.Simulation(scene)
    loop = embedding.Loop(simulation, PERIOD)
    while not loop.advance(500):
        pass
    state, seen = loop.first_state(), []
    for time in TIMES:
        while not simulation.advance(state, time, 500):
            pass
        snapshot, row = simulation.observe(state, time), simulation.row(body)
        seen.append((snapshot.position[row], snapshot.velocity[row]))
    return *np.swapaxes(seen, 0, 1), list(map(str, loop.pops()))


def shaken(height):
    return pc.Track(KNOTS, np.outer(height * np.sin(PACE * KNOTS), (0, 0, 1)))


@pytest.mark.parametrize("shape", [None, pc.Sphere(0.1)])
def test_a_lightly_damped_weight_loops_with_its_steady_response(shape):
    scene, k, c = pc.Scene(), 20.0, 0.01
    hook = scene.add(pc.Anchor(position=shaken(0.1)))
    weight = scene.add(pc.Body(position=(0, 0, -1), shape=shape))
    scene.add(pc.Link(hook, weight, stiffness=k, damping=c))
    scene.add(pc.Anchor("floor", position=(0, 0, -5), shape=pc.Plane()))
    positions, _, pops = looped(scene, weight)
    gain = (k + 1j * c * PACE) / (k - PACE**2 + 1j * c * PACE)
    swing = 0.1 * (gain * np.exp(1j * PACE * TIMES)).imag
    assert_allclose(positions[:, 2], swing - 1 - 9.81 / k, atol=5e-5)
    assert not pops


def test_a_wide_swing_on_a_hinge_loops_at_rest_below_it():
    scene, bob = lone(gravity=(0, 0, -9.81), position=(1, 0, 0), linear_damping=0.05)
    scene.add(pc.Joint("hinge", pc.WORLD, bob, point=(0, 0, 0), axis=(0, 1, 0)))
    positions, velocities, pops = looped(scene, bob)
    assert_allclose(positions, np.tile((0, 0, -1), (7, 1)), atol=1e-4)
    assert np.abs(velocities).max() < 1e-3 and not pops


def test_a_fall_has_no_loop_and_spoils_no_other():
    scene, weight, _ = hang(stiffness=20, damping=0.1)
    stone = scene.add(pc.Body("stone"))
    positions, _, pops = looped(scene, stone)
    assert_allclose(positions[:, 2], -9.81 / 2 * TIMES**2, atol=1e-6)
    assert len(pops) == 1 and 'Body "stone" settles into no repeating motion' in pops[0]
    assert_allclose(looped(scene, weight)[0][:, 2], -1 - 9.81 / 20, atol=1e-5)


def test_a_resonance_without_damping_has_no_loop():
    scene, body = lone(position=shaken(0.1), follow_frequency=1 / PERIOD, follow_damping_ratio=0)
    assert "no repeating motion" in looped(scene, body)[2][0]


def test_an_animation_that_ends_elsewhere_is_named():
    scene, body = lone(position=pc.Track([0, 1], [(0, 0, 0), (1, 0, 0)]), follow_frequency=2)
    assert 'Body "body" is not back at its start' in looped(scene, body)[2][0]
