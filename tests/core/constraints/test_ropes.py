import numpy as np
import pytest
from machines import TIMES, both_steppers
from numpy.testing import assert_allclose
from theory import G, solve

import physics_core as pc

CENTRE, Y = (0, 0, 0), (0, 1, 0)


def atwood(over, **rope):
    scene = pc.Scene()
    light = scene.add(pc.Body("light", mass=1, position=(-0.2, 0, -2)))
    heavy = scene.add(pc.Body("heavy", mass=3, position=(0.2, 0, -2)))
    return scene, heavy, scene.add(pc.Rope([(light, CENTRE), *over, (heavy, CENTRE)], **rope))


EYES = [(pc.WORLD, (-0.2, 0, 0)), (pc.WORLD, (0.2, 0, 0))]


@both_steppers(1e-7, 6e-3)
@pytest.mark.parametrize("over", [EYES, [pc.Wheel(pc.WORLD, radius=0.2, axis=Y)]])
def test_atwoods_machine(over, options, within):
    scene, heavy, rope = atwood(over)
    motion = pc.simulate(scene, TIMES, **options)
    expected = np.stack([0.2 + 0 * TIMES, 0 * TIMES, -2 - G / 4 * TIMES**2], axis=1)
    assert_allclose(motion.position(heavy), expected, atol=within)
    assert_allclose(motion.tension(rope), 1.5 * G, rtol=1e-6)
    assert_allclose(motion.length(rope), 4 + (0.4 if over is EYES else 0.2 * np.pi), atol=1e-5)


def tackle(**rope):
    """A block of 5 kg hangs on two falls, and a weight of 2 kg on the third."""
    scene = pc.Scene()
    block = scene.add(pc.Body("block", mass=5, position=(0.1, 0, -2)))
    weight = scene.add(pc.Body("weight", mass=2, position=(0.4, 0, -2)))
    beam = scene.add(pc.Body("beam", position=(0, 0, 0)))
    scene.add(pc.Joint("fixed", pc.WORLD, beam))
    sheaves = [pc.Wheel(block, axis=Y), pc.Wheel(beam, (0.3, 0, 0), axis=Y)]
    return scene, block, scene.add(pc.Rope([(beam, CENTRE), *sheaves, (weight, CENTRE)], **rope))


@both_steppers(1e-7, 1e-3)
def test_a_block_and_tackle_trades_force_for_travel(options, within):
    scene, block, rope = tackle()
    motion = pc.simulate(scene, TIMES, **options)
    assert_allclose(motion.position(block)[:, 2], -2 - G / 26 * TIMES**2, atol=within)
    assert_allclose(motion.tension(rope), 2 * G * 15 / 13, rtol=1e-5)


@both_steppers(1e-6, 2e-2)
def test_a_slack_rope_on_three_bodies_is_caught_without_a_bounce(options, within):
    scene, block, rope = tackle(rest_length=6 + 0.2 * np.pi + 0.3)
    motion, caught = pc.simulate(scene, TIMES, **options), np.sqrt(0.2 / G)
    late = np.maximum(TIMES - caught, 0)
    expected = -2 - G / 2 * (TIMES - late) ** 2 - G / 13 * (caught * late + late**2 / 2)
    assert_allclose(motion.position(block)[:, 2], expected, atol=within)
    assert_allclose(motion.tension(rope)[[1, -1]], [0, 2 * G * 15 / 13], rtol=1e-5)


def hoist(speed=0.0, **rope):
    scene = pc.Scene()
    load = scene.add(pc.Body("load", mass=2, position=(0, 0, -2), velocity=(0, 0, speed)))
    path = [(pc.WORLD, (1, 0, 0)), (pc.WORLD, CENTRE), (load, CENTRE)]
    return scene, load, scene.add(pc.Rope(path, **rope))


