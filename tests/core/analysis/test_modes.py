import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import eigh

import physics_core as pc
from physics_core.analysis import modes, response

G = 9.81
UPRIGHT = {"locked_shifts": (True, True, False), "locked_turns": (True,) * 3}


def rates(scene):
    return modes(scene).frequencies * math.tau


def hang(scene, above, z, mass=1.0, locks=None, **law):
    body = scene.add(pc.Body(f"at {z}", mass=mass, position=(0, 0, z), **(locks or {})))
    scene.add(pc.Link(above, body, **law))
    return body


def pendulum(scene, at, inertia=0.02, **joint):
    body = scene.add(pc.Body("bob", mass=2.0, position=at, inertia=(inertia,) * 3))
    scene.add(pc.Joint("hinge", pc.WORLD, body, point=(0, 0, 0), axis=(0, 1, 0), **joint))
    return body


@pytest.mark.parametrize("stiffness", [0.5, 20.0, 1e7])
def test_a_hanging_weight_bounces_and_swings_about_its_sagged_length(stiffness):
    scene = pc.Scene()
    weight = hang(scene, pc.WORLD, -1.0, 2.0, stiffness=stiffness, damping=0.3)
    found, length = modes(scene), 1 + 2 * G / stiffness
    swing, bounce = math.sqrt(G / length), math.sqrt(stiffness / 2)
    assert_allclose(found.frequencies * math.tau, [0, 0, 0, swing, swing, bounce], rtol=1e-6)
    assert_allclose(found.damping_ratios, [0] * 5 + [0.3 / (4 * bounce)], rtol=1e-6, atol=1e-9)
    assert_allclose(found.shift(weight)[-1], [0, 0, 2**-0.5], atol=1e-9)
    assert_allclose(found.rest_pose(weight)[:3], [0, 0, -length], atol=1e-9)


@pytest.mark.parametrize("degrees", [0, 40, 90, 170])
@pytest.mark.parametrize("inertia", [0.02, 1e-12])
def test_a_pendulum_has_only_the_stiffness_of_gravity(degrees, inertia):
    scene, angle = pc.Scene(), math.radians(degrees)
    bob = pendulum(scene, (0.5 * math.sin(angle), 0, -0.5 * math.cos(angle)), inertia)
    found = modes(scene)
    assert_allclose(found.frequencies * math.tau, [math.sqrt(G / (0.5 + inertia))], rtol=1e-6)
    assert_allclose(found.shift(bob)[0, 0], -0.5 * found.turn(bob)[0, 1], rtol=1e-6)


def test_an_upright_pendulum_is_unstable():
    scene = pc.Scene()
    pendulum(scene, (2e-8, 0, 0.5))
    assert_allclose(rates(scene), [-math.sqrt(G / 0.52)], rtol=1e-6)


def test_a_limit_holds_only_while_it_is_pressed():
    for limits, expected in (((-0.1, 0.1), []), ((-2, 2), [math.sqrt(G / 0.52)])):
        scene = pc.Scene()
        pendulum(scene, (0.5, 0, 0), limits=limits)
        assert_allclose(rates(scene), expected, rtol=1e-6)


def test_a_double_pendulum_that_starts_askew_far_from_the_origin():
    scene, top = pc.Scene(), np.array([300.0, -200.0, 50.0])
    axis, out = (0.6, 0.8, 0), np.array([0.8, -0.6, 0])
    upper, lower = (
        scene.add(pc.Body(position=top + n * out, inertia=(1e-10,) * 3)) for n in (1, 2)
    )
    scene.add(pc.Joint("hinge", pc.WORLD, upper, point=top, axis=axis))
    scene.add(pc.Joint("hinge", upper, lower, point=top + out, axis=axis))
    assert_allclose(rates(scene) ** 2, [G * (2 - 2**0.5), G * (2 + 2**0.5)], rtol=1e-5)


def test_a_parallelogram_with_redundant_rows_swings_as_one_pendulum():
    scene = pc.Scene()
    bar = scene.add(pc.Body(mass=3.0, position=(0, 0, -1)))
    for x in (-1, 1):
        rod = scene.add(pc.Body(position=(x, 0, -0.5), inertia=(1 / 12,) * 3))
        scene.add(pc.Joint("hinge", pc.WORLD, rod, point=(x, 0, 0), axis=(0, 1, 0)))
        scene.add(pc.Joint("hinge", rod, bar, point=(x, 0, -1), axis=(0, 1, 0)))
    assert_allclose(rates(scene) ** 2, [G * 4 / (3 + 2 / 3)], rtol=1e-6)


def test_a_rig_that_nothing_holds_has_free_modes():
    scene = pc.Scene()
    a, b = (scene.add(pc.Body(mass=m, position=(m, 2 * m, -m))) for m in (1.0, 3.0))
    scene.add(pc.Link(a, b, stiffness=30.0, rest_length=2.0))
    assert_allclose(rates(scene), [0] * 11 + [math.sqrt(40)], rtol=1e-6)


def test_a_chain_of_200_has_the_frequencies_of_a_rod():
    scene, above = pc.Scene(), pc.WORLD
    for n in range(1, 201):
        above = hang(
            scene, above, -0.1 * n, locks={"locked_shifts": (True, True, False)}, stiffness=1e4
        )
    expected = 200 * np.sin((2 * np.arange(1, 201) - 1) * math.pi / 802)
    assert_allclose(rates(scene)[600:], expected, rtol=1e-6)


