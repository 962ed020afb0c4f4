import numpy as np
import pytest
from numpy.testing import assert_allclose
from rigs import NO_GRAVITY
from theory import G

import physics_core as pc

ELASTIC = {"friction": 0, "restitution": 1}


def test_elastic_balls_in_a_box_keep_their_energy(each_backend):
    random, scene = np.random.default_rng(1), pc.Scene(NO_GRAVITY)
    for axis in np.vstack([np.eye(3), -np.eye(3)]):
        scene.add(pc.Anchor(position=axis, shape=pc.Box(3 - 2 * abs(axis)), **ELASTIC))
    places = 0.3 * (np.array(list(np.ndindex(3, 3, 3))) - 1)
    balls = [
        scene.add(
            pc.Body(
                position=place, velocity=12 * random.normal(size=3), shape=pc.Sphere(0.1), **ELASTIC
            )
        )
        for place in random.permutation(places)[:12]
    ]
    motion = pc.simulate(scene, np.linspace(0, 20 if each_backend == "numba" else 0.2, 38))
    assert_allclose(motion.energy(), motion.energy()[0], rtol=1e-6)
    assert max(abs(motion.position(ball)).max() for ball in balls) < 0.401


def test_a_ball_that_meets_two_at_once_sends_them_off_alike():
    scene, aside = pc.Scene(NO_GRAVITY), np.array([np.sqrt(0.75), 0.5, 0])
    cue = scene.add(
        pc.Body(position=(-0.1, 0, 0), velocity=(5, 0, 0), shape=pc.Sphere(), **ELASTIC)
    )
    ways = [aside, aside * (1, -1, 1)]
    balls = [scene.add(pc.Body(position=way, shape=pc.Sphere(), **ELASTIC)) for way in ways]
    motion = pc.simulate(scene, [0.05])
    left, right = (motion.velocity(ball)[0] for ball in balls)
    assert_allclose(left, right * (1, -1, 1), atol=1e-9)
    assert_allclose(left, 2 * np.sqrt(3) * aside, atol=0.05)  # the normals are a step old
    assert motion.energy()[0] == pytest.approx(12.5, rel=1e-9) and motion.velocity(cue)[0, 0] < 0


