import numpy as np
import pytest
from numpy.testing import assert_allclose
from rigs import NO_GRAVITY, hang, heights, lone
from scipy.special import ellipj, ellipk
from theory import TEN_SECONDS, G, drop, two_points

import physics_core as pc

MASSES, POSITIONS, VELOCITIES = (1, 2), [(0, 0, 0), (2, 0, 0.5)], [(0, 1, 0), (1, -1, 0.5)]


def pair(**law):
    scene = pc.Scene(gravity=NO_GRAVITY)
    a, b = (
        scene.add(pc.Body(name, mass=m, position=x, velocity=v))
        for name, m, x, v in zip("ab", MASSES, POSITIONS, VELOCITIES, strict=True)
    )
    scene.add(pc.Link(a, b, **law))
    return scene, a, b


def cubic():
    return hang(gravity=NO_GRAVITY, height=-2.5, rest_length=2, cubic_stiffness=20)


@pytest.mark.parametrize(("stiffness", "damping"), [(20, 0), (7, 2), (2000, 0)])
def test_hanging_weight_follows_the_closed_form(stiffness, damping):
    found = heights(hang(stiffness=stiffness, damping=damping, axis=(0, 0, 1)), TEN_SECONDS)
    expected = -1 - drop(TEN_SECONDS, stiffness, damping)
    assert_allclose(found, expected, rtol=0, atol=1e-5 * G / stiffness)


def test_accuracy_holds_for_motion_of_micrometres():
    found = heights(hang(stiffness=20, gravity=(0, 0, -1e-4)), TEN_SECONDS)
    assert_allclose(found, -1 - drop(TEN_SECONDS, 20, gravity=1e-4), rtol=0, atol=1e-5 * 5e-6)


def test_free_fall_is_a_parabola():
    found = heights(lone(gravity=(0, 0, -G)), TEN_SECONDS)
    assert_allclose(found, -G / 2 * TEN_SECONDS**2, rtol=0, atol=1e-10)


@pytest.mark.parametrize(("stiffness", "damping"), [(100, 0), (0, 5)])
def test_two_free_bodies_match_scipy_and_keep_their_momentum(stiffness, damping):
    scene, a, b = pair(stiffness=stiffness, damping=damping)
    motion = pc.simulate(scene, TEN_SECONDS)
    rest = np.linalg.norm(POSITIONS[1])
    expected = two_points(
        TEN_SECONDS,
        MASSES,
        POSITIONS,
        VELOCITIES,
        lambda x, v: stiffness * (x - rest) + damping * v,
    )
    amplitude = np.ptp(np.linalg.norm(expected[:, 1] - expected[:, 0], axis=1)) / 2
    found = np.stack([motion.position(a), motion.position(b)], axis=1)
    assert_allclose(found, expected, rtol=0, atol=1e-5 * min(amplitude, 1))
    momentum = motion.velocity(a) + 2 * motion.velocity(b)
    assert_allclose(momentum - (2, -1, 1), 0, atol=1e-13)


def test_cubic_spring_follows_the_elliptic_cosine():
    rate = np.sqrt(20) * 0.5
    assert 4 * ellipk(0.5) / rate == pytest.approx(3.31667, abs=5e-6)
    expected = -2 - 0.5 * ellipj(rate * TEN_SECONDS, 0.5)[1]
    assert_allclose(heights(cubic(), TEN_SECONDS), expected, rtol=0, atol=1e-5 * 0.5)


@pytest.mark.parametrize("axis", [(0, 0, 1), (0, 0, -3)])
def test_one_axis_spring_acts_along_its_axis_and_its_length_changes_sign(axis):
    scene, body = lone(position=(3, 0, -1), velocity=(1, 0, 4))
    link = scene.add(pc.Link(pc.WORLD, body, stiffness=4, axis=axis))
    motion = pc.simulate(scene, TEN_SECONDS)
    assert_allclose(motion.length(link), 1 - 2 * np.sin(2 * TEN_SECONDS), atol=1e-6)
    assert_allclose(motion.tension(link), -8 * np.sin(2 * TEN_SECONDS), atol=1e-5)
    assert_allclose(motion.position(body)[:, 0], 3 + TEN_SECONDS, atol=1e-12)


def test_links_on_one_body_add_up():
    rig = hang(stiffness=1)
    for _ in range(19):
        rig[0].add(pc.Link(rig[1], pc.WORLD, stiffness=1))
    assert_allclose(heights(rig, TEN_SECONDS), -1 - drop(TEN_SECONDS, 20), atol=1e-6)


def test_coincident_ends_give_a_spring_of_no_length():
    found = heights(hang(height=0, stiffness=20), TEN_SECONDS)
    assert_allclose(found, -drop(TEN_SECONDS, 20), atol=1e-6)


def test_the_times_asked_for_do_not_change_the_motion():
    scene, a, _ = pair(stiffness=100, point_a=(0.3, 0.1, 0))
    dense = pc.simulate(scene, TEN_SECONDS[:73]).position(a)
    assert np.array_equal(pc.simulate(scene, TEN_SECONDS[[5, 72]]).position(a), dense[[5, 72]])


def test_an_unrelated_rig_does_not_change_the_motion():
    rig = hang(stiffness=20)
    alone = heights(rig, TEN_SECONDS[:49])
    for i in range(12):
        other = rig[0].add(pc.Body(f"other {i}", position=(i + 1, 0, -1)))
        rig[0].add(pc.Link(pc.WORLD, other, stiffness=5 + 40 * i))
    assert_allclose(heights(rig, TEN_SECONDS[:49]), alone, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    "make",
    [
        lambda: hang(stiffness=20, axis=(0, 0, 1)),
        lambda: hang(stiffness=7, damping=2),
        lambda: lone(gravity=(0, 0, -G)),
        lambda: pair(stiffness=100),
        lambda: pair(damping=5),
        cubic,
    ],
)
@pytest.mark.parametrize("each_backend", ["numpy"], indirect=True)
def test_the_backends_agree(make, monkeypatch):
    scene, body, *_ = make()
    plain = pc.simulate(scene, TEN_SECONDS).position(body)
    monkeypatch.setenv("SPRINGWORKS_BACKEND", "numba")
    assert pc.backend() == "numba"
    assert_allclose(pc.simulate(scene, TEN_SECONDS).position(body), plain, rtol=0, atol=1e-9)
