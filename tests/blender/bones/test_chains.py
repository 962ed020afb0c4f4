import itertools

import bpy
import numpy as np
import pytest
from armatures import animated, awkward, chain, pose_bones, poses, strand, tailed, tails
from numpy.testing import assert_allclose, assert_array_equal
from stage import assign, curves, empty, inside, key, problems, reopen
from tails import ringing

FRAMES = range(1, 17)


@pytest.mark.once
@pytest.mark.parametrize(("count", "fps", "unit"), [(1, 24, 1.0), (12, 12, 0.01)])
def test_a_chain_rings_as_typed(scene, count, fps, unit):
    scene.render.fps, scene.unit_settings.scale_length = fps, unit
    scene.gravity.z /= unit
    rig = tailed(count, sways=False, frequency=1.5, damping_ratio=0.1)
    key(rig, "location", {1: 0, 3: 0.02}, index=0)
    frames = np.arange(8, 8 + 2 * fps)
    assert_allclose(ringing(frames / fps, tails(rig, frames)[:, 0], 1.5, 0.1), (1.5, 0.1), 0.01)
    assert not problems()


def test_a_chain_swings_about_its_animation_and_changes_none_of_it():
    rig = awkward()
    own = animated(rig, FRAMES)
    channels = [(b.matrix_basis.copy(), len(b.constraints)) for b in rig.pose.bones]
    swung = poses(rig, FRAMES)
    assert_array_equal(swung[:, 0], own[:, 0])
    assert np.abs(swung - own).max() > 0.05
    assert [bone.matrix_basis for bone in rig.pose.bones] == [basis for basis, _ in channels]
    chain(rig).influence = 1e-6
    assert_allclose(poses(rig, FRAMES), own, atol=1e-4)
    chain(rig).influence = 0
    assert_array_equal(poses(rig, [*FRAMES, 5.3]), animated(rig, [*FRAMES, 5.3]))


def test_a_frame_has_one_pose_however_it_is_reached(tmp_path):
    rig = tailed(gravity=1)
    steady = poses(rig, [20])
    chain(rig).keyframe_insert("frequency", frame=1)
    pose_bones(rig, "T2")
    chain(rig).frequency = 4
    bpy.ops.springworks.key_chain(setting="frequency")
    played = poses(rig, [*range(1, 41), 6.5])
    assert steady[0, -1, 3, 2] < played[19, -1, 3, 2] - 0.03
    inside("runtime.session").sessions.clear()
    assert_array_equal(poses(rig, [40, 6.5, 3]), played[[39, 40, 2]])
    assert_array_equal(poses(reopen(tmp_path)["Rig"], [12, 1]), played[[11, 0]])
    assert len(bpy.data.armatures) == 2


def test_edits_by_a_script_are_noticed_at_the_next_frame():
    rig = tailed()
    edits = [
        lambda: setattr(curves(rig)[0].keyframe_points[0].co, "x", 4),
        lambda: setattr(rig.pose.bones["T2"], "rotation_quaternion", (1, 0.3, 0, 0)),
        lambda: setattr(rig.pose.bones["T3"].constraints.new("DAMPED_TRACK"), "target", empty("E")),
        lambda: setattr(rig.pose.bones["T1"], "name", "Renamed"),
        lambda: rig.pose.bones["T2"].constraints.remove(rig.pose.bones["T2"].constraints[0]),
        lambda: setattr(rig, "scale", (2, 2, 2)),
    ]
    for edit in edits:
        poses(rig, [8, 9])
        edit()
        noticed = poses(rig, [10])
        inside("runtime.session").sessions.clear()
        assert_array_equal(noticed, poses(rig, [10]))


def test_one_edited_key_of_a_large_action_shows_at_the_next_frame():
    rig = tailed()
    for bone in rig.pose.bones:
        for path, frame in itertools.product(("location", "rotation_quaternion", "scale"), (1, 9)):
            bone.keyframe_insert(path, frame=frame)
    assert len(curves(rig)) > 40
    for name in ("T1", "T3"):
        before = poses(rig, [7, 8])[-1]
        poses(rig, [6, 7])
        path = f'pose.bones["{name}"].rotation_quaternion'
        curve = next(c for c in curves(rig) if (c.data_path, c.array_index) == (path, 1))
        curve.keyframe_points[0].co.y = 0.5
        noticed = poses(rig, [8])
        inside("runtime.session").sessions.clear()
        assert_array_equal(noticed, poses(rig, [8]))
        assert np.abs(noticed - before).max() > 0.01


def test_nothing_that_was_sampled_in_edit_mode_is_kept():
    rig = tailed()
    before = poses(rig, [9])
    bpy.ops.object.mode_set(mode="EDIT")
    inside("runtime.session").sessions.clear()
    poses(rig, [8])
    bpy.ops.object.mode_set(mode="OBJECT")
    assert_array_equal(poses(rig, [9]), before)


