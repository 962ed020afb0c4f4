import numpy as np
import pytest
from numpy.testing import assert_allclose
from published import rotation
from rigs import lone
from scipy.spatial.transform import Rotation
from theory import G, solve

import physics_core as pc

TIMES = np.arange(481) / 24
MOMENTS = np.array([1.0, 2.0, 3.0])


def own_spin(motion, body):
    return rotation(motion.orientation(body)).inv().apply(motion.angular_velocity(body))


def eulers_equations(spin, times):
    return solve(lambda _, w: np.cross(MOMENTS * w, w) / MOMENTS, spin, times)


def test_a_brick_flips_when_eulers_equations_say_so_and_keeps_its_momentum_and_energy():
    scene, brick = lone(inertia=MOMENTS, angular_velocity=(0.01, 6, 0.01))
    motion = pc.simulate(scene, TIMES)
    spin = own_spin(motion, brick)
    assert spin[:, 1].min() < -5.9
    assert_allclose(spin, eulers_equations((0.01, 6, 0.01), TIMES), atol=1e-3)
    momentum = rotation(motion.orientation(brick)).apply(spin * MOMENTS)
    assert_allclose(momentum - (0.01, 12, 0.03), 0, atol=1e-12)
    assert_allclose(motion.energy(), 36.0002, rtol=0, atol=1e-5)


def test_a_full_tensor_and_a_typed_momentum_give_the_same_tumble():
    axes = Rotation.from_rotvec((0.3, -1, 0.5))
    tensor = axes.as_matrix() @ np.diag(MOMENTS) @ axes.as_matrix().T
    scene, brick = lone(inertia=tensor, angular_momentum=axes.apply(MOMENTS * (1, 2, 1)))
    spin = axes.inv().apply(own_spin(pc.simulate(scene, TIMES[:97]), brick))
    assert_allclose(spin, eulers_equations((1, 2, 1), TIMES[:97]), atol=1e-6)


def test_a_top_hung_off_centre_precesses_steadily():
    arm, spin, axial, length = 0.2, 40.0, 0.05, 2.0
    rate = G * arm / (axial * spin)  # exact for a level axle, with the string upright
    scene, top = lone(
        gravity=(0, 0, -G),
        inertia=(axial, 0.03, 0.03),
        position=(0, 0, -length),
        angular_velocity=(spin, 0, rate),
    )
    law = {"stiffness": 100, "rest_length": length - G / 100, "axis": (0, 0, 1)}
    scene.add(pc.Link(pc.WORLD, top, point_b=(-arm, 0, 0), **law))
    times = TIMES[:49]
    axle = rotation(pc.simulate(scene, times).orientation(top)).apply((1, 0, 0))
    expected = np.stack([np.cos(rate * times), np.sin(rate * times), 0 * times], axis=1)
    assert_allclose(axle, expected, atol=1e-5)


def test_fixed_steps_do_not_drain_or_feed_a_tumble():
    scene, _ = lone(inertia=MOMENTS, angular_velocity=(1, 6, 1))
    energy = pc.simulate(scene, TIMES, steps_per_second=240).energy()
    assert energy == pytest.approx(38, rel=1e-4)
