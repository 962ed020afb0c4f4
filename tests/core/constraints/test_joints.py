from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from published import rotation
from rigs import NO_GRAVITY, lone
from theory import G, solve, solve_line

import physics_core as pc

TIMES = np.arange(49) / 24
Y = (0, 1, 0)


def pendulum(kind="hinge", size=1.0, pivot=pc.WORLD, **body):
    """A thin rod of length 2·size, level at the start. Its angle obeys θ″ = ¾·g·cos θ / size."""
    inertia = np.array([1e-9, 1 / 3, 1 / 3]) * size**2
    scene, rod = lone(gravity=(0, 0, -G), position=(size, 0, 0), inertia=inertia, **body)
    joint = scene.add(pc.Joint(kind, scene.add(pivot), rod, point=(0, 0, 0), axis=Y))
    return scene, rod, joint


def angle_of(places):
    return np.unwrap(np.arctan2(-places[:, 2], places[:, 0]))


@pytest.mark.parametrize(("kind", "size"), [("hinge", 1), ("ball", 1), ("hinge", 1e-3)])
def test_a_rod_swings_as_scipy_says_and_loads_its_pivot(kind, size):
    scene, rod, joint = pendulum(kind, size)
    times = TIMES * np.sqrt(size)
    angle, rate = solve(lambda _, y: [y[1], 0.75 * G / size * np.cos(y[0])], [0, 0], times).T
    motion = pc.simulate(scene, times)
    assert_allclose(angle_of(motion.position(rod)), angle, atol=1e-6)
    lift = G - 0.75 * G * np.cos(angle) ** 2 + size * rate**2 * np.sin(angle)
    assert_allclose(motion.reaction_force(joint)[:, 2], lift, atol=1e-4)
    assert np.ptp(motion.energy()) < 1e-6 * size


def test_a_fixed_joint_carries_a_cantilever():
    scene, rod, joint = pendulum("fixed", mass=2)
    motion = pc.simulate(scene, [0, 5])
    assert_allclose(motion.position(rod), [(1, 0, 0)] * 2, atol=1e-9)
    assert_allclose(motion.reaction_force(joint), [(0, 0, 2 * G)] * 2, atol=1e-6)
    assert_allclose(motion.reaction_torque(joint), [(0, -2 * G, 0)] * 2, atol=1e-6)


def test_a_shaken_pivot_drives_the_rod():
    knots = np.linspace(0, 2.1, 127)
    pivot = pc.Anchor(
        "pivot", position=pc.Track(knots, np.outer(1 - np.cos(3 * knots), (0.2, 0, 0)))
    )
    scene, rod, _ = pendulum(pivot=pivot)
    expected = solve_line(
        lambda t, a, _: 0.75 * (G * np.cos(a) + 1.8 * np.cos(3 * t) * np.sin(a)), 0, 0, TIMES
    )
    motion = pc.simulate(scene, TIMES)
    assert_allclose(angle_of(motion.position(rod) - motion.position(pivot)), expected, atol=1e-5)


def test_a_bead_on_a_turning_rail_flies_outwards():
    turn = pc.Track([0, 2.5], [(1, 0, 0, 0), (np.cos(1.25), 0, 0, np.sin(1.25))], "linear")
    scene, bead = lone(position=(1, 0, 0))
    scene.add(
        pc.Joint("slider", scene.add(pc.Anchor("rail", orientation=turn)), bead, axis=(1, 0, 0))
    )
    expected = np.cosh(TIMES)[:, None] * np.stack([np.cos(TIMES), np.sin(TIMES), 0 * TIMES], axis=1)
    assert_allclose(pc.simulate(scene, TIMES).position(bead), expected, atol=1e-6)


def test_a_start_velocity_that_a_joint_forbids_acts_as_an_impact():
    scene, a = lone(velocity=(3, 0, 0))
    b = scene.add(pc.Body("b", mass=2, position=(2, 0, 0)))
    scene.add(pc.Joint("fixed", a, b))
    assert_allclose(pc.simulate(scene, [0, 1]).velocity(b), [(1, 0, 0)] * 2, atol=1e-9)


def test_a_free_linkage_keeps_its_momentum_and_energy():
    scene, a = lone(NO_GRAVITY, inertia=(1, 2, 2.5), angular_velocity=(1, 2, 3))
    b = scene.add(pc.Body("b", mass=2, inertia=(0.3, 0.2, 0.4), position=(1, 1, 0)))
    c = scene.add(pc.Body("c", position=(2, 1, 1), velocity=(0, 1, 0)))
    scene.add(pc.Joint("hinge", a, b, point=(0.5, 0.4, 0), axis=(1, 2, 3)))
    scene.add(pc.Joint("slider", b, c, axis=(1, 0, 1)))
    motion = pc.simulate(scene, TIMES)
    momentum = motion.velocity(a) + 2 * motion.velocity(b) + motion.velocity(c)
    assert_allclose(momentum - (0, 1, 0), 0, atol=1e-10)
    assert np.ptp(motion.energy()) < 1e-6