@both_steppers(1e-6, 1e-2)
def test_a_winch_lifts_its_load_and_throws_it_when_it_stops(options, within):
    scene, load, _ = hoist(1, rest_length=pc.Track([0, 0.2], [3, 2.8], "linear"))
    flight = np.clip(TIMES - 0.2, 0, 2 / G)
    expected = -2 + np.minimum(TIMES, 0.2) + flight - G / 2 * flight**2
    assert_allclose(
        pc.simulate(scene, TIMES, **options).position(load)[:, 2], expected, atol=within
    )


@both_steppers(1e-6, 2e-3)
def test_a_springy_rope_rings_and_dies_away(options, within):
    scene, load, _ = hoist(stiffness=200, damping=4)
    phase = np.sqrt(99) * TIMES
    expected = -2 - G / 100 * (1 - np.exp(-TIMES) * (np.cos(phase) + np.sin(phase) / np.sqrt(99)))
    assert_allclose(
        pc.simulate(scene, TIMES, **options).position(load)[:, 2], expected, atol=within
    )


def test_a_springy_rope_never_pushes_and_keeps_the_energy():
    scene, load, rope = hoist(1.5, stiffness=200)
    motion = pc.simulate(scene, TIMES)
    assert_allclose(motion.position(load)[:7, 2], (-2 + 1.5 * TIMES - G / 2 * TIMES**2)[:7])
    assert motion.tension(rope).min() == 0 < motion.tension(rope)[-1]
    assert_allclose(motion.energy(), 1.5**2 - 4 * G, rtol=1e-7)


def test_a_bob_winds_its_rope_off_a_drum():
    """The free length is l = 1 + r·θ, and l·θ″ + r·θ′² + g·sin θ = 0."""
    scene, r = pc.Scene(), 0.3
    bob = scene.add(pc.Body(position=(r, 0, -1), velocity=(2, 0, 0)))
    scene.add(pc.Rope([(pc.WORLD, (-r, 0, -1)), pc.Wheel(pc.WORLD, CENTRE, r, Y), (bob, CENTRE)]))
    angle = solve(
        lambda _, y: [y[1], -(r * y[1] ** 2 + G * np.sin(y[0])) / (1 + r * y[0])], [0, 2], 2 * TIMES
    )[:, 0]
    expected = r * np.cos(angle) + (1 + r * angle) * np.sin(angle)
    assert_allclose(pc.simulate(scene, 2 * TIMES).position(bob)[:, 0], expected, atol=1e-6)


def test_a_rope_on_tumbling_wheels_keeps_the_energy():
    scene, block, _ = tackle()
    block.velocity, block.angular_velocity = (0.3, 0.5, 0), (1, 20, 2)
    assert np.ptp(pc.simulate(scene, TIMES).energy()) < 1e-6


def test_a_rope_that_is_winched_shorter_than_its_span_stops_the_run():
    scene = pc.Scene()
    bead = scene.add(pc.Body())
    points = [(pc.WORLD, (-1, 0, 1)), (bead, (0, 0, 0)), (pc.WORLD, (1, 0, 1))]
    scene.add(pc.Rope(points, rest_length=pc.Track([0, 0.5], [8**0.5, 8**0.5 - 1], "linear")))
    with pytest.raises(pc.SimulationError, match=r"t = 0\.4142.*reach"):
        pc.simulate(scene, [0.5], tolerance=1e-5)


def test_bad_ropes_are_refused():
    body, eye = pc.Body("load"), (pc.WORLD, CENTRE)
    for points, message in (
        ([(body, CENTRE)], '"line" has only one point. Give it at least two'),
        ([eye, (pc.WORLD, Y)], "only anchors"),
        ([eye, body], r"points\[1\]"),
        ([eye, pc.Wheel(body)], "ends on a wheel"),
        ([eye, (body, Y)] * 101, "over 200"),
    ):
        with pytest.raises(pc.SceneError, match=message):
            pc.Rope(points, name="line")
    with pytest.raises(pc.SceneError, match='overlaps the next point, on "light"'):
        pc.simulate(atwood([pc.Wheel(pc.WORLD, radius=3, axis=Y)])[0], [0])
