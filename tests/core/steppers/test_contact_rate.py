"""Steps with contacts follow the motion and the tolerance."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from rigs import NO_GRAVITY

import physics_core as pc

COMPILED_ONLY = pytest.mark.parametrize("each_backend", ["numba"], indirect=True)
THROW, SPIN = 0.005, 260.0


def lift_above_cam(share, turns, spin=SPIN, **options):
    """The follower is pressed on with a `share` of the force that the cam's nose asks for."""
    scene, axis = pc.Scene(NO_GRAVITY), (0, 1, 0)
    lobe, foot = pc.Sphere(0.03, offset=(0, 0, -THROW)), pc.Box((0.06, 0.06, 0.02))
    cam = scene.add(pc.Body("cam", mass=5, angular_velocity=(0, spin, 0), friction=0, shape=lobe))
    follower = scene.add(pc.Body(mass=0.1, position=(0, 0, 0.04 - THROW), shape=foot))
    scene.add(pc.Joint("hinge", pc.WORLD, cam, axis=axis, motor_speed=spin, motor_force=1e9))
    scene.add(pc.Joint("slider", pc.WORLD, follower, axis=(0, 0, 1)))
    scene.add(pc.Load(follower, force=(0, 0, -share * 0.1 * THROW * spin**2)))
    angles = np.linspace(0, 2 * np.pi * turns, 60)
    motion = pc.simulate(scene, angles / spin, **options)
    return angles, motion.position(follower)[:, 2] - 0.04 + THROW * np.cos(angles)


def test_a_follower_stays_on_its_cam_just_below_the_speed_of_float():
    assert abs(lift_above_cam(1.02, 1)[1]).max() < 3e-5


def test_a_follower_floats_as_a_thrown_body_does():
    angles, lift = lift_above_cam(0.7, 0.7)
    leaves = np.arccos(-0.7)
    since = np.maximum(angles - leaves, 0)
    thrown = 0.7 + np.sin(leaves) * since - 0.35 * since**2 + np.cos(angles)
    assert_allclose(lift, THROW * thrown * (since > 0), atol=4e-5)


def test_a_finer_tolerance_keeps_closer_to_the_cam():
    draft, standard, exact = (
        abs(lift_above_cam(2, 0.6, tolerance=t)[1]).max() for t in (1e-5, None, 1e-10)
    )
    assert draft > 2 * standard > 4 * exact


def test_a_spin_beyond_the_step_limit_is_reported():
    with pytest.warns(pc.AccuracyWarning, match=r'"cam".*needed 2\.\d times the steps'):
        lift_above_cam(2, 0.5, spin=5000.0)


def test_a_ball_stays_on_the_wall_that_swings_it_round():
    scene, spin = pc.Scene(NO_GRAVITY), {"angular_velocity": (0, 0, 12), "friction": 0}
    wall = pc.Box((0.02, 0.4, 0.4), offset=(0.36, 0, 0))
    scene.add(pc.Body(mass=1e6, inertia=(1e6,) * 3, shape=wall, **spin))
    ball = scene.add(
        pc.Body(position=(0.3, 0, 0), velocity=(0, 3.6, 0), shape=pc.Sphere(0.05), **spin)
    )
    radius = np.hypot(*pc.simulate(scene, np.arange(7) / 24).position(ball).T[:2])
    assert_allclose(radius, 0.3, atol=5e-4)


def geneva_drive(spin):
    """Four slots, of which one is built: two thin hulls. The pin starts at its mouth."""
    scene, crank, pin = pc.Scene(NO_GRAVITY), 0.1, 0.008
    centres, slanting = crank * np.sqrt(2), np.sqrt(0.5)
    corners = np.array(list(np.ndindex(2, 2, 2))) * (0.072, 0.003, 0.02) + (0.03, pin + 2e-5, -0.01)
    driver = scene.add(
        pc.Body(
            position=(centres, 0, 0),
            angular_velocity=(0, 0, spin),
            shape=pc.Cylinder(pin, 0.02, offset=(-crank * slanting, crank * slanting, 0)),
            friction=0,
        )
    )
    wheel = scene.add(
        pc.Body(
            inertia=(1e-3,) * 3,
            orientation=(np.cos(np.pi / 8), 0, 0, np.sin(np.pi / 8)),
            shape=pc.Compound([pc.Hull(corners), pc.Hull(corners * (1, -1, 1))]),
        )
    )
    scene.add(pc.Joint("hinge", pc.WORLD, driver, motor_speed=spin, motor_force=1e4))
    scene.add(pc.Joint("hinge", pc.WORLD, wheel))
    return scene, wheel


@pytest.mark.parametrize("spin", [10.0, 60.0])
def test_a_geneva_drive_indexes_a_quarter_turn(spin):
    scene, wheel = geneva_drive(spin)
    angles = np.linspace(-np.pi / 4, np.pi / 4, 9)
    w, _, _, z = pc.simulate(scene, (angles + np.pi / 4) / spin).orientation(wheel).T
    expected = -np.arctan2(np.sin(angles), np.sqrt(2) - np.cos(angles))
    assert_allclose(np.degrees(2 * np.arctan2(z, w)), np.degrees(expected), atol=0.3)


@COMPILED_ONLY
def test_a_fast_top_on_the_floor_nods_as_its_conserved_quantities_say():
    mass, across, along, height, spin, lean = 0.1, 6e-5, 1e-4, 0.04, 600.0, 0.25
    axis, scene = np.array([np.sin(lean), 0, np.cos(lean)]), pc.Scene()
    scene.add(pc.Anchor(position=(0, 0, -0.002), shape=pc.Plane(), friction=0))
    top = scene.add(
        pc.Body(
            mass=mass,
            inertia=(across, across, along),
            position=height * axis,
            orientation=(np.cos(lean / 2), 0, np.sin(lean / 2), 0),
            angular_velocity=spin * axis,
            shape=pc.Sphere(0.002, offset=(0, 0, -height)),
        )
    )
    leans = np.arccos(pc.simulate(scene, np.linspace(0, 1, 2001)).position(top)[:, 2] / height)
    nod = 2 * across * mass * 9.81 * height * np.sin(lean) / (along * spin) ** 2
    assert leans.max() == pytest.approx(lean + nod, rel=1e-3)
    assert leans.min() == pytest.approx(lean, rel=1e-3)


def test_a_box_sliding_against_drag_converges_as_the_accuracy_rises():
    def error(tolerance):
        scene = pc.Scene()
        scene.add(pc.Anchor(shape=pc.Plane(), friction=0))
        box = scene.add(
            pc.Body(position=(0, 0, 0.5), velocity=(1, 0, 0), shape=pc.Box(), linear_damping=2)
        )
        return abs(
            pc.simulate(scene, [0.5], tolerance=tolerance).position(box)[0, 0]
            - (1 - np.exp(-1)) / 2
        )

    draft, standard, exact = map(error, (1e-5, 1e-8, 1e-10))
    assert exact < 0.6 * standard < 0.36 * draft
