import numpy as np
import pytest
from numpy.testing import assert_allclose
from published import rotation
from rigs import NO_GRAVITY, hang, heights, lone
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation, Slerp
from theory import TEN_SECONDS, G, solve_line

import physics_core as pc

FOUR_SECONDS = TEN_SECONDS[:97]


def follow(times, **pose):
    scene = pc.Scene()
    anchor = scene.add(pc.Anchor("hook", **pose))
    return pc.simulate(scene, times), anchor


@pytest.mark.parametrize("count", [2, 3, 4, 9])
def test_cubic_track_is_scipys_spline_and_holds_at_both_ends(count):
    random = np.random.default_rng(count)
    knots, values = np.cumsum(random.uniform(0.2, 0.6, count)), random.normal(size=(count, 3))
    motion, anchor = follow(TEN_SECONDS, position=pc.Track(knots, values))
    expected = CubicSpline(knots, values)(np.clip(TEN_SECONDS, knots[0], knots[-1]))
    assert_allclose(motion.position(anchor), expected, atol=1e-11)


def test_linear_orientations_turn_steadily_the_short_way():
    turns, knots = Rotation.random(5, random_state=1), [0, 1, 1.5, 3, 4]
    track = pc.Track(knots, np.roll(turns.as_quat(), 1, axis=1), "linear")
    motion, anchor = follow(FOUR_SECONDS, orientation=track)
    error = rotation(motion.orientation(anchor)) * Slerp(knots, turns)(FOUR_SECONDS).inv()
    assert error.magnitude().max() < 1e-9


def test_cubic_orientations_follow_a_spin_that_speeds_up():
    knots = np.linspace(0, 4, 12)
    turns = np.stack([np.cos(knots**2 / 4), 0 * knots, np.sin(knots**2 / 4), 0 * knots], axis=1)
    motion, anchor = follow(FOUR_SECONDS[:-1], orientation=pc.Track(knots, turns))
    assert_allclose(motion.angular_velocity(anchor)[:, 1], FOUR_SECONDS[:-1], atol=1e-4)


def test_a_damper_feels_a_hook_with_sharp_corners():
    knots, rises = [0, 0.51, 1.3, 2], [0, 1, -0.5, 0]
    scene, weight = lone(gravity=(0, 0, -G), position=(0, 0, -3))
    hook = scene.add(
        pc.Anchor("hook", position=pc.Track(knots, np.outer(rises, (0, 0, 1)), "linear"))
    )
    scene.add(pc.Link(hook, weight, stiffness=20, damping=2))
    speeds = np.append(np.diff(rises) / np.diff(knots), 0)

    def acceleration(t, z, v):
        speed = speeds[np.searchsorted(knots, t, "right") - 1]
        return 20 * (np.interp(t, knots, rises) - z - 3) + 2 * (speed - v) - G

    expected = solve_line(acceleration, -3, 0, FOUR_SECONDS)
    assert_allclose(heights((scene, weight), FOUR_SECONDS), expected, atol=1e-6)


def test_link_numbers_and_gravity_may_vary():
    def ramp(first, last):
        return pc.Track([0, 4], [first, last], "linear")

    gravity = ramp((0, 0, -G), (0, 0, 4 - G))
    rig = hang(gravity=gravity, stiffness=ramp(20, 40), damping=ramp(1, 0), rest_length=ramp(1, 2))

    def acceleration(t, z, v):
        return (20 + 5 * t) * (-z - 1 - t / 4) + (1 - t / 4) * (-v - 1 / 4) - G + t

    expected = solve_line(acceleration, -1, 0, FOUR_SECONDS)
    assert_allclose(heights(rig, FOUR_SECONDS), expected, atol=1e-6)


def test_a_link_that_is_switched_off_lets_go():
    rig = hang(stiffness=G, rest_length=0, enabled=pc.Track([0, 1.01], [1, 0], "step"))
    expected = -1 - G / 2 * np.maximum(FOUR_SECONDS - 1.01, 0) ** 2
    assert_allclose(heights(rig, FOUR_SECONDS), expected, atol=1e-9)


def test_a_short_pulse_is_not_stepped_over():
    scene, body = lone()
    pulse = pc.Track([0, 5, 5.0001], [(0, 0, 0), (1e4, 0, 0), (0, 0, 0)], "step")
    scene.add(pc.Load(body, force=pulse))
    assert_allclose(pc.simulate(scene, [100]).velocity(body), [(1, 0, 0)], atol=1e-9)


@pytest.mark.parametrize("options", [{}, {"steps_per_second": 24}])
def test_a_released_body_keeps_the_velocity_and_spin_of_its_tracks(options):
    path = pc.Track([0, 1], [(0, 0, 0), (2, 0, 1)], "linear")
    turn = pc.Track([0, 1], [(1, 0, 0, 0), (np.cos(0.5), 0, 0, np.sin(0.5))], "linear")
    scene, body = lone(NO_GRAVITY, position=path, orientation=turn, release_time=1)
    motion = pc.simulate(scene, FOUR_SECONDS, **options)
    assert_allclose(motion.position(body), np.outer(FOUR_SECONDS, (2, 0, 1)), atol=1e-9)
    assert_allclose(motion.orientation(body)[:, 3], np.sin(FOUR_SECONDS / 2), atol=1e-6)
