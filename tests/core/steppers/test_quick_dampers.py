"""Dampers that are too quick for explicit steps keep the accuracy of the precise stepper."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from rigs import NO_GRAVITY, hang, lone
from scipy.spatial.transform import Rotation
from theory import G, solve

import physics_core as pc
from physics_core.embedding import Simulation, copy_state

TIMES = np.arange(1, 13) / 24
RADAU = {"method": "Radau", "rtol": 1e-10, "atol": 1e-12}


def two_bobs(stiffness, damping):
    scene, above, bobs, links = pc.Scene(), pc.WORLD, [], []
    for mass, position in ((3, (0.3, 0, -0.4)), (5, (0.3, 0.7, -0.4))):
        bobs.append(scene.add(pc.Body(mass=mass, position=position)))
        links.append(scene.add(pc.Link(above, bobs[-1], stiffness=stiffness, damping=damping)))
        above = bobs[-1]
    return scene, bobs, links


@pytest.mark.parametrize(("stiffness", "damping"), [(8e5, 4e4), (1e8, 1e6)])
def test_a_double_pendulum_on_quick_dampers_swings_as_scipy_says(stiffness, damping):
    def pulls(y):
        gaps, partings = np.diff(y.reshape(2, 2, 3), axis=1, prepend=0)
        lengths = np.linalg.norm(gaps, axis=1)
        lines = gaps / lengths[:, None]
        return stiffness * (lengths - (0.5, 0.7)) + damping * (partings * lines).sum(axis=1), lines

    def rates(_, y):
        tensions, lines = pulls(y)
        upper, lower = tensions[:, None] * lines
        return np.ravel([y[6:9], y[9:], (lower - upper) / 3 - (0, 0, G), -lower / 5 - (0, 0, G)])

    expected = solve(rates, [0.3, 0, -0.4, 0.3, 0.7, -0.4, *[0] * 6], TIMES, **RADAU)
    scene, bobs, links = two_bobs(stiffness, damping)
    motion = pc.simulate(scene, TIMES)
    assert_allclose(motion.position(bobs[1]), expected[:, 3:6], rtol=0, atol=1e-7)
    assert_allclose(motion.tension(links[0]), [pulls(y)[0][0] for y in expected], rtol=1e-4)
    assert not motion.is_smoothed(links[0])


@pytest.mark.parametrize("options", [{}, {"tolerance": 1e-10}])
@pytest.mark.parametrize("damping", [2e4, 1e7])
def test_a_blow_is_followed_while_the_damper_takes_it(damping, options):
    scene, weight, link = hang(gravity=NO_GRAVITY, speed=-2, damping=damping)
    times = np.array([0, 0.3, 1, 3, 0.1 * damping]) / damping
    motion, speed = pc.simulate(scene, times, **options), 2 * np.exp(-damping * times)
    assert_allclose(
        -1 - motion.position(weight)[:, 2], (2 - speed) / damping, rtol=1e-5, atol=1e-15
    )
    assert_allclose(motion.tension(link) / damping, speed, atol=2e-4)


def test_a_hook_that_starts_and_stops_at_once_drags_its_weight():
    scene, weight = lone(position=(0, 0, -1))
    path = pc.Track([0.1, 0.3], [(0, 0, 0), (0, 0, 1)], "linear")
    scene.add(pc.Link(scene.add(pc.Anchor(position=path)), weight, damping=1e5))
    heights = pc.simulate(scene, [0.2, 0.5]).position(weight)[:, 2]
    assert_allclose(heights, [-0.5 - 5 / 1e5, 0], atol=1e-8)


def test_animated_numbers_drive_a_quick_damper():
    rest, damping = pc.Track([0, 1], [1, 2], "linear"), pc.Track([0, 0.25], [10, 1e6], "step")
    scene, weight, link = hang(
        gravity=NO_GRAVITY, stiffness=1e6, damping=damping, rest_length=rest, speed=-1
    )
    scene.add(pc.Load(weight, force=pc.Track([0, 0.3], [(0, 0, 0), (0, 0, -100)], "step")))
    motion = pc.simulate(scene, [0.8])
    assert motion.length(link)[0] - 1.8 == pytest.approx(1e-4 * (1 - np.exp(-0.5)), rel=1e-4)
    assert motion.tension(link)[0] == pytest.approx(100, rel=1e-5)


@pytest.mark.parametrize(
    "law", [{"break_force": 5}, {"enabled": pc.Track([0, 0.25], [1, 0], "step")}]
)
def test_a_quick_damper_lets_go(law):
    scene, weight, _ = hang(gravity=NO_GRAVITY, damping=1e8, **law)
    scene.add(pc.Load(weight, force=pc.Track([0, 1], [(0, 0, 0), (0, 0, -20)], "linear")))
    speed = pc.simulate(scene, [0.5]).velocity(weight)[0, 2]
    assert speed == pytest.approx(-10 * (0.5**2 - 0.25**2), rel=1e-5)


def test_chains_of_quick_dampers_creep_side_by_side():
    scene, ends = pc.Scene(), {}
    for damping in np.arange(1, 11) * 1e5:
        above = pc.WORLD
        for i in range(3):
            body = scene.add(pc.Body(position=(0, 0, -1 - i)))
            scene.add(pc.Link(above, body, damping=damping, axis=(0, 0, 1)))
            above = body
        ends[damping] = above
    motion = pc.simulate(scene, [0.5])
    for damping, body in ends.items():
        assert motion.velocity(body)[0, 2] == pytest.approx(-6 * G / damping, rel=1e-5)


def test_a_quick_damper_lowers_a_slider_onto_its_limit_beside_a_free_pendulum():
    scene, collar = lone((0, 0, -G), position=(0, 0, -1))
    bob = scene.add(pc.Body(position=(5, 0, -1), mass=2))
    hinge = scene.add(pc.Joint("hinge", pc.WORLD, bob, point=(5, 0, 0), axis=(0, 1, 0)))
    slider = scene.add(pc.Joint("slider", pc.WORLD, collar, axis=(0, 0, 1), limits=(-1e-4, 1)))
    link = scene.add(pc.Link(pc.WORLD, collar, damping=2e4))
    motion = pc.simulate(scene, [0.1, 0.5])
    assert_allclose(-1 - motion.position(collar)[:, 2], [G * (0.1 - 5e-5) / 2e4, 1e-4], atol=2e-7)
    assert_allclose(motion.tension(link), [G, 0], atol=1e-5)
    assert_allclose(motion.reaction_force(slider)[:, 2], [0, G], atol=1e-5)
    assert_allclose(motion.reaction_force(hinge)[:, 2], 2 * G)


def test_an_off_centre_quick_damper_keeps_both_momenta():
    scene, brick = lone(inertia=(1, 2, 2.5), angular_velocity=(1, 2, 3))
    ball = scene.add(pc.Body(position=(2, 0, 0), velocity=(0, 1, 0), inertia=(1, 1, 1)))
    scene.add(pc.Link(brick, ball, point_a=(0.3, 0.2, 0.1), stiffness=1e6, damping=1e5))
    motion = pc.simulate(scene, TIMES)
    turn = Rotation.from_quat(np.roll(motion.orientation(brick), -1, axis=1))
    own = turn.apply((1, 2, 2.5) * turn.inv().apply(motion.angular_velocity(brick)))
    orbits = sum(np.cross(motion.position(b), motion.velocity(b)) for b in (brick, ball))
    assert_allclose(motion.velocity(brick) + motion.velocity(ball) - (0, 1, 0), 0, atol=1e-10)
    assert_allclose(own + orbits - (1, 4, 9.5), 0, atol=1e-7)


def test_a_run_resumes_to_the_same_pose_in_a_new_simulation():
    scene = two_bobs(8e5, 4e4)[0]

    def reach(simulation, state, time, steps):
        while not simulation.advance(state, time, steps):
            pass
        return simulation.observe(state, time)

    first = Simulation(scene)
    reach(first, state := first.first_state(), 0.05, 500)
    resumed = reach(Simulation(scene), copy_state(state), 0.1, 1)
    for found, expected in zip(resumed, reach(first, state, 0.1, 500), strict=True):
        assert_array_equal(found, expected)