def test_forty_weights_on_one_hub():
    scene = pc.Scene()
    hub = hang(scene, pc.WORLD, -1.0, 5.0, UPRIGHT, stiffness=900.0)
    springs = np.arange(10.0, 50.0)
    for stiffness in springs:
        hang(scene, hub, -2.0, 1.0, UPRIGHT, stiffness=stiffness)
    matrix = np.diag([900 + springs.sum(), *springs])
    matrix[0, 1:] = matrix[1:, 0] = -springs
    assert_allclose(rates(scene) ** 2, eigh(matrix, np.diag([5] + [1] * 40))[0], rtol=1e-6)


def test_curved_springs_count_with_their_slope_at_rest():
    scene = pc.Scene()
    hang(scene, pc.WORLD, -1.0, 1.0, UPRIGHT, cubic_stiffness=50.0)
    hang(scene, pc.WORLD, -1.0, 1.0, UPRIGHT, stiffness=400.0, pull_only=True, rest_length=3.0)
    assert_allclose(rates(scene) ** 2, [150 * (G / 50) ** (2 / 3), 400], rtol=1e-6)


def test_a_torsion_spring_wound_by_several_turns():
    scene = pc.Scene()
    wheel = pendulum(scene, (0, 0, 0))
    scene.add(pc.Link(pc.WORLD, wheel, twist=True, axis=(0, 1, 0), cubic_stiffness=1e-3))
    scene.add(pc.Load(wheel, torque=(0, 1, 0)))
    assert_allclose(rates(scene) ** 2, [3e-3 * 10**2 / 0.02], rtol=1e-6)


@pytest.mark.parametrize("damping", [0.5, 8.0, 300.0])
def test_a_standard_solid_rings_at_its_pole(damping):
    scene = pc.Scene()
    hang(
        scene, pc.WORLD, -1, 1.0, UPRIGHT, stiffness=40, series_stiffness=60, series_damping=damping
    )
    relaxation, found = 60 / damping, modes(scene)
    pole = max(np.roots([1, relaxation, 100, 40 * relaxation]), key=lambda root: root.imag)
    assert_allclose(found.frequencies * math.tau, [abs(pole)], rtol=1e-6)
    assert_allclose(found.damping_ratios, [-pole.real / abs(pole)], rtol=1e-6)


def test_modes_of_one_frequency_are_parted_by_their_dampers():
    scene = pc.Scene((0, 0, 0))
    body = scene.add(pc.Body(locked_shifts=(False, False, True), locked_turns=(True,) * 3))
    for axis, damping in (((0.6, 0.8, 0), 0.4), ((-0.8, 0.6, 0), 0.0)):
        scene.add(pc.Link(pc.WORLD, body, axis=axis, stiffness=4.0, damping=damping))
    assert_allclose(sorted(modes(scene).damping_ratios), [0, 0.1], atol=1e-7)


def test_a_moving_anchor_and_a_late_release_count_as_at_the_start():
    scene = pc.Scene()
    hook = scene.add(pc.Anchor(position=pc.Track([0, 1], [(0, 0, 0), (0, 0, 5)], "linear")))
    hang(scene, hook, -1.0, 1.0, UPRIGHT | {"release_time": 2.0}, stiffness=25.0, damping=1.0)
    assert_allclose(rates(scene), [5.0], rtol=1e-6)


def test_a_body_that_falls_for_ever_is_named():
    scene = pc.Scene()
    hang(scene, pc.WORLD, -1.0, stiffness=10.0)
    hang(scene, pc.WORLD, -7, damping=1.0)
    with pytest.raises(pc.SceneError, match='"at -7" has no rest pose'):
        modes(scene)


def test_too_many_bodies_are_refused():
    scene = pc.Scene()
    for _ in range(501):
        scene.add(pc.Body())
    with pytest.raises(pc.SceneError, match="501 bodies"):
        modes(scene)


def test_a_body_that_rests_on_a_collider_is_held_and_shaken_with_it():
    scene = pc.Scene()
    floor = scene.add(pc.Anchor(shape=pc.Plane()))
    wheel = scene.add(pc.Body(position=(0, 0, 0.32), shape=pc.Sphere(0.3)))
    car = hang(scene, wheel, 2.0, 2.0, UPRIGHT | {"shape": pc.Sphere(0.2)}, stiffness=200.0)
    found = modes(scene)
    assert found.held == [wheel]
    assert_allclose(found.frequencies * math.tau, [10], rtol=1e-6)
    shaken = response(scene, [5 / math.tau], floor, shift=(0, 0, 1))
    assert_allclose([shaken.shift(body)[0, 2] for body in (wheel, car)], [1, 4 / 3], rtol=1e-6)


@pytest.mark.parametrize(("thrust", "flutters"), [(2.0, False), (2.2, True)])
def test_zieglers_column_flutters_past_a_follower_force_of_2_086(thrust, flutters):
    scene, below = pc.Scene((0, 0, 0)), pc.WORLD
    for z, mass in ((1, 2.0), (2, 1.0)):
        body = scene.add(pc.Body(mass=mass, position=(0, 0, z), inertia=(1e-9,) * 3))
        scene.add(pc.Joint("hinge", below, body, point=(0, 0, z - 1), axis=(0, 1, 0)))
        scene.add(pc.Link(below, body, twist=True, axis=(0, 1, 0), stiffness=1.0))
        below = body
    scene.add(pc.Load(below, force=(0, 0, -thrust), body_axes=True))
    assert (rates(scene) < 0).tolist() == [flutters] * 2
