import numpy as np
import pytest
from numpy.testing import assert_allclose
from rigs import NO_GRAVITY, hang, lone
from theory import G, solve_line

import physics_core as pc

TIMES = np.arange(1, 13) / 24


@pytest.mark.parametrize("stiffness", [1e-3, 1, 1e3, 1e5])
def test_soft_springs_ring_as_theory_says(stiffness):
    scene, _, link = hang(stiffness=stiffness, axis=(0, 0, 1))
    motion = pc.simulate(scene, TIMES)
    assert_allclose(motion.tension(link), G * (1 - np.cos(stiffness**0.5 * TIMES)), atol=1e-4)
    assert not motion.is_smoothed(link)


@pytest.mark.parametrize("floor", [False, True])
def test_ringing_at_200_hertz_is_resolved(floor):
    scene, weight, link = hang(gravity=NO_GRAVITY, stiffness=(400 * np.pi) ** 2, rest_length=0.99)
    if floor:
        weight.shape = pc.Sphere(0.1)
        scene.add(pc.Anchor(position=(0, 0, -5), shape=pc.Plane()))
    times = np.arange(1000) / 10_000
    motion = pc.simulate(scene, times)
    stretch = motion.length(link) - 0.99
    assert np.count_nonzero(np.diff(stretch > 0)) == 40 and not motion.is_smoothed(link)
    assert np.abs(stretch[-50:]).max() == pytest.approx(0.01, rel=0.02 if floor else 1e-4)


@pytest.mark.parametrize("options", [{}, {"steps_per_second": 120}])
@pytest.mark.parametrize("stiffness", [1e7, 1e9, 1e12])
@pytest.mark.parametrize("law", [{}, {"damping": 50}, {"pull_only": True}, {"rest_length": 0.9}])
def test_a_very_stiff_link_keeps_its_static_stretch_and_tension(stiffness, law, options):
    scene, weight, link = hang(stiffness=stiffness, **law)
    motion = pc.simulate(scene, TIMES[2:], **options)
    assert_allclose(
        -motion.position(weight)[:, 2] - law.get("rest_length", 1), G / stiffness, rtol=1e-3
    )
    assert_allclose(motion.tension(link), G, rtol=1e-3)
    assert motion.is_smoothed(link)


@pytest.mark.parametrize(
    ("law", "sag"),
    [
        ({"cubic_stiffness": 1e25}, (G / 1e25) ** (1 / 3)),
        ({"quadratic_stiffness": 1e16, "pull_only": True}, (G / 1e16) ** 0.5),
        ({"max_length": 1.01, "stop_stiffness": 1e12, "stop_damping": 1e7}, 0.01 + G / 1e12),
        ({"damping": 1e8}, G / 1e8 * 0.5),
        ({"series_stiffness": 1e12, "series_damping": 1e3}, G / 1e3 * (0.5 - 1e-3)),
        ({"stiffness": pc.Track([0, 0.1], [1e2, 1e11], "step")}, G / 1e11),
    ],
)
def test_every_law_can_be_stiff(law, sag):
    scene, weight, link = hang(**law)
    motion = pc.simulate(scene, [0.5])
    assert -1 - motion.position(weight)[0, 2] == pytest.approx(sag, rel=0.01)
    assert motion.tension(link)[0] == pytest.approx(G, rel=0.01)


@pytest.mark.parametrize("law", [{"stiffness": 1e12}, {"damping": 1e9}])
def test_a_stiff_link_swings_as_a_rod_does(law):
    scene, bob = lone((0, 0, -G), position=(1, 0, 0))
    link, times = scene.add(pc.Link(pc.WORLD, bob, **law)), np.arange(1, 73) / 24
    motion = pc.simulate(scene, times)
    angle = solve_line(lambda t, a, _: G * np.cos(a), 0, 0, times)
    assert_allclose(motion.position(bob)[:, ::2].T, [np.cos(angle), -np.sin(angle)], atol=5e-3)
    # The tension changes by up to 72 N/s. It is held for a step, and lags by half of one.
    assert_allclose(motion.tension(link), 3 * G * np.sin(angle), atol=1.5 * 72 / 240)
    assert_allclose(motion.energy(), 0, atol=0.02)


def test_a_stiff_chain_carries_a_heavy_load_and_leaves_a_soft_spring_ringing():
    scene, above, links = pc.Scene(), pc.WORLD, []
    for i in range(10):
        body = scene.add(pc.Body(position=(0, 0, -1 - i), mass=1000 if i == 9 else 1))
        links.append(scene.add(pc.Link(above, body, stiffness=1e11)))
        above = body
    weight = scene.add(pc.Body(position=(0, 0, -12)))
    scene.add(pc.Link(above, weight, stiffness=20))
    motion, pull = pc.simulate(scene, TIMES[3:]), G * (1 - np.cos(20**0.5 * TIMES[3:]))
    assert_allclose(motion.position(weight)[:, 2], -12 - pull / 20, atol=1e-4)
    assert_allclose(motion.tension(links[0]), 1009 * G + pull, rtol=1e-4)


def test_a_stiff_link_breaks_at_its_force():
    scene, weight, link = hang(gravity=NO_GRAVITY, stiffness=1e12, break_force=5)
    scene.add(pc.Load(weight, force=pc.Track([0, 1], [(0, 0, 0), (0, 0, -20)], "linear")))
    assert pc.simulate(scene, [0.24, 0.26]).broken(link).tolist() == [False, True]


def test_a_stiff_link_leaves_other_rigs_exact():
    scene, weight, _ = hang(stiffness=20)
    scene.add(pc.Link(pc.WORLD, scene.add(pc.Body(position=(1, 0, 0))), stiffness=1e12))
    expected = -1 - G / 20 * (1 - np.cos(20**0.5 * TIMES))
    assert_allclose(pc.simulate(scene, TIMES).position(weight)[:, 2], expected, atol=1e-7)


def test_a_body_between_two_taut_stiff_springs_stays_put():
    scene, body = lone((0, 0, -G), position=(0, 0.01, 0))
    for x in (-1, 1):
        link = scene.add(
            pc.Link(pc.WORLD, body, point_a=(x, 0, 0), stiffness=1e12, rest_length=0.9)
        )
    motion = pc.simulate(scene, TIMES[2:])
    assert_allclose(motion.position(body)[:, :2], 0, atol=1e-9)
    assert_allclose(motion.position(body)[:, 2], -G / 2e11, rtol=1e-6)
    assert_allclose(motion.tension(link), 1e11, rtol=1e-6)


@pytest.mark.parametrize("each_backend", ["numba"], indirect=True)
@pytest.mark.parametrize("pull_only", [False, True])
def test_a_heavy_load_swings_on_a_rope_of_light_stiff_links(pull_only):
    scene, above = pc.Scene(), pc.WORLD
    for i in range(15):
        body = scene.add(pc.Body(mass=50 if i == 14 else 0.1, position=(0.2 * (i + 1), 0, 0)))
        scene.add(pc.Link(above, body, stiffness=1e10, pull_only=pull_only))
        above = body
    motion = pc.simulate(scene, np.arange(97) / 24)
    assert np.linalg.norm(motion.position(body), axis=1).max() < 3.0001
    assert np.abs(motion.energy()).max() < 1e-3 * 50 * G * 3
