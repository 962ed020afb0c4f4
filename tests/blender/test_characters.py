"""An anchor on a bone of a large armature."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from stage import assign, curves, empty, hang, inside, key, matrices, problems, session

FRAMES = np.arange(1, 40, 0.37)


def character():
    """A limb of two bones that may reach for a third, among many others."""
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    assign(bones.new("Hand"), head=(0, 0, 1), tail=(0, 0.2, 2), parent=bones[0])
    for name in ("Goal", *map(str, range(60))):
        assign(bones.new(name), head=(1, 0, 1), tail=(1, 1, 1))
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in rig.pose.bones[3:]:
        assign(bone.constraints.new("DAMPED_TRACK"), target=rig, subtarget="Hand")
    turns = {1: (1, 0, 0, 0), 13: (1, 0.4, 0, 0.2), 30.5: (1, -0.2, 0.3, 0)}
    key(rig, 'pose.bones["Bone"].rotation_quaternion', turns)
    return rig


@pytest.mark.parametrize("way", ["keyed", "switched", "child"])
def test_the_samples_are_where_blender_puts_the_bone(scene, monkeypatch, way):
    rig, hook = character(), empty("Hook", (0.3, 0, 0))
    assign(hook, parent=rig, parent_type="BONE", parent_bone="Hand")
    if way == "switched":
        reach = rig.pose.bones["Hand"].constraints.new("COPY_LOCATION")
        assign(reach, target=rig, subtarget="Goal")
        assign(
            rig.pose.bones["Goal"].constraints.new("COPY_LOCATION"), target=empty("Far", (2, 0, 0))
        )
        key(rig, reach.path_from_id("mute"), {20: False, 1: True}, "CONSTANT")
    scene.frame_set(1)
    _, _, link = hang(hook=hook) if way == "child" else hang(hook=rig, bone_a="Hand")
    evaluation, reads = inside("bridge.evaluation"), []
    monkeypatch.setattr(
        evaluation, "read", lambda *a, real=evaluation.read: reads.append(0) or real(*a)
    )
    counts = len(bpy.data.objects), len(bpy.data.armatures)
    assert not problems()
    session().sample(scene, 40)
    if way != "switched":  # the span that ends in a jump is sampled frame by frame
        assert len(reads) < 2 * session().samples.end()
    assert (len(bpy.data.objects), len(bpy.data.armatures)) == counts
    samples, (node,) = session().samples, session().found.sampled
    found = [samples.at(inside("bridge.sampling").key_of(node), frame) for frame in FRAMES]
    bpy.data.objects.remove(link)
    scene.springworks.enabled = False
    for frame, numbers in zip(FRAMES, found, strict=True):
        scene.frame_set(int(frame), subframe=frame % 1)
        shown = hook.matrix_world if way == "child" else rig.pose.bones["Hand"].matrix
        assert_allclose(numbers, np.ravel(shown)[:12], atol=1e-5)


def test_one_edited_key_of_a_large_action_shows_at_the_next_frame():
    rig = character()
    for bone in rig.pose.bones[:6]:
        for path in ("location", "rotation_quaternion", "scale"):
            bone.keyframe_insert(path, frame=1)
    weight = hang(hook=rig, bone_a="Hand")[1]
    before = matrices(weight, [6, 7, 8])[-1]
    matrices(weight, [6, 7])
    path = 'pose.bones["Hand"].location'
    curve = next(c for c in curves(rig) if (c.data_path, c.array_index) == (path, 2))
    curve.keyframe_points[0].co.y = 2.0
    noticed = matrices(weight, [8])
    inside("runtime.session").sessions.clear()
    assert_array_equal(noticed, matrices(weight, [8]))
    assert np.abs(noticed - before).max() > 0.01
