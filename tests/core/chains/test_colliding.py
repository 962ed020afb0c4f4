import numpy as np
import pytest
from tails import DOWN, along, joints_of, play, run_of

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
    run = run_of(1, 8, things=[ball], radius=0.02)
    joints = joints_of(run, range(25), 1 / 8)
    assert not run.sunk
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


def test_a_collider_that_comes_over_the_root_is_not_reported():
    ball = moving(pc.Sphere(0.2), [0, 0.2], [(0, -0.6, 0.05), (0, -0.1, 0.05)])
    run = run_of(0.5, 3, things=[ball])
    run.reach(12)
    assert not run.sunk


def depths_in_ball(joints, ball):
    """Of a chain of radius 0.02, at each frame."""
    times, track = np.arange(len(joints)) / 24, ball.position
    centres = np.transpose([np.interp(times, track.times, x) for x in np.transpose(track.values)])
    distances = np.linalg.norm(along(joints, 41) - centres[:, None, None], axis=-1)
    return ball.shape.radius + 0.02 - distances.min(axis=(1, 2))


@pytest.mark.parametrize(("count", "aside", "seconds"), [(1, 0, 1), (3, 0.002, 0.2), (10, 0, 0.5)])
def test_a_pinched_chain_slips_out_and_does_not_sink(count, aside, seconds):
    balls = [
        moving(pc.Sphere(0.15), [0, seconds], [(side * x, 0.6, aside) for x in (0.4, 0.08)])
        for side in (1, -1)
    ]
    run = run_of(1.25, count, things=balls)
    joints = joints_of(run, range(30), 1 / count)
    assert max(depths_in_ball(joints, ball).max() for ball in balls) < 0.002
    assert np.linalg.norm(np.diff(joints, axis=0), axis=-1).max() < 5 / 24
    assert not run.sunk


@pytest.mark.parametrize(("count", "seconds"), [(1, 0.11), (1, 0.18), (2, 0.16), (3, 0.14)])
def test_a_chain_that_is_clapped_squarely_between_large_balls_gets_clear(count, seconds):
    balls = [
        moving(pc.Sphere(0.21), [0, seconds], [(side * x, 0.6, 0) for x in (0.46, 0.126)])
        for side in (1, -1)
    ]
    joints = play(0.4, count, things=balls)
    assert max(depths_in_ball(joints, ball).max() for ball in balls) < 0.005


@pytest.mark.parametrize(("count", "limit"), [(1, 0.0), (3, 0.05), (10, 0.02)])
def test_a_collider_wins_over_an_angle_limit_which_then_holds_again(count, limit):
    places = [(x, 0.6, 0.01) for x in (-0.4, 0.0, -0.4)]
    ball = moving(pc.Sphere(0.2), [0, 0.5, 1], places)
    run = run_of(1.5, count, things=[ball], angle_limit=limit, gravity=1.0, frequency=0.5)
    joints = joints_of(run, range(37), 1 / count)
    bends = np.linalg.norm([run.pose(place).bends for place in range(37)], axis=-1).max(axis=1)
    assert depths_in_ball(joints, ball).max() < 0.002
    assert bends[12] > limit + 0.03 and bends[-1] == pytest.approx(limit, abs=1e-5)
    assert not run.sunk


@pytest.mark.parametrize(("influence", "roots"), [(1.0, [0]), (0.0, [])])
def test_a_chain_with_no_way_out_is_reported_with_its_depth(influence, roots):
    """The jaws stop 16 mm apart, on a chain that is 40 mm thick."""
    jaws = [
        moving(pc.Box((0.2, 0.3, 3)), [0, 0.4], [(side * x, 0.8, 0) for x in (0.2, 0.108)])
        for side in (1, -1)
    ]
    run = run_of(0.75, 3, things=jaws, influence=influence)
    run.reach(18)
    assert list(run.sunk) == roots
    assert [sunk.depth for sunk in run.sunk.values()] == pytest.approx([0.012] * len(roots), 0.1)
