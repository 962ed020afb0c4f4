"""A bone is a body like an object."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import assign, cube, curves, empty, join, key, problems, reopen, seconds, select
from theory import G, drop, solve_line

FRAMES = range(1, 19)


def limb(*dynamic):
    """Three level bones of 1 m in a row, in an armature that is moved, turned and scaled."""
    bpy.context.scene.frame_end = FRAMES[-1]
    bpy.ops.object.armature_add(location=(0, 0, 3), rotation=(0, 0, np.pi / 2))
    rig = bpy.context.object
    rig.name, rig.scale = "Rig", (2, 2, 2)
    bpy.ops.object.mode_set(mode="EDIT")
    bones, parent = rig.data.edit_bones, None
    bones.remove(bones[0])
    for n, name in enumerate(("Upper arm", "Wrist", "Hand")):
        assign(
            bone := bones.new(name), head=(0, -n / 2, 0), tail=(0, -(n + 1) / 2, 0), parent=parent
        )
        parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    for name in dynamic:
        rig.pose.bones[name].springworks.body.role = "DYNAMIC"
    return rig


def tails(rig, name, frames=FRAMES):
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        found.append(rig.matrix_world @ rig.pose.bones[name].tail)
    return np.array(found)


def test_a_hinged_bone_swings_as_a_rod_does_and_carries_its_children(tmp_path):
    rig, hinge = limb("Upper arm"), empty("Hinge", (0, 0, 3))
    hinge.rotation_euler.x = np.pi / 2
    assign(
        hinge.springworks.joint,
        kind="HINGE",
        object_a=empty("Post"),
        object_b=rig,
        bone_b="Upper arm",
    )
    inertia = 1 / 3 + 0.1**2 / 4
    angle = solve_line(lambda t, a, v: G / 2 * np.cos(a) / inertia, 0, 0, seconds(FRAMES))
    expected = np.column_stack([3 * np.cos(angle), 0 * angle, 3 - 3 * np.sin(angle)])
    assert_allclose(tails(rig, "Hand"), expected, atol=1e-4)
    assert not problems()
    assert rig.pose.bones["Upper arm"].matrix_basis.is_identity
    assert_allclose(tails(reopen(tmp_path)["Rig"], "Hand", FRAMES[::-1])[::-1], expected, atol=1e-4)


def test_a_link_holds_a_bone():
    rig = limb("Wrist")
    join(
        empty("Hook", (1.5, 0, 6)),
        rig,
        stiffness=20,
        damping=2,
        bone_b="Wrist",
        use_point_b=True,
        point_b=(0, 0.25, 0),
    )
    assert_allclose(tails(rig, "Wrist")[:, 2], 3 - drop(seconds(FRAMES), 20, 2), atol=1e-4)


@pytest.mark.once
def test_a_capsule_lies_along_its_bone(scene):
    rig = limb("Upper arm")
    rig.pose.bones["Upper arm"].springworks.body.collision_shape = "CAPSULE"
    cube("Floor", (0, 0, 2.3), role="ANCHOR", collision_shape="PLANE")
    assert tails(rig, "Upper arm", [18])[0] == pytest.approx((1, 0, 2.9), abs=2e-3)


@pytest.mark.parametrize("mode", ["QUATERNION", "ZXY"])
def test_released_bones_are_baked_into_one_action_and_freed(mode):
    rig = limb("Upper arm", "Hand")
    for bone in rig.pose.bones:
        bone.rotation_mode = mode
        assign(bone.springworks.body, use_release=True, release_frame=7, angular_velocity=(1, 2, 0))
    key(rig, "location", {1: 0, 25: 1}, "LINEAR", index=0)
    key(rig, 'pose.bones["Wrist"].location', {1: 0, 25: 0.2}, index=2)
    key(rig, 'pose.bones["Hand"].location', {1: 0, 25: 0.3}, "LINEAR", index=0)
    track = rig.pose.bones["Hand"].constraints.new("DAMPED_TRACK")
    track.target = empty("Aim", (5, 1, 3))
    action, live = rig.animation_data.action, tails(rig, "Hand")
    assert live[-1, 2] < 2.8
    for _ in range(2):
        bpy.ops.springworks.bake()
        assert_allclose(tails(rig, "Hand"), live, atol=1e-4)
    assert [(c.type, c.mute) for c in rig.pose.bones["Hand"].constraints] == [(track.type, True)]
    assert sorted(bpy.data.objects.keys()) == ["Aim", "Rig"]
    rig.data.bones["Hand"].name = "Paw"
    select()
    bpy.ops.springworks.free_bake()
    assert (rig.animation_data.action, len(curves(rig)), track.mute) == (action, 3, False)
    assert_allclose(tails(rig, "Paw"), live, atol=1e-5)


def test_a_bone_that_cannot_be_a_body_is_named_and_left_alone():
    rig = limb("Wrist")
    assert tails(rig, "Wrist", [9])[0, 2] < 2.9
    rig.pose.bones["Hand"].constraints.new("IK").target = empty("Goal", (3, 0, 3))
    assert '"Rig: Wrist" is moved by an IK solver' in problems()[0]
    assert not rig.pose.bones["Wrist"].constraints


@pytest.mark.parametrize("has_drivers", [False, True])
def test_edits_to_a_bone_between_two_frames_count(has_drivers):
    rig = limb("Wrist")
    if has_drivers:
        rig.data.bones["Hand"].driver_add("bbone_easein").driver.expression = "frame"
    before = tails(rig, "Wrist", [1, 2, 3, 4])[-1]
    rig.pose.bones["Upper arm"].location.y = 1
    assert tails(rig, "Wrist", [5, 4])[:, 0] == pytest.approx(before[0] + 2, abs=1e-5)
    if has_drivers:
        return
    wrist = rig.pose.bones["Wrist"]
    wrist.constraints.remove(wrist.constraints[0])
    assert tails(rig, "Wrist", [5])[0, 2] == pytest.approx(3 - G / 2 * (4 / 24) ** 2, abs=1e-5)
