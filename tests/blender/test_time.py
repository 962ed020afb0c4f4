"""Time remapping, a keyed Time Scale, and the limits of time."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import assign, cube, hang, key, live_and_baked, path_of, problems, session
from theory import G, drop, solve_line


@pytest.mark.parametrize(("old", "new"), [(100, 200), (100, 300), (150, 100)])
@pytest.mark.parametrize("own", [False, True])
def test_remapped_time_begins_at_the_start_frame(scene, old, new, own):
    assign(scene, frame_end=1030, frame_start=990 if own else 1001)
    assign(scene.springworks, use_start_frame=own, start_frame=1001)
    _, weight, _ = hang()
    path_of(weight, [1005])
    assign(scene.render, frame_map_old=old, frame_map_new=new)
    frames = np.arange(1001, 1031)
    expected = -3 - drop((frames - 1001) * old / new / 24, 20, 2)
    assert_allclose(live_and_baked(weight, frames)[:, 2, 3], expected, rtol=0, atol=3e-5)


def test_a_simulation_that_starts_after_the_end_is_not_baked(scene):
    hang()
    assign(scene.springworks, use_start_frame=True, start_frame=300)
    assert "starts at frame 300" in problems()[0]
    with pytest.raises(RuntimeError, match="starts after frame 250"):
        bpy.ops.springworks.bake()


@pytest.mark.parametrize("last", [0.1, 0.0, 3.0])
def test_a_keyed_time_scale_is_the_rate_of_time(scene, last):
    stone, frames = cube("Stone", role="DYNAMIC"), np.arange(1, 41)
    key(scene, "springworks.time_scale", {11: 1, 31: last}, "LINEAR")
    ramp = np.clip(frames - 11, 0, 20)
    times = (frames - 1 + (last - 1) * (ramp**2 / 40 + np.maximum(frames - 31, 0))) / 24
    assert_allclose(live_and_baked(stone, frames)[:, 2, 3], -G / 2 * times**2, rtol=2e-6, atol=1e-6)
    assert not problems()


def test_a_hook_keeps_to_its_keys_while_time_slows(scene):
    hook, weight, _ = hang()
    key(scene, "springworks.time_scale", {1: 1, 49: 0.2}, "LINEAR")
    key(hook, "location", {1: 0, 49: 2}, "LINEAR", index=2)
    played = np.arange(40) / 24

    def pull(t, z, v):
        rate = np.sqrt(1 - 0.8 * t)  # t = p − 0.2·p², and the hook is at height p
        return 20 * ((1 - rate) / 0.4 - 3 - z) + 2 * (1 / rate - v) - G

    expected = solve_line(pull, -3, 0, played - 0.2 * played**2)
    assert_allclose(path_of(weight, range(1, 41))[:, 2], expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("springworks.time_scale", 1e6, "limit is 100,000"),
        ("springworks.time_scale", 99_000, "limit is 3,600 s"),
        ("render.fps_base", float("nan"), "frame rate that is not a number"),
        ("unit_settings.scale_length", float("nan"), "unit scale that is not a number"),
    ],
)
def test_time_past_a_limit_is_refused(scene, path, value, message):
    hook, weight, _ = hang()
    key(hook, "location", {1: 0, 9: 1}, index=0)
    head, _, field = path.partition(".")
    setattr(getattr(scene, head), field, value)
    assert path_of(weight, [2])[0, 2] == -3
    assert message in problems()[0]
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.springworks.bake()


def test_a_bake_from_long_before_the_start_is_refused():
    hang()
    with pytest.raises(RuntimeError, match="limit of 100,000 frames"):
        bpy.ops.springworks.bake(frame_start=-1_000_000)


def test_a_far_release_is_not_sampled_until_it_is_near():
    ball = cube("Ball", role="DYNAMIC", use_release=True, release_frame=1_000_000)
    key(ball, "location", {1: 0, 25: 1}, "LINEAR", index=0)
    assert path_of(ball, [13])[0] == pytest.approx((0.5, 0, 0))
    assert session().samples.end() < 100
