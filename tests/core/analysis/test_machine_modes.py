"""Couplings, ropes, servos and the springs of joints, against closed forms."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import physics_core as pc

G, Y = 9.81, (0, 1, 0)


def ringing(scene):
    """The rates of all modes but the free ones."""
    found = pc.modes(scene).frequencies * math.tau
    return found[found != 0]


def part(scene, at, mass=2.0, inertia=0.02):
    return scene.add(pc.Body(mass=mass, position=at, inertia=(inertia,) * 3))


def mount(scene, kind, body, at=None, axis=Y, on=pc.WORLD, **more):
    return scene.add(pc.Joint(kind, on, body, point=at or body.position, axis=axis, **more))


def rope(scene, *points, **more):
    """Through bodies' centres, and through points of the world."""
    places = [
        p if isinstance(p, pc.Wheel) else (pc.WORLD, p) if isinstance(p, tuple) else (p, (0, 0, 0))
        for p in points
    ]
    return scene.add(pc.Rope(places, **more))


@pytest.mark.parametrize("ratio", [-3.0, 0.01, 12.0])
def test_a_pendulum_feels_a_flywheel_through_gears(ratio):
    scene = pc.Scene()
    bob, wheel = part(scene, (0.3, 0, -0.4)), part(scene, (2, 0, 0))
    pivot, axle = mount(scene, "hinge", bob, (0, 0, 0)), mount(scene, "hinge", wheel, damping=1e-4)
    scene.add(pc.Coupling(pivot, axle, ratio=ratio))
    found, inertia = pc.modes(scene), 0.52 + 0.02 * ratio**2
    rate = math.sqrt(G / inertia)
    assert_allclose(found.frequencies * math.tau, [rate], rtol=1e-6)
    assert_allclose(found.damping_ratios, [1e-4 * ratio**2 / (2 * inertia * rate)], rtol=1e-5)
    assert_allclose(found.turn(wheel), ratio * found.turn(bob), atol=1e-9)


def test_a_rack_winds_its_pinions_spring_by_over_a_turn():
    scene = pc.Scene()
    pinion, rack = part(scene, (0, 0, 0)), part(scene, (0.1, 0, 0))
    axle = mount(scene, "hinge", pinion, stiffness=0.25)
    scene.add(pc.Coupling(axle, mount(scene, "slider", rack, axis=(0, 0, 1)), ratio=0.1))
    assert_allclose(ringing(scene), [math.sqrt(0.25 / 0.04)], rtol=1e-6)
    found = pc.response(scene, [0.3], rack, force=(0, 0, 1))
    assert found.rest_pose(rack)[2] == pytest.approx(-2 * G * 0.01 / 0.25)
    pushed = found.shift(rack)[0, 2]
    assert pushed == pytest.approx(0.01 / (0.25 - 0.04 * (0.3 * math.tau) ** 2), rel=1e-6)


def test_a_screw_on_a_spring():
    scene = pc.Scene()
    mount(scene, "screw", part(scene, (0, 0, 0)), axis=(0, 0, 1), pitch=0.5, stiffness=3.0)
    assert_allclose(ringing(scene), [(3 / (0.02 + 2 * (0.5 / math.tau) ** 2)) ** 0.5], rtol=1e-6)


@pytest.mark.parametrize(("kind", "spin"), [("universal", []), ("ball", [math.sqrt(4 / 0.02)])])
def test_a_sprung_pendulum_swings_both_ways(kind, spin):
    scene = pc.Scene()
    mount(scene, kind, part(scene, (0, 0, -0.5)), (0, 0, 0), stiffness=4.0)
    assert_allclose(ringing(scene), [math.sqrt((G + 4) / 0.52)] * 2 + spin, rtol=1e-6)


@pytest.mark.parametrize("start", [(0, 0, -1.5), (0.3, 0.2, 0.4)])
@pytest.mark.parametrize("stiffness", [None, 80.0])
def test_a_weight_on_a_rope_that_may_start_slack(start, stiffness):
    scene = pc.Scene()
    rope(scene, (0, 0, 0), part(scene, start), rest_length=1.5, stiffness=stiffness)
    length = 1.5 + (2 * G / stiffness if stiffness else 0)
    bounce = [math.sqrt(stiffness / 2)] if stiffness else []
    assert_allclose(ringing(scene), [math.sqrt(G / length)] * 2 + bounce, rtol=1e-6)


def test_a_bead_on_a_rope_moves_on_an_ellipsoid():
    scene = pc.Scene()
    rope(scene, (-4, 0, 0), part(scene, (2, 0, -1)), (4, 0, 0), rest_length=10.0)
    assert_allclose(ringing(scene) ** 2, [G * 3 / 25, G / 3], rtol=1e-6)


def test_a_balanced_atwood_machine_is_free_and_its_weights_swing():
    scene = pc.Scene()
    wheel = pc.Wheel(pc.WORLD, radius=0.2, axis=Y)
    rope(scene, short := part(scene, (-0.2, 0, -1)), wheel, long := part(scene, (0.2, 0, -2)))
    found = pc.modes(scene)
    assert len(found.frequencies) == 11 and np.count_nonzero(found.frequencies) == 4
    for body, length in ((short, 1), (long, 2)):
        rate = found.frequencies[np.abs(found.shift(body)[:, 0]).argmax()] * math.tau
        assert rate == pytest.approx(math.sqrt(G / length), rel=1e-6)


def test_a_hanging_block_has_four_times_its_ropes_stiffness():
    scene = pc.Scene()
    beam, block = scene.add(pc.Anchor()), part(scene, (0, 0, -2))
    mount(scene, "slider", block, axis=(0, 0, 1))
    points = [(beam, (-0.2, 0, 0)), pc.Wheel(block, radius=0.2, axis=Y), (beam, (0.2, 0, 0))]
    scene.add(pc.Rope(points, stiffness=50.0, damping=0.5))
    assert_allclose(ringing(scene), [10.0], rtol=1e-6)
    s = 2j * math.tau
    shaken = pc.response(scene, [2.0], beam, shift=(0, 0, 1)).shift(block)[0, 2]
    assert shaken == pytest.approx((200 + 2 * s) / (200 + 2 * s + 2 * s * s), rel=1e-6)


@pytest.mark.parametrize("force", [100.0, 0.6 * G])
def test_a_servo_holds_only_within_its_force(force):
    scene = pc.Scene()
    mount(scene, "hinge", part(scene, (0.5, 0, 0)), (0, 0, 0), motor_target=0.0, motor_force=force)
    assert_allclose(ringing(scene), [math.sqrt(0.8 * G / 0.52)] * (force < G), rtol=1e-6)


def test_a_cone_holds_one_of_a_balls_swings():
    scene = pc.Scene()
    bob = part(scene, (0.5, 0, 0))
    mount(scene, "ball", bob, (0, 0, 0), axis=(1, 0, 0), cone=0.5)
    found = pc.modes(scene)
    assert len(found.frequencies) == 2
    assert_allclose(found.rest_pose(bob)[2], -0.5 * np.sin(0.5), rtol=1e-6)
