import numpy as np
import pytest
from tails import DOWN, along, play

import physics_core as pc

HAIR = {"frequency": 0.5, "damping_ratio": 0.5, "gravity": 1.0, "radius": 0.02}
SHEET = pc.Mesh([(-3, -3, 0), (3, -3, 0), (3, 3, 0), (-3, 3, 0)], [(0, 1, 2), (0, 2, 3)])


def hanging(time):
    return DOWN


def moving(shape, times, places):
    return pc.Anchor(shape=shape, position=pc.Track(times, places, "linear"))


@pytest.mark.parametrize("shape", [pc.Plane(), SHEET, pc.Box((5, 5, 0.002))])
def test_a_falling_chain_comes_to_lie_on_a_floor(shape):
    joints = play(1.5, 6, things=[pc.Anchor(shape=shape, position=(0, 0, -0.3))], **HAIR)
    assert joints[..., 2].min() > -0.28 - 0.002
    assert joints[-1, -1, 1, 2] == pytest.approx(-0.28, abs=0.003)


@pytest.mark.parametrize(("count", "speed", "radius"), [(1, 1, 0.1), (10, 2, 0.2), (4, 30, 0.05)])
def test_a_ball_pushes_a_chain_aside_and_leaves_it_hanging(count, speed, radius):
    times, places = [0.2, 0.2 + 3 / speed], [(-0.5, 0.01, -0.6), (2.5, 0.01, -0.6)]
    ball = moving(pc.Sphere(radius), times, places)
    joints = play(2.5, count, turn=hanging, things=[ball], **HAIR | {"frequency": 1.0})
    x = np.interp(np.arange(len(joints)) / 24, times, (-0.5, 2.5))
    centres = np.array([x, 0 * x + 0.01, 0 * x - 0.6]).T[:, None, None]
    assert np.linalg.norm(along(joints, 101) - centres, axis=-1).min() > radius + 0.02 - 0.003
    assert np.abs(joints[:, -1, 1, :2]).max() > radius
    assert joints[-1, -1, 1, 2] < -0.95


def test_a_floor_that_rises_straight_at_a_chain_folds_it():
    floor = moving(pc.Plane(), [0, 1], [(0, 0, -1.1), (0, 0, -0.4)])
    joints = play(1.5, 5, turn=hanging, things=[floor], **HAIR)
    height = np.interp(np.arange(37) / 24, [0, 1], [-1.1, -0.4])
    assert (joints[..., 2].min(axis=(1, 2)) > height + 0.02 - 0.003).all()


def test_a_chain_that_starts_inside_eases_out():
    ball = pc.Anchor(shape=pc.Sphere(0.25), position=(0.05, 0.6, 0))
    joints = play(1, 8, things=[ball], radius=0.02)
    assert np.linalg.norm(np.diff(joints, axis=0), axis=-1).max() < 4 / 24
    assert np.linalg.norm(along(joints[-1]) - ball.position, axis=-1).min() > 0.27 - 0.002


def test_a_root_inside_a_collider_is_left_there_in_peace():
    ball = pc.Anchor(shape=pc.Sphere(0.3), position=(0, -0.1, 0))
    assert np.ptp(play(0.5, 10, things=[ball]), axis=0).max() < 1e-6


def test_a_chain_in_no_group_of_a_collider_passes_through_it():
    floor = pc.Anchor(shape=pc.Plane(), position=(0, 0, -0.1))
    assert play(0.5, things=[floor], collision_groups=(3,), **HAIR)[-1, -1, 1, 2] < -0.3


@pytest.mark.parametrize("count", [3, 10])
def test_colliders_that_close_on_a_chain_do_not_shoot_it_out(count):
    """They move at 0.3 m/s, until they overlap."""
    balls = [
        moving(
            pc.Sphere(0.15),
            [0, 1],
            [(r * np.cos(a), 0.4 + 0.02 * a, r * np.sin(a)) for r in (0.4, 0.08)],
        )
        for a in (0, 2.1, 4.2)
    ]
    joints = play(1.25, count, things=balls, radius=0.02)
    assert np.linalg.norm(np.diff(joints, axis=0), axis=-1).max() < 4 / 24


def test_a_collider_that_holds_the_root_does_not_lever_the_chain():
    ball = pc.Anchor(shape=pc.Sphere(0.15), position=(0.03, 0.06, 0))
    assert np.ptp(play(0.5, 3, things=[ball]), axis=0).max() < 1e-6
