import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from theory import G

import physics_core as pc

RADIUS, RIDE = 0.3, 0.9
SAG = 1200 * G / 4 / 30_000


def car(wheel_mass, speed=0.0, shape=None):
    """Each wheel slides up and down, and turns about its axle."""
    scene, wheels, struts = pc.Scene(), [], []
    scene.add(pc.Anchor("road", shape=pc.Plane(), friction=1))
    body = scene.add(
        pc.Body(
            "car",
            mass=1200,
            inertia=(500, 1800, 2000),
            position=(0, 0, RIDE),
            velocity=(speed, 0, 0),
        )
    )
    for x, y in itertools.product((-1.3, 1.3), (-0.8, 0.8)):
        motion = {
            "position": (x, y, RADIUS),
            "velocity": (speed, 0, 0),
            "angular_velocity": (0, speed / RADIUS, 0),
        }
        wheel = scene.add(
            pc.Body(mass=wheel_mass, shape=shape or pc.Sphere(RADIUS), friction=1, **motion)
        )
        scene.add(
            pc.Joint(
                "generic",
                body,
                wheel,
                shifts=("locked", "locked", "free"),
                turns=("locked", "free", "locked"),
            )
        )
        struts.append(
            scene.add(pc.Link(body, wheel, point_a=(x, y, 0), stiffness=30_000, damping=3000))
        )
        wheels.append(wheel)
    return scene, body, wheels, struts


@pytest.mark.parametrize("wheel_mass", [40, 1])
def test_a_car_sags_by_its_weight_whatever_its_wheels_weigh(wheel_mass):
    scene, body, wheels, struts = car(wheel_mass)
    motion = pc.simulate(scene, [2.0])
    assert RIDE - motion.position(body)[0, 2] == pytest.approx(SAG, rel=1e-3)
    assert_allclose([motion.tension(strut)[0] for strut in struts], -300 * G, rtol=1e-3)
    assert_allclose([motion.position(wheel)[0, 2] for wheel in wheels], RADIUS, atol=1e-5)


@pytest.mark.parametrize(
    ("wheel_mass", "shape"),
    [(40, None), (1, None), (20, pc.Cylinder(RADIUS, 0.2, orientation=(1, 1, 0, 0)))],
)
def test_a_car_drives_over_a_bump(wheel_mass, shape):
    scene, body, wheels, _ = car(wheel_mass, 5, shape)
    scene.add(pc.Anchor(position=(3, 0, -0.92), shape=pc.Cylinder(1, 4, orientation=(1, 1, 0, 0))))
    motion = pc.simulate(scene, np.arange(200) / 100)
    heights = np.array([motion.position(wheel)[:, 2] for wheel in wheels]) - RADIUS
    assert heights.min() > -1e-3 and (heights.max(axis=1) > 0.078).all() and heights.max() < 0.16
    assert_allclose(motion.position(body)[-1, 1:], (0, RIDE - SAG), atol=2e-3)
    assert 4 < motion.velocity(body)[-1, 0] < 5
