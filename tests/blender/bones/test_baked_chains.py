"""Chains as keys, and in exported files."""

import bpy
import numpy as np
import pytest
from armatures import animated, awkward, chain, poses, tailed, tails
from checkout import ROOT
from numpy.testing import assert_allclose, assert_array_equal
from stage import assign, inside, key

FRAMES = range(1, 17)


def test_a_bake_equals_the_preview_and_leaves_no_helper():
    rig = awkward()
    chain(rig).stretch = 0.3
    action, live = rig.animation_data.action, poses(rig, FRAMES)
    bpy.ops.springworks.bake()
    assert_allclose(poses(rig, FRAMES)[:, :, 3], live[:, :, 3], atol=1e-4)
    plain = [rig.pose.bones.find(name) for name in ("T0", "T1", "T2", "F0")]
    assert_allclose(poses(rig, FRAMES)[:, plain], live[:, plain], atol=1e-4)
    assert len(bpy.data.actions) == 2 and len(bpy.data.armatures) == 1
    assert [c.mute for bone in rig.pose.bones for c in bone.constraints] == [True]
    bpy.ops.springworks.bake()
    assert_allclose(animated(rig, FRAMES)[:, :, 3], live[:, :, 3], atol=1e-4)
    bpy.ops.springworks.free_bake()
    assert list(bpy.data.actions) == [action] == [rig.animation_data.action]
    assert_array_equal(poses(rig, FRAMES), live)


def test_a_chain_under_nla_swings_and_bakes_as_under_its_action():
    rig = tailed()
    plain, data = poses(rig, FRAMES), rig.animation_data
    data.nla_tracks.new().strips.new("Step", 2, data.action)
    data.action = None
    assert_allclose(poses(rig, FRAMES), plain, atol=1e-5)
    bpy.ops.springworks.bake()
    assert_allclose(poses(rig, FRAMES), plain, atol=1e-5)


def test_several_actions_are_baked_in_one_go(scene):
    rig = tailed()
    data, assign_action = rig.animation_data, inside("compat").assign_action
    step, live = data.action, {}
    step.name, data.action = "Step", None
    rig.pose.bones["Base"].location.x = 0
    key(rig, "rotation_euler", {1: 0, 9: 1}, index=2)
    turn, turn.name = data.action, "Turn"
    live = poses(rig, range(1, 10))
    bpy.ops.springworks.bake_actions()
    assert (scene.frame_start, scene.frame_end, len(bpy.data.armatures)) == (1, 24, 1)
    assert bpy.data.actions["Step Sprung"].frame_range[:] == (2, 8)
    assign_action(data, bpy.data.actions["Turn Sprung"], "")
    assert_allclose(poses(rig, range(1, 10)), live, atol=1e-5)
    bpy.ops.springworks.free_bake()
    assert set(bpy.data.actions) == {step, turn} and data.action == turn
    assert_allclose(poses(rig, range(1, 10)), live, atol=1e-6)


@pytest.mark.once
def test_a_baked_fox_comes_back_from_gltf_as_it_was_previewed(scene, tmp_path):
    fox, path = ROOT.parent / "shared/characters/fox.glb", str(tmp_path / "fox.glb")
    if not fox.exists():
        pytest.skip("the fox of ../shared/characters is not here")
    bpy.ops.import_scene.gltf(filepath=str(fox))
    rig, frames, scene.frame_end = bpy.data.objects["Armature"], range(1, 9), 8
    bpy.data.batch_remove([a for a in bpy.data.actions if a != rig.animation_data.action])
    names, own = set(scene.objects.keys()), tails(rig, frames, "Tail_End")
    assign(chain(rig, "Tail_Base"), enabled=True, gravity=1)
    live = tails(rig, frames, "Tail_End")
    assert np.abs(live - own).max() > 0.02
    bpy.ops.springworks.bake()
    bpy.ops.export_scene.gltf(filepath=path, export_animation_mode="ACTIVE_ACTIONS")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path)
    assert set(bpy.context.scene.objects.keys()) <= names
    assert_allclose(tails(bpy.data.objects["Armature"], frames, "Tail_End"), live, atol=1e-3)
