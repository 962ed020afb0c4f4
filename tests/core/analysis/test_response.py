import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import physics_core as pc
from physics_core.analysis.frequency_response import response

HERTZ = np.array([0.0, 0.2, 0.5, 0.71, 1.3, 9.0])
S = 1j * math.tau * HERTZ


def hanging(**law):
    scene = pc.Scene()
    hook, weight = scene.add(pc.Anchor("hook")), scene.add(pc.Body(mass=2.0, position=(0, 0, -1)))
    scene.add(pc.Link(hook, weight, stiffness=40.0, **law))
    return scene, hook, weight


@pytest.mark.parametrize(
    ("law", "spring"),
    [
        ({"damping": 1.5}, 40 + 1.5 * S),
        ({"series_stiffness": 30.0, "series_damping": 5.0}, 40 + 30 * S / (S + 6)),
    ],
)
def test_a_weight_under_a_force_and_under_a_shaking_hook(law, spring):
    scene, hook, weight = hanging(**law)
    pushed = response(scene, HERTZ, weight, force=(0, 0, 3)).shift(weight)
    assert_allclose(pushed, np.outer(3 / (spring + 2 * S**2), [0, 0, 1]), rtol=1e-6, atol=1e-12)
    shaken = response(scene, HERTZ, hook, shift=(0, 0, 0.1)).shift(weight)
    assert_allclose(shaken[:, 2], 0.1 * spring / (spring + 2 * S**2), rtol=1e-6)


def test_a_pendulum_under_a_torque_and_on_a_shaking_pivot():
    scene = pc.Scene()
    pivot = scene.add(pc.Anchor())
    bob = scene.add(pc.Body(mass=2.0, position=(0, 0, -0.5), inertia=(0.1,) * 3))
    scene.add(pc.Joint("hinge", pivot, bob, point=(0, 0, 0), axis=(0, 1, 0)))
    impedance = 9.81 + 0.6 * S**2
    turned = response(scene, HERTZ, bob, torque=(0, 1, 0)).turn(bob)
    assert_allclose(turned[:, 1], 1 / impedance, rtol=1e-6)
    shaken = response(scene, HERTZ, pivot, shift=(1, 0, 0))
    assert_allclose(shaken.turn(bob)[:, 1], S**2 / impedance, rtol=1e-6, atol=1e-8)
    assert_allclose(shaken.shift(bob)[:, 0], 1 - 0.5 * S**2 / impedance, rtol=1e-6)


def test_it_agrees_with_a_simulated_shaking_of_a_lopsided_body():
    def rig(position):
        scene = pc.Scene()
        hook = scene.add(pc.Anchor(position=position))
        damped = {"linear_damping": 6.0, "angular_damping": 6.0}
        body = scene.add(pc.Body(position=(0, 0, -1), inertia=(0.02, 0.03, 0.04), **damped))
        length = math.hypot(0, 0.8) - 9.81 / 60
        scene.add(pc.Link(hook, body, point_b=(0, 0, 0.2), stiffness=60.0, rest_length=length))
        return scene, hook, body

    shift, times = np.array([1e-4, 0, 5e-5]), np.linspace(0, 7, 141)
    scene, hook, body = rig((0, 0, 0))
    expected = response(scene, [1.0], hook, shift=shift).shift(body)[0]
    scene, _, body = rig(pc.Track(times, np.outer(np.sin(math.tau * times), shift)))
    late = times[100:120]
    path = pc.simulate(scene, late).position(body)
    assert_allclose(2j * np.exp(-1j * math.tau * late) @ path / 20, expected, atol=1e-7)


def test_what_has_no_answer_is_refused():
    scene, hook, weight = hanging()
    with pytest.raises(pc.SceneError, match="nothing resists at 0 Hz"):
        response(scene, [0.0], weight, torque=(1, 0, 0))
    with pytest.raises(pc.SceneError, match="an Anchor a shift"):
        response(scene, [1.0], hook, force=(1, 0, 0))
    with pytest.raises(pc.SceneError, match="frequencies"):
        response(scene, [-1.0], weight, force=(1, 0, 0))
    for end in (hook, pc.WORLD):
        scene.add(pc.Joint("ball", end, weight))
    with pytest.raises(pc.SceneError, match='"hook" cannot shift'):
        response(scene, [1.0], hook, shift=(1, 0, 0))
