"""A joint that does not start at its zero."""

import numpy as np
import pytest
from machines import TIMES, both_steppers, turned
from numpy.testing import assert_allclose
from rigs import lone

import physics_core as pc

HERE = ((0, 0, 0), (1, 0, 0, 0))


def about_z(angle):
    return (np.cos(angle / 2), 0, 0, np.sin(angle / 2))


@both_steppers(1e-6, 1e-6)
def test_limits_count_from_where_the_frames_coincide(options, within):
    scene, body = lone(angular_velocity=(0, 0, 2))
    frames = (HERE, ((0, 0, 0), about_z(0.5)))
    scene.add(pc.Joint("ball", pc.WORLD, body, frames=frames, twist_limits=(-1, 1.25)))
    motion = pc.simulate(scene, TIMES, **options)
    assert_allclose(turned(motion, body), np.minimum(2 * TIMES, 0.75), atol=within)


@both_steppers(1e-6, 2e-3)
def test_a_spring_draws_the_frames_together(options, within):
    scene, body = lone(inertia=(1, 1, 1))
    frames = (HERE, ((0, 0, 0), about_z(0.5)))
    scene.add(pc.Joint("ball", pc.WORLD, body, frames=frames, stiffness=4))
    motion = pc.simulate(scene, TIMES, **options)
    assert_allclose(turned(motion, body), 0.5 * (np.cos(2 * TIMES) - 1), atol=within)


def test_frames_are_checked():
    scene, body = lone()
    with pytest.raises(pc.SceneError, match="for each end"):
        scene.add(pc.Joint("ball", pc.WORLD, body, frames=[HERE]))
