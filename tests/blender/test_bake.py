import bpy
import hooks
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import assign, cube, curves, hang, inside, join, key, matrices, reopen, select, tumbler

FRAMES = range(1, 31)


@pytest.fixture(autouse=True)
def short(scene):
    scene.frame_end = 30


def keys_of(obj):
    return {
        (curve.data_path, curve.array_index): np.array(
            [point.co[:] for point in curve.keyframe_points]
        )
        for curve in curves(obj)
    }


def test_the_bake_is_the_live_motion_and_free_bake_leaves_nothing(each_backend, scene):
    _, weight, link = tumbler()
    live = matrices(weight, FRAMES)
    bpy.ops.springworks.bake()
    link.springworks.link.stiffness = 50
    assert weight.delta_location[:] == (0, 0, 0)
    assert_allclose(matrices(weight, FRAMES), live, atol=2e-6)
    bpy.ops.springworks.bake()
    stiffer = matrices(weight, FRAMES)
    assert np.abs(stiffer - live).max() > 0.1
    bpy.ops.springworks.free_bake()
    assert (weight.animation_data, len(bpy.data.actions)) == (None, 0)
    assert (weight.location[:], weight.rotation_euler[:]) == ((0, 0, -3), (0, 0, 0))
    assert_allclose(matrices(weight, FRAMES), stiffer, atol=2e-6)


@pytest.mark.parametrize("mode", ["XYZ", "ZYX", "YXZ", "QUATERNION", "AXIS_ANGLE"])
@pytest.mark.parametrize("axis", range(3))
def test_rotation_keys_never_flip(mode, axis):
    wheel = cube("Wheel", role="DYNAMIC", angular_velocity=np.eye(3)[axis] * 4 * np.pi)
    wheel.rotation_mode = mode
    bpy.ops.springworks.bake()
    turns = np.array(
        [points[:, 1] for (path, _), points in keys_of(wheel).items() if path != "location"]
    )
    steps = np.diff(turns[:, 1:], axis=1)
    assert np.abs(steps).max() < 4 * np.pi / 24 + 1e-3
    halfway = matrices(wheel, [10.5])[0, :3, :3]
    assert np.trace(halfway) == pytest.approx(1 + 2 * np.cos(4 * np.pi * 9.5 / 24), abs=1e-3)


def test_range_step_and_selection():
    _, upper, _ = tumbler()
    lower = cube("Lower", (1, 0, -5))
    join(upper, lower)
    live = matrices(upper, [5, 7.25]), matrices(lower, FRAMES)
    select(upper)
    bpy.ops.springworks.bake(frame_start=5, frame_end=8, step=0.25, only_selected=True)
    assert keys_of(upper)["location", 2][:, 0].tolist() == np.arange(5, 8.1, 0.25).tolist()
    assert lower.animation_data is None
    assert_allclose(matrices(upper, [5, 7.25]), live[0], atol=2e-6)
    assert np.array_equal(matrices(lower, FRAMES), live[1])


def test_other_channels_the_nla_drivers_and_a_shared_action_are_kept(tmp_path):
    _, weight, _ = hang()
    assign(weight.springworks.body, use_release=True, release_frame=6)
    key(weight, "pass_index", {1: 0, 21: 20}, "LINEAR")
    data = weight.animation_data
    data.nla_tracks.new().strips.new("Index", 1, data.action)
    data.action = None
    key(weight, "color", {1: 0, 21: 1}, "LINEAR", index=0)
    key(weight, "location", {1: 0, 11: 1}, "LINEAR", index=0)
    weight.driver_add("rotation_euler", 2).driver.expression = "frame / 10"
    data.action.name = "Shared"
    twin = cube("Twin")
    twin.animation_data_create().action = data.action
    if hasattr(data, "action_slot"):
        twin.animation_data.action_slot = data.action_slot
    live, before, actions = matrices(weight, FRAMES), keys_of(weight), len(bpy.data.actions)

    for _ in range(2):
        bpy.ops.springworks.bake()
        weight, twin = map(reopen(tmp_path).get, ("Weight", "Twin"))
        assert_allclose(matrices(weight, FRAMES), live, atol=1e-5)
    bpy.context.scene.frame_set(11)
    assert (weight.color[0], weight.pass_index, twin.location[:]) == (0.5, 10, (1, 0, 0))
    bpy.ops.springworks.free_bake()
    assert weight.animation_data.action == twin.animation_data.action == bpy.data.actions["Shared"]
    assert str(keys_of(weight)) == str(before)
    assert (len(bpy.data.actions), weight.animation_data.drivers[0].mute) == (actions, False)
    assert_allclose(matrices(weight, FRAMES), live, atol=1e-6)


