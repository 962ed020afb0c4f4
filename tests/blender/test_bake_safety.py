"""A bake harms nothing of the user's, and is whole or absent."""

import bpy
import numpy as np
import pytest
from mathutils import Quaternion
from numpy.testing import assert_allclose
from stage import assign, cube, curves, empty, hang, inside, join, key, matrices, select

FRAMES = range(1, 13)
HAS_SLOTS = bpy.app.version >= (4, 4)


@pytest.fixture(autouse=True)
def short(scene):
    scene.frame_end = 12


def points_of(obj):
    return [(c.data_path, [p.co[:] for p in c.keyframe_points]) for c in curves(obj)]


@pytest.mark.parametrize("twist", ["", "renamed", "baked again", "format 1"])
def test_a_duplicate_of_a_baked_body_gets_an_action_of_its_own(twist):
    body = cube("Body", role="DYNAMIC", use_release=True, release_frame=5)
    key(body, "location", {1: 0, 5: 1}, index=0)
    action, before = body.animation_data.action, points_of(body)
    bpy.ops.springworks.bake()
    if twist == "renamed":
        body.name = "Other"
    if twist == "format 1":
        body.springworks.bake.owner = ""
    select(body)
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    if twist == "baked again":
        bpy.ops.springworks.bake(only_selected=True)
    bpy.ops.springworks.free_bake()
    assert points_of(copy) == before
    key(copy, "location", {5: 9}, index=0)
    assert (body.animation_data.action, points_of(body)) == (action, before)
    assert len(bpy.data.actions) == 2


@pytest.mark.parametrize("was_baked", [False, True])
@pytest.mark.parametrize(
    ("module", "name"), [("actions", "fill"), ("actions", "wear_baked"), ("links", "gauges")]
)
def test_an_interrupted_bake_changes_nothing(monkeypatch, was_baked, module, name):
    _, weight, link = hang()
    bodies = [weight, *(cube(f"Stone {n}", (n, 3, 0), role="DYNAMIC") for n in range(2))]
    key(bodies[1], "color", {1: 0, 9: 1}, index=0)
    if was_baked:
        bpy.ops.springworks.bake()
    link.springworks.link.stiffness = 90

    def state():
        actions = [action.name for action in bpy.data.actions]
        poses = [matrices(obj, [9]).tolist() for obj in bodies]
        return actions, poses, list(map(points_of, bodies)), link.springworks.link.recording

    before, job = state(), inside("bake.job").Bake(bpy.context.scene, 1, 12, 1.0, selected=False)
    list(job.work())
    holder = inside(f"bake.{module}")
    holder, name = (holder.gauges, "connect") if name == "gauges" else (holder, name)
    real, left = getattr(holder, name), [{"fill": 9, "wear_baked": 2, "connect": 1}[name]]

    def interrupt(*arguments):
        left[0] -= 1
        if left[0] == 0:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(holder, name, interrupt)
    with pytest.raises(KeyboardInterrupt), inside("runtime.handlers").exclusively():
        job.commit()
    assert state() == before


@pytest.mark.parametrize("tied", ["by a link", "by contact", "not"])
def test_a_stopped_rig_refuses_the_bake_of_a_body_that_it_affects(scene, tied):
    _, weight, _ = hang("CUSTOM", stiffness=1, cubic_stiffness=-5)
    scene.frame_end, scene.springworks.accuracy = 60, "FIXED"
    scene.springworks.steps_per_second = 24
    chosen = cube("Chosen", (0, 0, 5), role="DYNAMIC")
    if tied == "by a link":
        join(weight, chosen)
    if tied == "by contact":
        weight.springworks.body.collision_shape = chosen.springworks.body.collision_shape = "SPHERE"
    select(chosen)
    if tied == "not":
        assert bpy.ops.springworks.bake(only_selected=True) == {"FINISHED"}
        return
    with pytest.raises(RuntimeError, match=r"Nothing was baked.*stopped"):
        bpy.ops.springworks.bake(only_selected=True)
    assert chosen.animation_data is None


@pytest.mark.skipif(not HAS_SLOTS, reason="an action has one user's curves before Blender 4.4")
def test_one_bake_is_one_action():
    stones = [cube(f"Stone {n}", (n, 0, 0), role="DYNAMIC", velocity=(n, 0, 0)) for n in range(3)]
    key(stones[0], "color", {1: 0, 9: 1}, index=0)
    live = [matrices(stone, FRAMES) for stone in stones]
    bpy.ops.springworks.bake()
    (action,) = {stone.animation_data.action for stone in stones}
    select(stones[1])
    bpy.ops.springworks.bake(only_selected=True)
    assert len(action.slots) == 2
    assert_allclose([matrices(stone, FRAMES) for stone in stones], live, atol=2e-6)
    bpy.ops.springworks.free_bake()
    assert len(bpy.data.actions) == 1


@pytest.mark.parametrize("mode", ["XYZ", "YXZ", "AXIS_ANGLE", "QUATERNION"])
@pytest.mark.parametrize("rate", [6, 100])
def test_a_spin_is_right_between_its_keys(scene, mode, rate):
    scene.frame_end, axis = 25, np.array([0.1, 1.0, 0.05] if mode == "XYZ" else [1.0, 0.1, 0.1])
    axis /= np.linalg.norm(axis)
    ball = cube("Ball", role="DYNAMIC", angular_velocity=axis * rate)
    assign(ball, rotation_euler=(0, 0, 0.2), parent=empty("Frame"))
    ball.rotation_mode = mode
    bpy.ops.springworks.bake()
    frames = np.arange(1, 25, 0.23)
    for frame, shown in zip(frames, matrices(ball, frames), strict=True):
        true = Quaternion(axis, rate * (frame - 1) / 24) @ Quaternion((0, 0, 1), 0.2)
        cosine = (np.sum(np.array(true.to_matrix()) * shown[:3, :3]) - 1) / 2
        assert np.degrees(np.arccos(min(cosine, 1))) < (0.3 if rate == 6 else 1.5)


def test_a_spin_that_plays_right_gets_no_more_keys():
    wheel = cube("Wheel", role="DYNAMIC", angular_velocity=(0, 0, 6))
    bpy.ops.springworks.bake()
    assert {len(points) for _, points in points_of(wheel)} == {len(FRAMES)}
