import numpy as np
import pytest
from numpy.testing import assert_allclose
from published import rotation
from rigs import lone
from theory import G, solve, solve_line

import physics_core as pc

TIMES = np.arange(49) / 24
DOWN = (0, 0, -G)
FREE, LOCKED = "free", "locked"
BOTH_METHODS = pytest.mark.parametrize(
    ("options", "within"), [({}, 1e-5), ({"steps_per_second": 240}, 0.03)]
)


def turned(motion, body, axis=2):
    q = motion.orientation(body)
    return np.unwrap(2 * np.arctan2(q[:, 1 + axis], q[:, 0]))


@BOTH_METHODS
def test_a_slider_drops_onto_its_limit_and_rests_there(options, within):
    scene, body = lone(DOWN, mass=2)
    joint = scene.add(pc.Joint("slider", pc.WORLD, body, limits=(-1, 0.5)))
    motion = pc.simulate(scene, TIMES, **options)
    assert_allclose(motion.position(body)[:, 2], np.maximum(-G / 2 * TIMES**2, -1), atol=within)
    assert_allclose(motion.reaction_force(joint)[[2, -1], 2], [0, 2 * G], atol=1e-6)


@BOTH_METHODS
def test_a_limit_lets_go_when_its_load_reverses(options, within):
    scene, body = lone()
    scene.add(pc.Joint("slider", pc.WORLD, body, limits=(0, 9)))
    scene.add(pc.Load(body, force=pc.Track([0, 4], [(0, 0, -1), (0, 0, 3)], "linear")))
    found = pc.simulate(scene, TIMES, **options).position(body)[:, 2]
    assert_allclose(found, np.maximum(TIMES - 1, 0) ** 3 / 6, atol=within)


@pytest.mark.parametrize(("spin", "stop"), [(4, 5), (-4, -0.5)])
def test_a_hinge_stops_at_either_limit_even_past_half_a_turn(spin, stop):
    scene, wheel = lone(angular_velocity=(0, 0, spin))
    scene.add(pc.Joint("hinge", pc.WORLD, wheel, limits=(-0.5, 5)))
    found = turned(pc.simulate(scene, TIMES), wheel)
    assert_allclose(found, np.clip(spin * TIMES, -0.5, 5), atol=1e-6)
    assert found[-1] == pytest.approx(stop)


def test_a_pendulum_that_hits_its_limit_swings_back_from_rest():
    scene, bob = lone(DOWN, position=(1, 0, 0), inertia=(1, 1, 1))
    scene.add(pc.Joint("hinge", pc.WORLD, bob, point=(0, 0, 0), axis=(0, 1, 0), limits=(0, 2.2)))
    fine = np.linspace(0, 1.2, 24_001)
    hit = np.interp(2.2, solve_line(lambda t, a, _: G / 2 * np.cos(a), 0, 0, fine), fine)
    later = TIMES[hit < TIMES]
    expected = solve_line(lambda t, a, _: G / 2 * np.cos(a), 2.2, 0, later - hit)
    assert_allclose(turned(pc.simulate(scene, later), bob, 1), expected, atol=1e-5)


@BOTH_METHODS
def test_a_motor_spins_up_at_its_greatest_torque_and_then_holds_its_speed(options, within):
    scene, wheel = lone(inertia=(1, 1, 2))
    scene.add(pc.Joint("hinge", pc.WORLD, wheel, motor_speed=3, motor_force=8))
    spin = pc.simulate(scene, TIMES, **options).angular_velocity(wheel)[:, 2]
    assert_allclose(spin, np.minimum(4 * TIMES, 3), atol=within)


def test_a_motor_follows_a_track_and_pushes_back_on_its_mount():
    scene, mount = lone(mass=3)
    ram = scene.add(pc.Body("ram", position=(0, 0, 1)))
    joint = scene.add(
        pc.Joint("slider", mount, ram, motor_speed=pc.Track([0, 4], [0, 8], "linear"))
    )
    motion = pc.simulate(scene, TIMES)
    assert_allclose(motion.position(mount)[:, 2], -(TIMES**2) / 4, atol=1e-7)
    assert_allclose(motion.reaction_force(joint)[:, 2], 1.5, atol=1e-6)


def test_a_motor_slips_once_its_load_passes_its_force():
    scene, body = lone(velocity=(0, 0, 1))
    scene.add(pc.Joint("slider", pc.WORLD, body, motor_speed=1, motor_force=5))
    scene.add(pc.Link(pc.WORLD, body, axis=(0, 0, 1), stiffness=4))
    late = np.maximum(TIMES - 1.25, 0)
    expected = np.minimum(TIMES, 1.25) + np.sin(2 * late) / 2
    assert_allclose(pc.simulate(scene, TIMES).position(body)[:, 2], expected, atol=1e-5)


