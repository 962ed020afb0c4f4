import numpy as np
import pytest
from machines import TIMES, both_steppers, turned, wheel
from numpy.testing import assert_allclose
from published import rotation
from rigs import NO_GRAVITY, lone
from theory import G

import physics_core as pc

DOWN, ROUND = (0, 0, -G), (0.5, 0.5, 0.5)


@both_steppers(1e-7, 1e-7)
def test_a_cylinder_joint_shifts_and_turns_to_its_limits(options, within):
    scene, body = lone(velocity=(1, 1, 1), angular_velocity=(2, 2, 2))
    scene.add(pc.Joint("cylinder", pc.WORLD, body, limits=(0, 0.25), twist_limits=(-1, 0.75)))
    motion = pc.simulate(scene, TIMES, **options)
    assert_allclose(
        motion.position(body), np.outer(np.minimum(TIMES, 0.25), (0, 0, 1)), atol=within
    )
    assert_allclose(turned(motion, body), np.minimum(2 * TIMES, 0.75), atol=2 * within)


@both_steppers(1e-7, 3e-3)
def test_a_nut_runs_down_a_right_handed_screw(options, within):
    scene, nut = lone(DOWN, mass=2, inertia=(0.01,) * 3)
    scene.add(pc.Joint("screw", pc.WORLD, nut, pitch=0.2))
    motion, lead = pc.simulate(scene, TIMES, **options), 0.2 / (2 * np.pi)
    drop = -0.5 * G * 2 / (2 + 0.01 / lead**2) * TIMES**2
    assert_allclose(motion.position(nut)[:, 2], drop, atol=within)
    assert_allclose(turned(motion, nut) * lead, motion.position(nut)[:, 2], atol=1e-7)


@both_steppers(1e-6, 1e-3)
def test_a_universal_joint_has_cardans_ripple(options, within):
    scene, bend = pc.Scene(NO_GRAVITY), 0.6
    shaft = wheel(scene, position=(0, 0, -1), spin=12, motor_speed=12, motor_force=1e9)[0]
    axis = (np.sin(bend), 0, np.cos(bend))
    driven, bearing = wheel(scene, position=axis, axis=axis)
    scene.add(
        pc.Joint("universal", shaft, driven, point=(0, 0, 0), axis=(1, 0, 0), cross_axis=(0, 1, 0))
    )
    expected = np.unwrap(np.arctan2(np.sin(12 * TIMES), np.cos(bend) * np.cos(12 * TIMES)))
    assert_allclose(pc.simulate(scene, TIMES, **options).travel(bearing), expected, atol=within)


@both_steppers(1e-6, 1e-6)
def test_a_hinge_stops_after_many_turns(options, within):
    scene = pc.Scene()
    joint = wheel(scene, spin=-60, limits=(-20, 3))[1]
    travel = pc.simulate(scene, TIMES, **options).travel(joint)
    assert_allclose(travel, np.maximum(-60 * TIMES, -20), atol=within)


@pytest.mark.parametrize(
    ("reaches", "axis"),
    [((0.35, 0.35, 2.1), 2), ((2.1, 0.35, 0.35), 0), ((2.1, 0.35, 2.2), 0), ((2, 2.1, 2.2), 1)],
)
def test_a_generic_joint_gets_to_a_limit_past_a_right_angle(reaches, axis):
    scene, body = lone(angular_velocity=6 * np.eye(3)[axis])
    scene.add(pc.Joint("generic", pc.WORLD, body, turns=[(-reach, reach) for reach in reaches]))
    found = turned(pc.simulate(scene, TIMES), body, axis)
    assert_allclose(found, np.minimum(6 * TIMES, 2.1), atol=1e-6)


@both_steppers(1e-6, 1e-3)
def test_a_ball_keeps_to_its_cone_and_its_twist(options, within):
    scene, body = lone(inertia=ROUND, angular_velocity=(3, 1, 4))
    scene.add(pc.Joint("ball", pc.WORLD, body, cone=0.5, twist_limits=(-0.2, 1.2)))
    q = pc.simulate(scene, TIMES, **options).orientation(body)
    assert 0.49 < np.arccos(rotation(q).apply((0, 0, 1))[:, 2].min()) < 0.5 + within
    assert 1 < 2 * np.arctan2(q[:, 3], q[:, 0]).max() < 1.2 + within


@both_steppers(1e-6, 2e-2)
@pytest.mark.parametrize("kind", ["hinge", "ball", "universal", "slider"])
def test_a_sprung_joint_rings_at_its_frequency(kind, options, within):
    start = {"velocity" if kind == "slider" else "angular_velocity": (0, 0, 10)}
    scene, body = lone(mass=0.5, inertia=ROUND, **start)
    scene.add(pc.Joint(kind, pc.WORLD, body, stiffness=50, damping=1))
    motion = pc.simulate(scene, TIMES, **options)
    found = motion.position(body)[:, 2] if kind == "slider" else turned(motion, body)
    expected = 10 / np.sqrt(99) * np.exp(-TIMES) * np.sin(np.sqrt(99) * TIMES)
    assert_allclose(found, expected, atol=within)


def test_a_sprung_ball_between_tumbling_bodies_keeps_the_energy():
    scene, a = lone(inertia=(1, 2, 2.5), angular_velocity=(1, 2, 3))
    b = scene.add(pc.Body(position=(1, 0, 0), angular_velocity=(-4, 0, 1)))
    scene.add(pc.Joint("ball", a, b, point=(0.5, 0, 0), stiffness=5))
    assert np.ptp(pc.simulate(scene, TIMES).energy()) < 1e-6


@pytest.mark.parametrize("is_rope", [False, True])
def test_a_spring_too_stiff_to_follow_is_given_fixed_steps(is_rope):
    (scene, body), law = lone(DOWN), {"stiffness": 1e11, "damping": 1e7}
    rope = pc.Rope([(pc.WORLD, (0, 0, 1)), (body, (0, 0, 0))], **law)
    scene.add(rope if is_rope else pc.Joint("slider", pc.WORLD, body, **law))
    assert pc.simulate(scene, [0.05]).position(body)[0, 2] == pytest.approx(-G / 1e11, rel=1e-3)


def test_a_spring_too_stiff_for_fixed_steps_holds_its_load_still():
    scene, body = lone(DOWN)
    scene.add(pc.Joint("slider", pc.WORLD, body, stiffness=1e9))
    height = pc.simulate(scene, [0.2], steps_per_second=100).position(body)[0, 2]
    assert height == pytest.approx(-G / 1e9, rel=1e-4)