def test_a_bounce_is_read_at_its_moment_within_the_step():
    scene = pc.Scene()
    scene.add(pc.Anchor(shape=pc.Plane()))
    ball = scene.add(
        pc.Body(position=(0, 0, 0.53), velocity=(0, 0, -4), shape=pc.Sphere(), **ELASTIC)
    )
    motion = pc.simulate(scene, np.linspace(0, 0.02, 41))
    assert_allclose(motion.energy(), motion.energy()[0], rtol=1e-5)
    assert motion.position(ball)[:, 2].min() == pytest.approx(0.501, abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_a_rough_elastic_body_that_tumbles_gains_no_energy(seed, each_backend):
    random, scene = np.random.default_rng(seed), pc.Scene()
    scene.add(pc.Anchor(shape=pc.Plane(), friction=1))
    shape = pc.Box((0.4, 0.1, 0.05)) if seed % 2 else pc.Capsule(0.03, 0.35)
    scene.add(
        pc.Body(
            position=(0, 0, 0.25),
            orientation=random.normal(size=4),
            velocity=random.normal(size=3) - (0, 0, 3),
            angular_velocity=8 * random.normal(size=3),
            shape=shape,
            friction=1,
            restitution=1,
        )
    )
    energy = pc.simulate(
        scene, np.arange(0, 5 if each_backend == "numba" else 0.25, 1 / 24)
    ).energy()
    assert np.diff(energy).max() < 2e-4 * energy[0]


@pytest.mark.parametrize("wall", [0.0, -0.35])
def test_an_elastic_pendulum_that_meets_a_wall_aslant_keeps_its_energy(wall, each_backend):
    scene, smooth = pc.Scene(), {"friction": 0, "restitution": 1}
    scene.add(pc.Anchor(position=(wall, 0, -0.3), shape=pc.Box((0.2, 1, 1)), **smooth))
    bob = scene.add(pc.Body(position=(0.3, 0, 0), shape=pc.Sphere(0.05), **smooth))
    scene.add(pc.Joint("hinge", pc.WORLD, bob, point=(0, 0, 0), axis=(0, 1, 0)))
    assert_allclose(pc.simulate(scene, [0.6]).energy(), 0.0, atol=1e-4 * 0.3 * G)


@pytest.mark.parametrize("seed", range(2))
def test_a_small_rod_that_a_bounce_sets_spinning_gains_no_energy(seed, each_backend):
    random, scene = np.random.default_rng(seed), pc.Scene()
    scene.add(pc.Anchor(shape=pc.Plane()))
    falling = {"position": (0, 0, 0.05), "velocity": (0, 0, -4.4), "restitution": 0.5}
    scene.add(
        pc.Body(orientation=random.normal(size=4), shape=pc.Box((0.08, 0.01, 0.01)), **falling)
    )
    energy = pc.simulate(scene, np.arange(24) / 240).energy()
    assert np.diff(energy).max() < 1e-6 * energy[0]


def double_pendulum_over_a_floor(shape, seed, **surface):
    scene, turn = pc.Scene(), np.random.default_rng(seed).normal(size=4)
    scene.add(pc.Anchor(position=(0, 0, -0.8), shape=pc.Plane()))
    rod = scene.add(pc.Body(position=(0.5, 0, 0), inertia=(1e-3,) * 3))
    bob = scene.add(pc.Body(position=(1, 0, 0), orientation=turn, shape=shape, **surface))
    scene.add(pc.Joint("hinge", pc.WORLD, rod, point=(0, 0, 0), axis=(0, 1, 0)))
    scene.add(pc.Joint("ball", rod, bob, point=(0.75, 0, 0)))
    return scene


SMALL_BOBS = [pc.Sphere(0.02), pc.Box((0.04, 0.03, 0.02)), pc.Capsule(0.015, 0.2)]


@pytest.mark.parametrize("seed", range(len(SMALL_BOBS)))
def test_an_elastic_bounce_of_a_slim_bob_on_a_joint_keeps_the_energy(seed):
    scene = double_pendulum_over_a_floor(SMALL_BOBS[seed], seed, friction=0, restitution=1)
    motion = pc.simulate(scene, [0.3, 0.43])
    assert_allclose(motion.energy(), 0.0, atol=3e-4 * 2 * 0.8 * G)


@pytest.mark.parametrize("seed", range(3))
def test_the_energy_of_a_landing_only_falls_from_step_to_step(seed):
    random, scene = np.random.default_rng(seed), pc.Scene()
    scene.add(pc.Anchor(shape=pc.Plane()))
    for n in range(4):
        place, mass = (*random.normal(0, 0.03, 2), 0.15 + 0.3 * n), 10 ** random.uniform(-1, 1)
        fall = {"velocity": (0, 0, -4), "friction": 0}
        scene.add(pc.Body(position=place, mass=mass, shape=pc.Sphere(0.1), **fall))
    energy = pc.simulate(scene, np.linspace(0, 0.15, 37)).energy()
    assert energy[-1] < 0.95 * energy[0]
    assert np.diff(energy).max() < 1e-4 * energy[0]


def test_an_elastic_ball_on_a_spring_keeps_its_energy_against_a_wall(each_backend):
    scene = pc.Scene(NO_GRAVITY)
    scene.add(pc.Anchor(position=(-0.25, 0, 0), shape=pc.Box((0.2, 1, 1))))
    ball = scene.add(pc.Body(position=(0.3, 0, 0), shape=pc.Sphere(0.05), **ELASTIC))
    scene.add(pc.Link(scene.add(pc.Anchor(position=(2, 0, 0))), ball, stiffness=900, rest_length=2))
    assert_allclose(pc.simulate(scene, [0.4]).energy(), 900 * 0.3**2 / 2, rtol=1e-3)
