"""A body's acceleration and contact force, on each stepper."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import physics_core as pc

G = 9.81
TIMES = np.arange(1, 13) / 24


def floored():
    scene = pc.Scene((0, 0, -G))
    scene.add(pc.Anchor("floor", shape=pc.Plane(), friction=0.3))
    return scene


@pytest.mark.parametrize("has_floor", [False, True])
def test_a_weight_on_a_spring_accelerates_as_a_cosine(has_floor):
    scene = floored() if has_floor else pc.Scene((0, 0, -G))
    hook = scene.add(pc.Anchor("hook", position=(0, 0, 5)))
    weight = scene.add(pc.Body("weight", mass=2.0, position=(0, 0, 4), shape=pc.Sphere(0.1)))
    scene.add(pc.Link(hook, weight, stiffness=50.0))
    motion = pc.simulate(scene, TIMES)
    assert_allclose(motion.acceleration(weight)[:, 2], -G * np.cos(5 * TIMES), atol=1e-5)
    assert not motion.contact_force(weight).any()
    assert not motion.acceleration(hook).any()
    assert not motion.acceleration(pc.WORLD).any()


def test_a_body_on_a_driven_hinge_has_the_centripetal_acceleration():
    scene = pc.Scene((0, 0, -G))
    bob = scene.add(
        pc.Body("bob", position=(2, 0, 0), velocity=(0, 6, 0), angular_velocity=(0, 0, 3))
    )
    scene.add(pc.Joint("hinge", pc.WORLD, bob, point=(0, 0, 0), motor_speed=3.0))
    motion = pc.simulate(scene, TIMES)
    assert_allclose(motion.acceleration(bob), -9.0 * motion.position(bob), atol=1e-6)


def test_a_weight_on_a_quick_damper_has_stopped_accelerating():
    scene = pc.Scene((0, 0, -G))
    weight = scene.add(pc.Body("weight", position=(0, 0, -1)))
    scene.add(pc.Link(pc.WORLD, weight, damping=1e6))
    assert_allclose(pc.simulate(scene, TIMES).acceleration(weight), 0.0, atol=1e-4)


@pytest.mark.parametrize("rate", [None, 240])
def test_what_follows_a_track_has_the_tracks_acceleration(rate):
    times = np.linspace(0, 1, 11)
    path = pc.Track(times, np.outer(times**2, (1.5, 0, 0)))
    scene = pc.Scene((0, 0, -G))
    cart = scene.add(pc.Anchor("cart", position=path))
    held = scene.add(pc.Body("held", position=path, release_time=0.3))
    motion = pc.simulate(scene, [0.1, 0.2, 0.4], steps_per_second=rate)
    assert_allclose(motion.acceleration(cart), [(3, 0, 0)] * 3, atol=1e-9)
    assert_allclose(motion.acceleration(held), [(3, 0, 0), (3, 0, 0), (0, 0, -G)], atol=1e-9)


def test_a_sliding_box_feels_its_weight_and_friction_and_then_its_weight_alone():
    scene = floored()
    slider = {"position": (0, 0, 0.1), "velocity": (1.0, 0, 0), "friction": 0.3}
    box = scene.add(pc.Body("box", mass=2.0, shape=pc.Box((0.5, 0.5, 0.2)), **slider))
    motion = pc.simulate(scene, [0.2, 3.0])
    weight = 2.0 * G
    expected = [(-0.3 * weight, 0, weight), (0, 0, weight)]
    assert_allclose(motion.contact_force(box), expected, atol=1e-3 * weight)
    assert_allclose(motion.acceleration(box), [(-0.3 * G, 0, 0), (0, 0, 0)], atol=1e-3 * G)


@pytest.mark.parametrize("has_floor", [False, True])
@pytest.mark.parametrize(("stiffness", "is_smoothed"), [(1e5, False), (1e12, True)])
def test_a_joints_spring_is_called_smoothed_only_if_it_is(stiffness, is_smoothed, has_floor):
    scene = floored() if has_floor else pc.Scene((0, 0, -G))
    weight = scene.add(pc.Body("weight", position=(0, 0, 4), shape=pc.Sphere(0.1)))
    slider = scene.add(pc.Joint("slider", pc.WORLD, weight, stiffness=stiffness))
    assert pc.simulate(scene, [0.1]).is_smoothed(slider) == is_smoothed