def test_a_duplicate_and_an_override_swing_by_themselves(tmp_path):
    rig = tailed()
    first = poses(rig, FRAMES)
    path = str(tmp_path / "library.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    chain(twin).frequency = 0.7
    slow = poses(twin, FRAMES)
    assert np.abs(slow - first).max() > 0.05
    assert_allclose(poses(rig, FRAMES), first, atol=1e-4)

    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (_, taken):
        taken.objects = ["Rig"]
    bpy.context.collection.objects.link(taken.objects[0])
    assert "library override" in problems()[0]
    own = taken.objects[0].override_create(remap_local_usages=True)
    own.override_library.is_system_override = False
    chain(own).frequency = 0.7
    assert_allclose(poses(own, FRAMES), slow, atol=1e-4)
    reopen(tmp_path)
    assert_allclose(poses(bpy.context.scene.objects[0], FRAMES), slow, atol=1e-4)


def generated():
    """As Rigify makes a tail: the bones that deform run back from the tip, aimed at handles."""
    bones = {"Hip": ((0, 0, 0), (0, 0, 0.1), "Base")}
    for number in (1, 2):
        head, handle = np.array((0, number / 2, 0)), f"Handle{number}"
        bones[handle] = (head, (0, number / 2, 0.1), f"T{number - 1}")
        bones[f"Org{number}"] = (head, head - (0, 0.5, 0), handle)
    bones |= {"Def2": ((0, 1, 0), (0, 0.5, 0), "Org2"), "Def1": ((0, 0.5, 0), (0, 0, 0), "Def2")}
    rig = tailed(2, more=bones, gravity=1, frequency=1)
    aims = {"Org1": "Hip", "Org2": "Handle1", "Def1": "Org1", "Def2": "Org2"}
    for name, aim in aims.items():
        kind = "STRETCH_TO" if "Org" in name else "COPY_TRANSFORMS"
        assign(rig.pose.bones[name].constraints.new(kind), target=rig, subtarget=aim)
    return rig


def test_bones_that_the_rig_aims_at_a_chain_follow_it_and_stay_joined():
    rig = generated()
    assert tails(rig, [9], "T1")[0, 2] < -0.3
    for _ in range(2):
        for deforming, control in (("Def1", "Base"), ("Def2", "T0")):
            assert_allclose(tails(rig, FRAMES, deforming), tails(rig, FRAMES, control), atol=1e-5)
        bpy.ops.springworks.bake()
    bpy.ops.springworks.free_bake()
    poses(rig, [7, 8])
    for bone in rig.pose.bones:
        if "Org" in bone.name or "Def" in bone.name:
            bone.constraints[0].mute = True
    assert tails(rig, [9], "Def1")[0, 2] < -0.1 and len(rig.pose.bones["Def1"].constraints) == 2


def test_presets_are_added_copied_and_removed():
    rig = tailed(more=strand(2, (0.2, 0, 0), prefix="E"), enabled=False)
    pose_bones(rig, "T0", "T1", "T2")
    bpy.ops.springworks.add_spring_bones(preset="HAIR")
    pose_bones(rig, "E0")
    bpy.ops.springworks.add_spring_bones(preset="EAR")
    assert [b.name for b in rig.pose.bones if b.springworks.chain.enabled] == ["T0", "E0"]
    assert tails(rig, [12], "T3")[0, 2] < -0.2 < tails(rig, [12], "E1")[0, 2]
    pose_bones(rig, "E1", "T3")
    bpy.ops.springworks.copy_chain_settings()
    assert tails(rig, [12], "E1")[0, 2] < -0.2
    bpy.ops.springworks.remove_spring_bones()
    assert not tails(rig, [12])[0, 2] and len(bpy.data.objects) == 1
    assert not any(bone.constraints for bone in rig.pose.bones)


def test_what_is_wrong_with_a_bone_is_named():
    rig = tailed()
    solver = rig.pose.bones["T2"].constraints.new("IK")
    solver.chain_count = 2
    assert '"T2"' in problems()[0] and "IK" in problems()[0]
    solver.mute = True
    assert not problems()
    rig.pose.bones["T3"].scale.y = 0
    assert np.isfinite(poses(rig, FRAMES)).all()
    assert '"T3"' in problems()[0] and "zero length" in problems()[0]
    chain(rig).damping_ratio = -1
    assert '"T0"' in problems()[0] and "damping_ratio" in problems()[0]


def test_a_deleted_bone_is_named():
    rig = tailed()
    poses(rig, [5])
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.remove(rig.data.edit_bones["T0"])
    bpy.ops.object.mode_set(mode="OBJECT")
    assert '"T0"' in problems()[0]
    assert_array_equal(poses(rig, [6]), animated(rig, [6]))


def test_a_wind_field_blows_a_chain_aside():
    rig = tailed(sways=False)
    bpy.ops.object.effector_add(type="WIND", rotation=(0, np.pi / 2, 0))
    bpy.context.object.field.strength = 200
    assert tails(rig, [16])[0, 0] > 0.03


@pytest.mark.once
def test_a_loop_plays_the_motion_that_many_cycles_lead_to(scene):
    rig = tailed(sways=False, frequency=1.3, damping_ratio=0.15, gravity=0.3)
    for curve in key(rig, "location", {1: 0, 13: 0.1, 25: 0}, index=0):
        curve.modifiers.new("CYCLES")
    late = poses(rig, range(169, 195, 5))
    scene.springworks.loop = True
    assert_allclose(poses(rig, range(1, 27, 5)), late, atol=1e-3)
    assert not problems()