@BOTH_METHODS
def test_a_motor_stalls_at_a_limit_and_backs_away(options, within):
    scene, body = lone(velocity=(0, 0, 2))
    speed = pc.Track([0, 1], [2, -1], "step")
    scene.add(pc.Joint("slider", pc.WORLD, body, limits=(-5, 1), motor_speed=speed, motor_force=2))
    late = np.maximum(TIMES - 1, 0)
    expected = np.minimum(2 * TIMES, 1) - np.where(late < 0.5, late**2, late - 0.25)
    assert_allclose(
        pc.simulate(scene, TIMES, **options).position(body)[:, 2], expected, atol=within
    )


def test_a_generic_joint_frees_locks_and_limits_each_axis():
    scene, body = lone(velocity=(1, 1, 1), angular_velocity=(2, 2, 2))
    axes = {"axis": (1, 0, 0), "cross_axis": (0, 1, 0)}
    freedoms = {"shifts": (FREE, (-1, 0.5), LOCKED), "turns": (LOCKED, (-1, 3), LOCKED)}
    scene.add(pc.Joint("generic", pc.WORLD, body, **axes, **freedoms))
    motion = pc.simulate(scene, TIMES)
    expected = np.stack([0 * TIMES, TIMES, np.minimum(TIMES, 0.5)], axis=1)
    assert_allclose(motion.position(body), expected, atol=1e-6)
    assert_allclose(turned(motion, body), np.minimum(2 * TIMES, 3), atol=1e-6)


def test_axis_locks_keep_an_off_centre_pull_in_a_plane():
    locks = {"locked_shifts": (0, 1, 0), "locked_turns": (1, 0, 1)}
    scene, body = lone(DOWN, position=(0, 0, -2), inertia=(0.1, 0.2, 0.25), **locks)
    scene.add(pc.Link(pc.WORLD, body, point_b=(0.5, 0.4, 0), stiffness=20, rest_length=2))

    def rates(_, y):
        arm = np.array([0.5 * np.cos(y[2]), 0.4, -0.5 * np.sin(y[2])])
        end = np.add((y[0], 0, y[1]), arm)
        force = -20 * (1 - 2 / np.linalg.norm(end)) * end
        return [*y[3:], force[0], force[2] - G, np.cross(arm, force)[1] / 0.2]

    expected, motion = solve(rates, [0, -2, 0, 0, 0, 0], TIMES), pc.simulate(scene, TIMES)
    assert_allclose(motion.position(body), np.insert(expected[:, :2], 1, 0, axis=1), atol=1e-6)
    assert_allclose(rotation(motion.orientation(body)).apply((0, 1, 0)) - (0, 1, 0), 0, atol=1e-7)


@pytest.mark.parametrize("each_backend", ["numba"], indirect=True)
@pytest.mark.parametrize("seed", range(4))
def test_a_falling_chain_of_limited_hinges_stays_within_them_and_never_gains_energy(seed):
    random, scene, ends = np.random.default_rng(seed), pc.Scene(), [pc.WORLD]
    for i in range(6):
        ends.append(
            scene.add(pc.Body(f"link {i}", mass=random.uniform(0.2, 5), position=(i + 0.5, 0, 0)))
        )
        scene.add(
            pc.Joint(
                "hinge",
                *ends[-2:],
                point=(i, 0, 0),
                axis=(0, 1, 0),
                limits=(-0.4, 0.6 + 2 * (i == 0)),
            )
        )
    motion = pc.simulate(scene, np.arange(241) / 24)
    bends = np.diff([turned(motion, body, 1) for body in ends[1:]], axis=0)
    assert -0.4 - 1e-6 < bends.min() < -0.39 and bends.max() < 0.6 + 1e-6
    assert np.diff(motion.energy()).max() < 1e-4


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("hinge", {"limits": (1, 2)}, "holds 0"),
        ("hinge", {"motor_speed": 1, "motor_target": 0}, "Leave one out"),
        ("hinge", {"cone": 1}, "only a ball"),
        ("ball", {"cone": 30}, "radians"),
        ("fixed", {"stiffness": 1}, "takes stiffness"),
        ("ball", {"motor_speed": 1}, "only a hinge"),
        ("generic", {"turns": (FREE, "loose", FREE)}, "turns"),
        ("generic", {"cross_axis": (0, 0, 2)}, "across"),
    ],
)
def test_bad_limits_and_motors_are_refused(kind, options, message):
    with pytest.raises(pc.SceneError, match=message):
        pc.Joint(kind, pc.WORLD, pc.Body(), **options)
