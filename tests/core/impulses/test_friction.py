import numpy as np
import pytest
from numpy.testing import assert_allclose
from theory import G

import physics_core as pc


def on_slope(shape, slope=0.0, floor=None, **body):
    """A slope is a tilt of gravity towards +X. The floor's frictions of 1 leave √μ to the pair."""
    scene = pc.Scene((G * np.sin(slope), 0, -G * np.cos(slope)))
    scene.add(pc.Anchor("floor", shape=pc.Plane(), friction=1, **(floor or {})))
    return scene, scene.add(pc.Body("body", position=(0, 0, 0.1), shape=shape, **body))


def crate(slope=0.0, **body):
    return on_slope(pc.Box((0.4, 0.4, 0.2)), slope, friction=0.3**2, static_friction=0.6**2, **body)


@pytest.mark.parametrize(("incline", "slides"), [(0.595, False), (0.605, True)])
def test_a_crate_holds_up_to_its_static_friction_and_then_slides_by_the_other(incline, slides):
    slope = np.arctan(incline)
    scene, body = crate(slope)
    found = pc.simulate(scene, [0.2, 0.3]).velocity(body)[:, 0]
    expected = slides * G * (np.sin(slope) - 0.3 * np.cos(slope))
    assert np.diff(found)[0] / 0.1 == pytest.approx(expected, rel=1e-3, abs=1e-6)


def test_a_crate_that_slides_uphill_stays_where_it_stops():
    slope = np.arctan(0.5)
    scene, body = crate(slope, velocity=(-1, 0, 0))
    way = 1 / (2 * G * (np.sin(slope) + 0.3 * np.cos(slope)))
    assert_allclose(pc.simulate(scene, [0.2, 0.4]).position(body)[:, 0], -way, rtol=1e-3)


@pytest.mark.parametrize(
    ("shape", "inertia"),
    [(pc.Sphere(0.1), 1.4), (pc.Cylinder(0.1, 0.3, orientation=(1, 1, 0, 0)), 1.5)],
    ids=["ball", "wheel"],
)
def test_rolling_friction_stops_a_round_body_where_its_energy_is_spent(shape, inertia):
    scene, body = on_slope(
        shape,
        floor={"rolling_friction": 0.02},
        rolling_friction=0.005,
        velocity=(0.5, 0, 0),
        angular_velocity=(0, 5, 0),
    )
    way = inertia * 0.5**2 / 2 / (0.02 / 0.1 * G)
    assert_allclose(pc.simulate(scene, [0.45, 0.5]).position(body)[:, 0], way, rtol=1e-3)


@pytest.mark.parametrize("incline", [0.09, 0.2])
def test_a_ball_rolls_only_down_a_slope_that_overcomes_its_rolling_friction(incline):
    slope = np.arctan(incline)
    scene, ball = on_slope(pc.Sphere(0.1), slope, rolling_friction=0.01)
    expected = max(G * (np.sin(slope) - 0.1 * np.cos(slope)) / 1.4, 0) * 0.25**2 / 2
    assert pc.simulate(scene, [0.25]).position(ball)[0, 0] == pytest.approx(expected, abs=1e-6)


def turntable(spin):
    scene = pc.Scene()
    turning = {"angular_velocity": (0, 0, spin), "friction": 1}
    table = scene.add(
        pc.Body(mass=100, position=(0, 0, -0.1), shape=pc.Cylinder(2, 0.2), **turning)
    )
    scene.add(pc.Joint("hinge", pc.WORLD, table, motor_speed=spin, motor_force=1e5))
    return scene, turning


def test_a_box_that_sticks_to_a_turntable_does_not_creep(each_backend):
    (scene, turning), seconds = turntable(2.0), 10 if each_backend == "numba" else 0.5
    box = scene.add(
        pc.Body(position=(1, 0, 0.1), velocity=(0, 2, 0), shape=pc.Box((0.2,) * 3), **turning)
    )
    expected = (np.cos(2 * seconds), np.sin(2 * seconds), 0.1)
    assert_allclose(pc.simulate(scene, [seconds]).position(box)[0], expected, atol=1e-6 * seconds)


def test_a_ball_on_a_turntable_circles_at_two_sevenths_of_its_spin():
    scene = turntable(7.0)[0]
    ball = scene.add(
        pc.Body(
            position=(0, 0, 0.1),
            velocity=(0.4, 0, 0),
            angular_velocity=(0, 4, 0),
            shape=pc.Sphere(0.1),
            friction=1,
        )
    )
    expected = (0.2 * np.sin(1.0), 0.2 * (1 - np.cos(1.0)), 0.1)
    assert_allclose(pc.simulate(scene, [0.5]).position(ball)[0], expected, atol=2e-5)