def test_a_parallelogram_of_hinges_swings_through_its_flat_poses():
    scene, spin = pc.Scene(), 7.0
    coupler = scene.add(pc.Body("coupler", position=(1, 0, -1), velocity=(spin, 0, 0)))
    for x in (0, 1, 2):
        start = {
            "position": (x, 0, -0.5),
            "velocity": (spin / 2, 0, 0),
            "angular_velocity": (0, -spin, 0),
        }
        crank = scene.add(pc.Body(f"crank {x}", inertia=(1 / 12, 1 / 12, 1e-9), **start))
        scene.add(pc.Joint("hinge", pc.WORLD, crank, point=(x, 0, 0), axis=Y))
        scene.add(pc.Joint("hinge", crank, coupler, point=(x, 0, -1), axis=Y))
    angle = solve_line(lambda t, a, _: -1.25 * G * np.sin(a), 0, spin, TIMES)
    assert_allclose(pc.simulate(scene, TIMES).position(coupler)[:, 0], 1 + np.sin(angle), atol=1e-5)


def test_a_long_chain_with_a_heavy_load_stays_shut(each_backend):
    scene, ends = pc.Scene(), [pc.WORLD]
    for i in range(100):
        heavy = i == 99
        body = pc.Body(
            f"link {i}",
            mass=1000 if heavy else 1,
            inertia=(1, 1, 1) if heavy else (1e-3, 1e-3, 1e-4),
            position=(0, 0, -0.1 * i - 0.05),
            velocity=(0.01 * i + 0.005, 0, 0),
            angular_velocity=(0, -0.1, 0),
        )
        ends.append(scene.add(body))
        scene.add(pc.Joint("ball", ends[-2], body, point=(0, 0, -0.1 * i)))
    motion = pc.simulate(scene, TIMES[:13] if each_backend == "numba" else [0.01])

    def tip(body, side):
        return motion.position(body) + rotation(motion.orientation(body)).apply((0, 0, side * 0.05))

    assert max(np.abs(tip(a, -1) - tip(b, 1)).max() for a, b in pairwise(ends[1:])) < 1e-6
    assert motion.position(ends[-1])[-1, 0] == pytest.approx(0.995 * motion.times[-1], rel=0.05)


def test_fixed_steps_keep_the_joint_shut_and_converge():
    scene, rod, _ = pendulum()
    expected = solve_line(lambda t, a, _: 0.75 * G * np.cos(a), 0, 0, TIMES[:25])
    errors = []
    for rate in (120, 240):
        places = pc.simulate(scene, TIMES[:25], steps_per_second=rate).position(rod)
        assert_allclose(np.linalg.norm(places, axis=1), 1, atol=1e-7)
        errors.append(np.abs(angle_of(places) - expected).max())
    assert errors[0] / errors[1] == pytest.approx(2, rel=0.1)  # the method is of first order
    assert errors[1] < 2 * np.sqrt(1.5 * G) / 240  # two steps' turn at the fastest


def test_a_rod_held_until_its_release_then_swings():
    scene, rod, _ = pendulum(release_time=0.5)
    expected = solve_line(lambda t, a, _: 0.75 * G * np.cos(a), 0, 0, TIMES[:25])
    found = angle_of(pc.simulate(scene, TIMES[:37]).position(rod))
    assert_allclose(found, [0] * 12 + list(expected), atol=1e-6)


@pytest.mark.parametrize("options", [{}, {"steps_per_second": 100}])
def test_joints_that_are_pulled_apart_stop_the_run(options):
    scene, rod, _ = pendulum("ball")
    away = scene.add(
        pc.Anchor("away", position=pc.Track([0.1, 1], [(2, 0, 0), (3, 0, 0)], "linear"))
    )
    scene.add(pc.Joint("ball", away, rod, point=(2, 0, 0)))
    with pytest.raises(pc.SimulationError, match=r'"body" stopped at t = 0\.1.*reach'):
        pc.simulate(scene, [1], **options)


def test_bad_joints_are_refused():
    body = pendulum()[1]
    for field, arguments, options in (
        ("kind", ("weld", pc.WORLD, body), {}),
        ("differ", ("ball", body, body), {}),
        ("Body", ("ball", pc.WORLD, pc.Anchor()), {}),
        ("axis", ("hinge", pc.WORLD, body), {"axis": (0, 0, 0)}),
    ):
        with pytest.raises(pc.SceneError, match=field):
            pc.Joint(*arguments, **options)


def test_a_hinged_rod_settles_where_its_spring_carries_it():
    scene, rod, _ = pendulum()
    scene.add(pc.Link(pc.WORLD, rod, axis=(0, 0, 1), stiffness=40, rest_length=0))
    scene.settle = True
    expected = -rod.mass * G / 40
    assert_allclose(pc.simulate(scene, [0, 0.5]).position(rod)[:, 2], expected, atol=1e-5)


def test_a_refused_step_that_overflows_leaves_the_anchors_still():
    scene, body = lone(velocity=(0, 0, 100), drag=1e4)
    scene.add(pc.Joint("slider", pc.WORLD, body))
    found = pc.simulate(scene, TIMES).position(body)[:, 2]
    assert_allclose(found, np.log1p(1e6 * TIMES) / 1e4, atol=1e-7)
