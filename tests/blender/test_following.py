import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import (
    cube,
    empty,
    hang,
    key,
    live_and_baked,
    path_of,
    problems,
    seconds,
)

FRAMES = np.arange(1, 26)


def lagging(frequency, ratio):
    """Behind a target that leaves at 1 a second."""
    pace, times = 2 * np.pi * frequency, seconds(FRAMES)
    ringing = pace * np.sqrt(1 - ratio**2)
    return times - np.exp(-ratio * pace * times) * np.sin(ringing * times) / ringing


def turns_about_z(found):
    return np.arctan2(found[:, 1, 0], found[:, 0, 0])


def follower(**settings):
    return cube("Follower", role="DYNAMIC", use_follow=True, **settings)


@pytest.mark.parametrize("moved", ["itself", "its parent"])
def test_a_follower_lags_its_animation_in_place_and_in_turn(moved):
    body = keyed = follower(mass=5, follow_frequency=1.5, follow_damping_ratio=0.2)
    if moved == "its parent":
        keyed = body.parent = empty("Parent")
    key(keyed, "location", {1: 0, 49: 2}, "LINEAR", index=0)
    key(keyed, "rotation_euler", {1: 0, 49: 2}, "LINEAR", index=2)
    found, way = live_and_baked(body, FRAMES), lagging(1.5, 0.2)
    assert_allclose(found[:, :3, 3], np.outer(way, (1, 0, 0)), atol=2e-5)
    assert_allclose(turns_about_z(found), way, atol=2e-5)
    assert not problems()


def test_keyed_influence_blends_a_fall_with_the_animation():
    body = cube("Body", role="DYNAMIC", angular_velocity=(0, 0, 2))
    key(body, "location", {1: 0, 25: 1}, "LINEAR", index=0)
    key(body, "springworks.body.influence", {1: 1, 25: 0}, "LINEAR")
    found, times = live_and_baked(body, FRAMES), seconds(FRAMES)
    assert_allclose(found[:, 0, 3], times * times, atol=1e-5)
    assert_allclose(found[:, 2, 3], (1 - times) * -9.81 / 2 * times**2, atol=1e-5)
    assert_allclose(turns_about_z(found), (1 - times) * 2 * times, atol=1e-5)


def shake(obj, frames):
    """0.1 m up and down, once in so many frames."""
    driver = obj.driver_add("location", 2).driver
    driver.expression = f"0.1 * sin(2 * pi * (frame - 1) / {frames})"


def steady(times, period, k=20, c=0.05):
    pace = 2 * np.pi / period
    gain = (k + 1j * c * pace) / (k - pace**2 + 1j * c * pace)
    return 0.1 * (gain * np.exp(1j * pace * times)).imag - 3 - 9.81 / k


def test_a_loop_plays_the_steady_motion_from_its_first_frame(scene):
    hook = empty("Hook")
    shake(hook, 12)
    _, weight, _ = hang(hook=hook, damping=0.05)
    scene.frame_end, scene.springworks.loop = 12, True
    frames = np.array([9, 1, 12.5, 13, 14, 40])
    assert_allclose(path_of(weight, frames)[:, 2], steady(seconds(frames), 0.5), atol=2e-5)
    baked = live_and_baked(weight, FRAMES[:13])
    assert_allclose(baked[:, 2, 3], steady(seconds(FRAMES[:13]), 0.5), atol=2e-5)
    assert not problems()
    scene.frame_end = 9
    assert 'The loop pops, since Anchor "Hook" is not back at its start' in problems()[0]
    scene.springworks.loop = False
    assert path_of(weight, [1]).tolist() == [[0, 0, -3]]


def test_a_follower_loops_on_keys_that_are_not_cyclic(scene):
    """The keys are a triangular wave, and each term of its series has its own gain."""
    body = follower(follow_frequency=3, follow_damping_ratio=0.02)
    key(body, "location", {101: 0, 107: 1, 113: 0}, "LINEAR", index=0)
    scene.frame_start, scene.frame_end = 101, 112
    scene.springworks.loop = True
    frames, odd = np.arange(101, 116), np.arange(1, 2000, 2)
    ratios = odd * 2 / 3
    gains = (1 + 0.04j * ratios) / (1 - ratios**2 + 0.04j * ratios)
    waves = np.exp(2j * np.pi * np.outer(frames - 101, odd) / 12)
    series = 0.5 - (waves @ (gains * 4 / (np.pi * odd) ** 2)).real
    assert_allclose(path_of(body, frames)[:, 0], series, atol=1e-4)
    assert not problems()


def test_a_fall_is_said_to_have_no_loop(scene):
    stone = cube("Stone", role="DYNAMIC")
    scene.frame_end, scene.springworks.loop = 6, True
    assert_allclose(path_of(stone, [13])[0, 2], -9.81 / 8, atol=1e-5)
    assert 'Body "Stone" settles into no repeating motion' in problems()[0]
    assert bpy.ops.springworks.bake() == {"FINISHED"}