def test_a_blended_action_plays_on_under_the_bake(scene):
    _, weight, _ = hang()
    key(weight, "empty_display_size", {1: 10, 30: 10})
    weight.animation_data.nla_tracks.new().strips.new("Base", 1, weight.animation_data.action)
    weight.animation_data.action = None
    key(weight, "empty_display_size", {5: 2, 25: 4}, "LINEAR")
    weight.animation_data.action_influence = 0.5

    def state():
        return matrices(weight, [15])[0, 2, 3], weight.empty_display_size

    before = state()
    assert before[1] == 6.5
    bpy.ops.springworks.bake()
    assert state() == pytest.approx(before)
    bpy.ops.springworks.free_bake()
    assert state() == pytest.approx(before)
    assert (len(weight.animation_data.nla_tracks), weight.animation_data.action_influence) == (
        1,
        0.5,
    )


def test_channels_keyed_after_the_bake_survive_free_bake():
    _, weight, _ = hang()
    key(weight, "location", {1: 0, 11: 1}, "LINEAR", index=0)
    bpy.ops.springworks.bake()
    key(weight, "color", {1: 0, 21: 1}, index=0)
    bpy.ops.springworks.free_bake()
    found = {name: points.tolist() for name, points in keys_of(weight).items()}
    assert found == {("location", 0): [[1, 0], [11, 1]], ("color", 0): [[1, 0], [21, 1]]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frame_start": 9, "frame_end": 3}, "no range"),
        ({"frame_end": 200_000}, "limit of 100,000 frames"),
        ({"frame_end": 1_000_000, "step": 0.02}, "limit of 20,000,000"),
        ({"only_selected": True}, "no dynamic body among the selected"),
    ],
)
def test_a_bake_that_cannot_be_done_changes_nothing(options, message):
    _, weight, _ = hang()
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.springworks.bake(**options)
    assert weight.animation_data is None


def test_a_baked_body_that_becomes_an_anchor_is_followed_along_its_keys(scene):
    scene.use_gravity = False
    hook = cube("Hook", role="DYNAMIC", velocity=(1, 0, 0))
    bpy.ops.springworks.bake(frame_end=73)
    hook.springworks.body.role, scene.use_gravity = "ANCHOR", True
    _, weight, _ = hang(hook=hook)
    expected = hooks.hanging_from(hooks.sharp({1: (0, 0, 0), 73: (3, 0, 0)}))
    assert_allclose(matrices(weight, hooks.FRAMES)[:, :3, 3], expected, atol=1e-4)
    bpy.ops.springworks.free_bake()
    assert (hook.location[:], hook.animation_data) == ((0, 0, 0), None)


def test_a_bake_changes_nothing_until_all_is_worked_out(scene):
    """So Esc, which drops the job, leaves the scene as it was."""
    _, weight, _ = tumbler()
    shown = matrices(weight, [7])[0]
    shares = list(inside("bake.job").Bake(scene, 1, 200, 0.5, selected=False).work())
    assert shares == sorted(shares)
    assert (weight.animation_data, len(bpy.data.actions), scene.frame_current) == (None, 0, 7)
    assert np.array_equal(weight.matrix_basis, shown)
