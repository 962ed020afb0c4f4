"""Rigs go over to impulses only while they touch something."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ellipj, ellipk
from theory import G

import physics_core as pc
from physics_core.embedding import Simulation, copy_state

Y = (0, 1, 0)


def pendulum(scene, angle, length=0.3, x=0.0, **surface):
    """A ball of 5 cm radius that counts as a point, hinged at the height 0."""
    place = (x + length * np.sin(angle), 0, -length * np.cos(angle))
    bob = scene.add(pc.Body(position=place, inertia=(1e-9,) * 3, shape=pc.Sphere(0.05), **surface))
    scene.add(pc.Joint("hinge", pc.WORLD, bob, point=(x, 0, 0), axis=Y))
    return bob


def swing(angle, times, length=0.3):
    """The x of a pendulum that is let go at an angle, by Jacobi's functions."""
    m = np.sin(angle / 2) ** 2
    sn = ellipj(ellipk(m) - np.sqrt(G / length) * times, m)[0]
    return length * np.sin(2 * np.arcsin(np.sin(angle / 2) * sn))


def test_a_pendulum_that_clears_the_floor_by_a_millimetre_keeps_its_accuracy():
    scene, times = pc.Scene(), np.linspace(0, 2, 48)
    scene.add(pc.Anchor(position=(0, 0, -0.351), shape=pc.Plane()))
    scene.add(pc.Body(position=(0, 0.16, -0.251), shape=pc.Box((0.2, 0.2, 0.2))))
    bob = pendulum(scene, 1.5)
    assert_allclose(pc.simulate(scene, times).position(bob)[:, 0], swing(1.5, times), atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_an_untouched_collider_changes_nothing(seed):
    def motion(with_floor):
        random, scene = np.random.default_rng(seed), pc.Scene()
        box = pc.Box(random.uniform(0.1, 0.4, 3))
        spin = 8 * random.normal(size=3)
        body = scene.add(pc.Body(position=(0, 0, -1), angular_velocity=spin, shape=box))
        link = pc.Link(pc.WORLD, body, stiffness=random.uniform(100, 900), point_b=(0.1, 0, 0))
        scene.add(link)
        if with_floor:
            scene.add(pc.Anchor(position=(0, 0, -2), shape=pc.Box((5, 5, 0.1))))
        found = pc.simulate(scene, np.linspace(0, 0.5, 11))
        return np.c_[found.position(body), found.orientation(body), found.energy()]

    assert_allclose(motion(True), motion(False), atol=1e-9)


def test_a_pendulum_is_precise_again_after_it_has_hit_a_wall():
    scene, times = pc.Scene(), np.linspace(0.5, 0.75, 7)
    scene.add(pc.Anchor(position=(-0.15, 0, -0.3), shape=pc.Box((0.2, 1, 1))))
    pendulum(scene, 1.0, restitution=0.8)
    energy = pc.simulate(scene, times).energy()
    assert np.ptp(energy) < 1e-7
    assert energy[0] + 0.3 * G == pytest.approx(0.64 * 0.3 * G * (1 - np.cos(1.0)), rel=5e-3)


def test_a_blow_passes_through_a_cradle_at_once():
    scene = pc.Scene()
    bobs = [
        pendulum(scene, 0.5 * (n == 0), x=-0.1001 * n, restitution=1, friction=0) for n in range(4)
    ]
    half_period = 2 * ellipk(np.sin(0.25) ** 2) * np.sqrt(0.3 / G)
    motion = pc.simulate(scene, [half_period])
    swung = [motion.position(bob)[0, 0] + 0.1001 * n for n, bob in enumerate(bobs)]
    assert_allclose(swung, [0, 0, 0, -0.3 * np.sin(0.5)], atol=1e-3)


def test_a_quick_body_in_flight_does_not_pass_through_a_thin_wall():
    scene = pc.Scene((0, 0, 0))
    scene.add(pc.Anchor(position=(3.3, 0, 0), shape=pc.Box((0.002, 1, 1))))
    shot = scene.add(pc.Body(velocity=(300, 0, 0), shape=pc.Sphere(0.005), linear_damping=0.01))
    assert pc.simulate(scene, [0.05]).position(shot)[0, 0] == pytest.approx(3.294, abs=1e-3)


def test_a_stopped_rig_stops_nothing_else_and_is_met_as_an_anchor():
    scene = pc.Scene()
    hook = scene.add(pc.Anchor(position=pc.Track([0, 0.1], [(2, 0, 0), (2.1, 0, 0)], "linear")))
    plank = scene.add(pc.Body("plank", position=(1, 0, 0), shape=pc.Box((2, 1, 0.2))))
    scene.add(pc.Joint("ball", pc.WORLD, plank, point=(0, 0, 0)))
    scene.add(pc.Joint("ball", hook, plank, point=(2, 0, 0)))
    ball = scene.add(pc.Body("ball", position=(1, 0, 1.2), shape=pc.Sphere(0.1)))
    simulation = Simulation(scene)
    state = simulation.first_state()
    while not simulation.advance(state, 0.7, 100):
        pass
    assert [failure.bodies for failure in simulation.failures(state, 0.7)] == [[plank]]
    height = simulation.observe(state, 0.7).position[simulation.row(ball), 2]
    assert height == pytest.approx(0.2, abs=1e-3)


def test_every_route_to_a_time_gives_one_pose():
    scene = pc.Scene()
    scene.add(pc.Anchor(shape=pc.Plane()))
    for n in range(2):
        pose = {"position": (0.1 * n, 0, 0.3 + 0.4 * n), "angular_velocity": (3, 5 * n, 1)}
        scene.add(pc.Body(shape=pc.Box((0.3, 0.2, 0.1)), restitution=0.5, **pose))
    found = []
    for times, most_steps in (([0.613], 500), (np.arange(15) / 24, 1), (np.arange(60) / 99, 7)):
        simulation = Simulation(scene)
        state = simulation.first_state()
        for time in (*times, 0.613):
            while not simulation.advance(state := copy_state(state), time, most_steps):
                pass
            seen = simulation.observe(state, time)
        found.append(np.c_[seen.position, seen.orientation, seen.velocity])
    assert (found[0] == found[1]).all() and (found[0] == found[2]).all()


def settling_scene():
    scene = pc.Scene(settle=True)
    scene.add(pc.Anchor(position=(0, 0, -2), shape=pc.Box((2, 2, 0.2))))
    return scene, scene.add(pc.Body(position=(0, 0, -1.7), shape=pc.Box((0.2, 0.2, 0.2))))


def test_a_rig_that_could_collide_can_stay_out_of_settling():
    scene, crate = settling_scene()
    thrown = scene.add(pc.Body(velocity=(3, 0, 0), shape=pc.Sphere(0.1), settles=False))
    motion = pc.simulate(scene, [0, 0.2])
    assert_allclose(motion.position(crate)[:, 2], -1.8, atol=1e-4)
    assert_allclose(motion.position(thrown), [(0, 0, 0), (0.6, 0, -G * 0.02)], atol=1e-9)


def test_a_rig_with_no_rest_leaves_the_others_settled():
    scene, crate = settling_scene()
    astray = scene.add(pc.Body(position=(5, 0, 0), shape=pc.Sphere(0.1)))
    simulation = Simulation(scene)
    state = simulation.first_state()
    assert simulation.advance(state, 0.1, 100)
    assert [failure.culprit for failure in simulation.failures(state, 0.1)] == [astray]
    height = simulation.observe(state, 0.1).position[simulation.row(crate), 2]
    assert height == pytest.approx(-1.8, abs=1e-4)


def heap_of_bricks():
    scene, brick = pc.Scene(), {"shape": pc.Box((0.4, 0.2, 0.1)), "restitution": 0.8}
    scene.add(pc.Anchor(shape=pc.Plane()))
    for x, y in np.ndindex(3, 5):
        pose = {"position": (0.5 * x, 0.3 * y, 0.2), "orientation": (9, 1, 2, 0)}
        scene.add(pc.Body(velocity=(0, 0, -5), **pose, **brick))
    return scene


def test_a_ball_that_bounces_far_from_a_heap_flies_precisely():
    scene, times = heap_of_bricks(), np.array([0.1, 0.3])
    ball = {"shape": pc.Sphere(0.1), "restitution": 1, "linear_damping": 5.0}
    ball = scene.add(pc.Body(position=(9, 0, 0.2), velocity=(0, 0, -9), **ball))
    before, after = pc.simulate(scene, times).velocity(ball)[:, 2] + G / 5
    assert after == pytest.approx(before * np.exp(-5 * 0.2), rel=1e-6)


def test_bricks_that_are_tossed_about_in_a_heap_stay_on_fixed_steps():
    scene = heap_of_bricks()
    simulation = Simulation(scene)
    state = simulation.first_state()
    while not simulation.advance(state, 0.2, 100):
        pass
    assert simulation.observe(state, 0.2).position[:14, 2].min() > 0.25
    assert not state.parts[0].shown().flying.any()


@pytest.mark.parametrize("sag", [0.0, 0.1])
def test_a_chain_that_is_dragged_past_its_reach_names_the_joint_that_drags(sag):
    scene, last = pc.Scene(), pc.WORLD
    hook = scene.add(pc.Anchor(position=pc.Track([0, 0.1], [(1, 0, 0), (1.1, 0, 0)], "linear")))
    for n in range(2):
        rod = scene.add(pc.Body(position=(0.5 * n + 0.25, 0, -sag / 2), inertia=(0.02,) * 3))
        scene.add(pc.Joint("ball", last, rod, point=(0.5 * n, 0, -sag * n)))
        last = rod
    scene.add(pc.Joint("ball", last, hook, point=(1, 0, 0), name="shackle"))
    with pytest.raises(pc.SimulationError, match=r'"shackle".*cannot all hold') as error:
        pc.simulate(scene, [0.1])
    taut = 2 * np.hypot(0.5, sag) - 1
    assert float(str(error.value).split()[6]) == pytest.approx(taut, abs=1e-3)
