import numpy as np
import pytest
from machines import TIMES, both_steppers, wheel
from numpy.testing import assert_allclose
from rigs import NO_GRAVITY, lone
from theory import G

import physics_core as pc

SMOOTH = pc.Track([0, 1], [[10 * t**3 for t in np.linspace(0, 1, 5)]], "pieces")


@both_steppers(1e-7, 1e-5)
def test_a_servo_follows_its_target_and_reports_the_force(options, within):
    scene, ram = lone((0, 0, -G), mass=2)
    joint = scene.add(pc.Joint("slider", pc.WORLD, ram, motor_target=SMOOTH))
    motion = pc.simulate(scene, TIMES, **options)
    assert_allclose(motion.travel(joint), 10 * TIMES**3, atol=within)
    assert_allclose(motion.motor_force(joint)[1:], 2 * (G + 60 * TIMES[1:]), atol=1e5 * within)


@both_steppers(1e-6, 1e-2)
def test_a_weak_servo_gives_all_its_force_and_arrives_without_overshoot(options, within):
    scene = pc.Scene(NO_GRAVITY)
    (_, joint), (_, heavy) = wheel(scene, 0.01, motor_target=8, motor_force=100), wheel(scene, 3.96)
    scene.add(pc.Coupling(joint, heavy, ratio=0.5))
    motion = pc.simulate(scene, 2 * TIMES, **options)
    travel = motion.travel(joint)
    assert_allclose(travel[:3], 200 * TIMES[:3] ** 2, atol=6 * within)
    assert travel.max() < 8 + 1e-6 and travel[-1] == pytest.approx(8, abs=1e-6)
    assert np.abs(motion.motor_force(joint)).max() == pytest.approx(100)


def test_a_target_in_single_precision_does_not_make_a_servo_chatter():
    scene, samples = pc.Scene(NO_GRAVITY), TIMES[:-1, None] + np.arange(5) / 96
    target = pc.Track(TIMES, np.float32(20 * samples + 10 * samples**2), "pieces")
    joint = wheel(scene, 0.01, spin=20, motor_target=target)[1]
    scene.add(pc.Coupling(joint, wheel(scene, 0.99, spin=20)[1]))
    assert_allclose(pc.simulate(scene, TIMES[:-1]).motor_force(joint), 20, rtol=0.02)


def test_a_servo_that_is_told_to_pass_a_limit_presses_against_it():
    scene = pc.Scene(NO_GRAVITY)
    joint = wheel(scene, limits=(0, 0.5), motor_target=SMOOTH, motor_force=70)[1]
    motion = pc.simulate(scene, TIMES)
    assert_allclose(motion.travel(joint), np.minimum(10 * TIMES**3, 0.5), atol=1e-6)
    assert motion.motor_force(joint)[-1] == pytest.approx(70)


@pytest.mark.parametrize("force", [1e5, 1e7, 1e9, 1e15])
def test_a_motor_of_any_strength_reverses(force):
    scene, speed = pc.Scene(), pc.Track([0, 0.25], [2, -2], "step")
    joint = wheel(scene, 1 / 6, motor_speed=speed, motor_force=force)[1]
    travel = pc.simulate(scene, TIMES).travel(joint)
    assert_allclose(travel, 0.5 - 2 * abs(TIMES - 0.25), atol=1e-7 + 2 / force)
