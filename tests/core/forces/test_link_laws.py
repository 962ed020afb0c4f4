import numpy as np
import pytest
from numpy.testing import assert_allclose
from rigs import NO_GRAVITY, hang, heights, lone
from theory import TEN_SECONDS, G, drop, solve_line

import physics_core as pc

TIMES = TEN_SECONDS[:97]
POINTS = np.array([(-1, -30), (0, 0), (0.2, 2), (0.5, 14), (3, 60)])


def stop(depth, rate):
    force = 2000 * depth + 5 * rate
    return force if force * depth > 0 else 0


LAWS = {
    "quadratic cord": (
        {"quadratic_stiffness": 30, "pull_only": True, "rest_length": 2.5},
        lambda e, v: 30 * max(e - 0.5, 0) ** 2,
    ),
    "damped linear cord": (
        {"stiffness": 80, "damping": 3, "pull_only": True, "rest_length": 2.5},
        lambda e, v: max(80 * (e - 0.5) + 3 * v, 0) if e > 0.5 else 0,
    ),
    "zero-length quadratic": (
        {"quadratic_stiffness": 3, "pull_only": True, "rest_length": 0},
        lambda e, v: 3 * (e + 2) ** 2,
    ),
    "polynomial": (
        {"stiffness": 5, "quadratic_stiffness": 7, "cubic_stiffness": 9},
        lambda e, v: 5 * e + 7 * e * abs(e) + 9 * e**3,
    ),
    "drawn curve": ({"curve": POINTS}, lambda e, v: np.interp(e, *POINTS.T)),
    "preload": ({"stiffness": 20, "preload": 3}, lambda e, v: 20 * e - 3),
    "rebound damping": (
        {"stiffness": 20, "damping": 0.3, "rebound_damping": 2},
        lambda e, v: 20 * e + (2 if v > 0 else 0.3) * v,
    ),
    "bump stops": (
        {
            "stiffness": 20,
            "min_length": 1.9,
            "max_length": 2.5,
            "stop_stiffness": 2000,
            "stop_damping": 5,
        },
        lambda e, v: 20 * e + stop(min(e + 0.1, 0) + max(e - 0.5, 0), v),
    ),
}


@pytest.mark.parametrize("name", LAWS)
def test_each_law_matches_scipy(name):
    law, tension = LAWS[name]
    expected = solve_line(lambda t, e, v: G - tension(e, v), 0, -2, TIMES, max_step=0.005)
    assert_allclose(-2 - heights(hang(height=-2, speed=2, **law), TIMES), expected, atol=2e-5)


@pytest.mark.parametrize(
    "law",
    [
        LAWS["quadratic cord"][0],
        {"curve": POINTS, "preload": 2},
        {"stiffness": 20, "min_length": 1.9, "max_length": 2.5},
    ],
)
def test_stored_energy_matches_the_force(law):
    assert np.ptp(pc.simulate(hang(height=-2, speed=2, **law)[0], TIMES).energy()) < 1e-4


@pytest.mark.parametrize("limit", [{"break_force": 14}, {"break_stretch": 0.7}])
def test_a_link_breaks_at_the_instant_that_it_reaches_its_limit(limit):
    scene, weight, link = hang(stiffness=20, **limit)
    instant = np.arccos(1 - 14 / G) / np.sqrt(20)
    speed, after = G / np.sqrt(20) * np.sin(np.sqrt(20) * instant), np.maximum(TIMES - instant, 0)
    expected = -1 - drop(np.minimum(TIMES, instant), 20) - speed * after - G / 2 * after**2
    assert_allclose(pc.simulate(scene, TIMES).position(weight)[:, 2], expected, atol=1e-6)
    around = pc.simulate(scene, [instant - 1e-7, instant + 1e-7])
    assert around.broken(link).tolist() == [False, True]
    assert_allclose(around.tension(link), [14, 0], atol=1e-4)


@pytest.mark.parametrize(("share", "breaks"), [(0.9999, True), (1.0001, False)])
def test_a_limit_near_the_peak_force_is_judged_rightly(share, breaks):
    scene, _, link = hang(stiffness=20, break_force=2 * G * share)
    assert pc.simulate(scene, [1]).broken(link)[0] == breaks


def test_a_link_overloaded_from_the_start_never_acts():
    rig = hang(stiffness=20, rest_length=0, break_force=1)
    assert_allclose(heights(rig, TIMES), -1 - G / 2 * TIMES**2, atol=1e-9)


def test_a_torsion_spring_counts_whole_turns():
    scene, wheel = lone(inertia=(1, 2, 1), angular_velocity=(0, 40, 0))
    link = scene.add(pc.Link(pc.WORLD, wheel, twist=True, axis=(0, 1, 0), stiffness=8, damping=0.4))
    ringing = np.sqrt(4 - 0.01)
    expected = 40 / ringing * np.exp(-0.1 * TIMES) * np.sin(ringing * TIMES)
    assert expected.max() > 2 * 2 * np.pi
    assert_allclose(pc.simulate(scene, TIMES).length(link), expected, atol=1e-5)


def test_a_tilting_torsion_spring_keeps_energy_and_angular_momentum():
    scene, a = lone(inertia=(2, 2, 2), orientation=(1, 2, 3, 4), angular_velocity=(0.2, 0, 3))
    b = scene.add(pc.Body("b", inertia=(1, 1, 1), angular_velocity=(0, 0.3, -5)))
    scene.add(pc.Link(a, b, twist=True, axis=(0, 0, 1), stiffness=2, rest_length=1))
    motion = pc.simulate(scene, TIMES)
    assert np.ptp(motion.energy()) < 1e-5
    momentum = 2 * motion.angular_velocity(a) + motion.angular_velocity(b)
    assert_allclose(momentum - (0.4, 0.3, 1), 0, atol=1e-12)


@pytest.mark.parametrize("parallel", [0, 3])
def test_maxwell_and_standard_solid_relax_when_held_stretched(parallel):
    scene = pc.Scene()
    law = {"stiffness": parallel, "series_stiffness": 10, "series_damping": 5, "rest_length": 1.5}
    link = scene.add(pc.Link(pc.WORLD, scene.add(pc.Anchor("grip", position=(2, 0, 0))), **law))
    expected = 0.5 * (parallel + 10 * np.exp(-2 * TIMES))
    assert_allclose(pc.simulate(scene, TIMES).tension(link), expected, atol=1e-6)


@pytest.mark.parametrize("parallel", [0, 4])
def test_maxwell_and_standard_solid_creep_under_a_steady_load(parallel):
    """The closed forms are for no mass, so a light body starts where and as fast as they do."""
    glassy, mass = 1 / (parallel + 10), 1e-3
    if parallel:
        delay = 5 * (parallel + 10) / (parallel * 10)
        expected = 1 / parallel - (1 / parallel - glassy) * np.exp(-TIMES / delay)
    else:
        expected = glassy + TIMES / 5
    law = {"stiffness": parallel, "series_stiffness": 10, "series_damping": 5, "rest_length": 1}
    speed = (10 * glassy) ** 2 / 5
    scene, body, link = hang(mass, NO_GRAVITY, -1 - glassy, -speed, **law)
    scene.add(pc.Load(body, force=(0, 0, -1)))
    assert_allclose(pc.simulate(scene, TIMES).length(link) - 1, expected, atol=2e-5)


def test_a_body_in_free_flight_does_not_step_through_a_lower_stop():
    scene, body, _ = hang(gravity=NO_GRAVITY, height=-30, speed=3, min_length=0.2)
    assert_allclose(pc.simulate(scene, [20]).velocity(body), [(0, 0, -3)], atol=1e-5)
