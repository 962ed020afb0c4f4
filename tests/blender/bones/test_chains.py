import itertools

import bpy
import numpy as np
import pytest
from armatures import animated, armature, chain, pose_bones, poses, strand, tailed, tails
from checkout import ROOT
from numpy.testing import assert_allclose, assert_array_equal
from stage import assign, cube, curves, empty, inside, key, path_of, problems, reopen, select
from tails import ringing

FRAMES = range(1, 17)


@pytest.fixture(autouse=True)
def short_and_plain(scene, monkeypatch):
    monkeypatch.setenv("SPRINGWORKS_BACKEND", "numpy")
    scene.frame_end = 24


def awkward():
    """Keyed, constrained, forked, unevenly scaled and mirrored, in each rotation mode."""
    rig = tailed(more=strand(2, (0.1, 0.3, 0), (0.4, 0.2, 0.1), "F", "T1"))
    bones = rig.pose.bones
    assign(rig, scale=(-1, 1.5, 0.8), rotation_euler=(0.3, 0.2, 0.1))
    assign(bones["T1"], rotation_mode="ZXY", scale=(1, 1.2, 0.7))
    key(rig, 'pose.bones["T1"].rotation_euler', {1: 0, 12: 0.6}, index=0)
    assign(bones["T2"], rotation_mode="AXIS_ANGLE", rotation_axis_angle=(0.4, 0, 0, 1))
    bones["F1"].constraints.new("DAMPED_TRACK").target = empty("Aim", (1, 2, 1))
    assign(rig.data.bones["T3"], use_inherit_rotation=False, inherit_scale="NONE")
    return rig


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


@pytest.mark.once
@pytest.mark.parametrize(("fps", "interpolation"), [(12, "LINEAR"), (30, "BEZIER")])
def test_a_character_that_is_teleported_with_its_collider_keeps_its_pose(scene, fps, interpolation):
    scene.render.fps, rig = fps, tailed(sways=False)
    cube("Back", (0, 0.5, -0.3), 0.4, role="ANCHOR", collision_shape="BOX").parent = rig
    key(rig, "location", {4: 0, 5: 5}, interpolation, index=2)
    assert_allclose(poses(rig, range(1, 9)), animated(rig, range(1, 9)), atol=1e-4)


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


def test_a_keyed_collider_lifts_a_chain_that_collides():
    rig = tailed(sways=False, gravity=1, frequency=0.5, radius=0.03)
    block = cube("Block", (0, 1, -0.8), role="ANCHOR", collision_shape="BOX")
    key(block, "location", {10: -0.8, 16: -0.4}, index=2)
    assert tails(rig, FRAMES)[-1, 2] > 0.1 + 0.03 - 0.002
    assert not problems()
    chain(rig).collide = False
    assert tails(rig, [16])[0, 2] < -0.5


def test_a_chain_that_cannot_get_out_of_a_collider_is_named_with_its_depth():
    rig = tailed(sways=False, radius=0.03)
    for name, side in (("Left", -1), ("Right", 1)):
        jaw = cube(name, (side * 0.51, 1.3, 0), role="ANCHOR", collision_shape="BOX")
        jaw.scale.z = 5
    poses(rig, [3])
    (message,) = problems()
    assert message.startswith('Spring bone "T3" of "Rig" finds no way') and "sinks 20" in message
    chain(rig).radius = 0.005
    poses(rig, [3])
    assert not problems()


def test_a_wind_field_blows_a_chain_aside():
    rig = tailed(sways=False)
    bpy.ops.object.effector_add(type="WIND", rotation=(0, np.pi / 2, 0))
    bpy.context.object.field.strength = 200
    assert tails(rig, [16])[0, 0] > 0.03


def tie(a, b, **settings):
    link = empty("Tie")
    assign(link.springworks.link, kind="KELVIN_VOIGT", object_a=a, object_b=b, **settings)
    return link


def test_a_link_ties_two_chains_together():
    rig = tailed(2, more=strand(2, (0.4, 0, 0), prefix="S"), sways=False, gravity=1, frequency=1)
    assign(chain(rig, "S0"), enabled=True, frequency=1)
    apart = np.linalg.norm(tails(rig, [12], "T1") - tails(rig, [12], "S1"))
    ends = {"bone_a": "T1", "bone_b": "S1", "point_a": (0, 0.5, 0), "point_b": (0, 0.5, 0)}
    tie(rig, rig, stiffness=1e5, **ends)
    assert apart > 0.5
    assert_allclose(
        np.linalg.norm(tails(rig, FRAMES, "T1") - tails(rig, FRAMES, "S1"), axis=1), 0.4, atol=1e-3
    )
    assert not problems()


@pytest.mark.parametrize(("arc", "ties"), [(2 * np.pi, 10), (2.0, 8)])
def test_tie_chains_joins_the_neighbours_of_a_ring_or_an_open_row(arc, ties):
    bones = {"Base": ((0, 0, 0), (0, 0, 0.3), "")}
    for number, angle in enumerate(arc * np.arange(5) / 5):
        out = np.array([np.cos(angle), np.sin(angle), 0])
        bones |= strand(2, 0.2 * out, 0.3 * out - (0, 0, 0.5), f"S{number}.")
    rig = armature(bones)
    pose_bones(rig, *list(bones)[1:])
    bpy.ops.springworks.add_spring_bones(preset="STRAP")
    loose = tails(rig, [10], "S2.1")[0, 2]
    bpy.ops.springworks.tie_chains()
    assert len(bpy.data.collections["Ties"].objects) == ties and not problems()
    assert loose < -0.54 and (arc < 6 or tails(rig, [10], "S2.1")[0, 2] > -0.51)
    with pytest.raises(RuntimeError, match="still untied"):
        bpy.ops.springworks.tie_chains()


@pytest.mark.once
def test_a_body_hangs_from_the_swinging_bone(scene):
    rig = tailed(gravity=1, frequency=1)
    bell = cube("Bell", (0, 1, -0.3), 0.1, role="DYNAMIC", mass=0.1)
    tie(rig, bell, bone_a="T3", point_a=(0, 0.25, 0), stiffness=500, damping=5)
    frames = range(1, 12, 2)
    assert_allclose(
        np.linalg.norm(tails(rig, frames) - path_of(bell, frames), axis=1), 0.3, atol=0.01
    )
    chain(rig).frequency = 2
    assert_allclose(
        np.linalg.norm(tails(rig, frames) - path_of(bell, frames), axis=1), 0.3, atol=0.01
    )
    assert not problems()


@pytest.mark.parametrize("kind", ["link", "joint", "rope"])
def test_a_hanging_body_bends_its_bone_by_its_weight(scene, kind):
    rig, scene.frame_end = tailed(1, sways=False, frequency=4, damping_ratio=1.0), 12
    bell = cube("Bell", (0, 1, -0.3), 0.1, role="DYNAMIC", mass=0.2)
    hook = empty("Hook")
    assign(hook, parent=rig, parent_type="BONE", parent_bone="T0")
    if kind == "link":
        tie(hook, bell, stiffness=500, damping=5)
    else:
        select(bell, hook)
        getattr(bpy.ops.springworks, f"add_{kind}")()
    sag = 0.2 * 9.81 / ((8 * np.pi) ** 2 / 3)
    assert tails(rig, [12])[0, 2] == pytest.approx(-sag, rel=0.01)
    assert path_of(bell, [12])[0, 2] < -0.3 - 0.9 * sag and not problems()
    chain(rig).load_weight = 0.5
    assert tails(rig, [12])[0, 2] == pytest.approx(-sag / 2, rel=0.01)
    stretch, scene.springworks.settle = 0.2 * 9.81 / 500 * (kind == "link"), True
    assert path_of(bell, [1])[0, 2] == pytest.approx(-0.3 - sag / 2 - stretch, abs=1e-4)


def test_a_rope_from_the_child_of_a_posed_bone_keeps_its_length():
    rig, hook = tailed(2, sways=False), empty("Hook")
    rig.pose.bones["T0"].rotation_quaternion = (1, 0.3, 0, 0)
    assign(hook, parent=rig, parent_type="BONE", parent_bone="T1")
    bell = cube("Bell", tails(rig, [1])[0] - (0, 0, 0.3), 0.1, role="DYNAMIC", mass=0.1)
    select(bell, hook)
    bpy.ops.springworks.add_rope()
    frames = [3, 6]
    lengths = np.linalg.norm(tails(rig, frames) - path_of(bell, frames), axis=1)
    assert_allclose(lengths, 0.3, atol=1e-3)


@pytest.mark.once
def test_a_loop_plays_the_motion_that_many_cycles_lead_to(scene):
    rig = tailed(sways=False, frequency=1.3, damping_ratio=0.15, gravity=0.3)
    for curve in key(rig, "location", {1: 0, 13: 0.1, 25: 0}, index=0):
        curve.modifiers.new("CYCLES")
    late = poses(rig, range(169, 195, 5))
    scene.springworks.loop = True
    assert_allclose(poses(rig, range(1, 27, 5)), late, atol=1e-3)
    assert not problems()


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


def test_fitted_capsules_follow_the_skin_and_spare_spring_bones():
    rig = tailed(2)
    bpy.ops.mesh.primitive_cylinder_add(
        radius=0.1, depth=0.3, location=(0, -0.15, 0), rotation=(np.pi / 2, 0, 0)
    )
    skin = bpy.context.object
    skin.modifiers.new("Skin", "ARMATURE").object = rig
    select(rig)
    with pytest.raises(RuntimeError, match="No mesh is weighted"):
        bpy.ops.springworks.fit_colliders()
    skin.vertex_groups.new(name="Base").add(range(64), 1.0, "REPLACE")
    for _ in range(2):
        bpy.ops.springworks.fit_colliders()
    (capsule,) = rig.children
    assert_allclose(path_of(capsule, [12])[0][::2], (0.3, 0), atol=2e-3)
    assert_allclose(capsule.dimensions[:2], 0.2, atol=5e-3)
    assert not problems()


def test_no_capsule_is_fitted_to_a_bone_that_follows_a_chain():
    rig = tailed(1, more={"Copy": ((0, 0, 0), (0, 1, 0), "Base")})
    assign(rig.pose.bones["Copy"].constraints.new("COPY_TRANSFORMS"), target=rig, subtarget="T0")
    for name, middle in (("Base", -0.2), ("Copy", 0.5)):
        skin = cube(name, (0, middle, 0), 0.2)
        skin.modifiers.new("Skin", "ARMATURE").object = rig
        skin.vertex_groups.new(name=name).add(range(8), 1.0, "REPLACE")
    select(rig)
    bpy.ops.springworks.fit_colliders()
    assert [capsule.parent_bone for capsule in rig.children] == ["Base"]


def test_colliders_that_walk_on_with_a_looped_character_are_named_only_for_bodies(scene):
    rig, scene.frame_end, scene.springworks.loop = tailed(2, sways=False), 6, True
    key(rig, "location", {-20: 0, 40: 1}, "LINEAR", index=0)
    for side in (-1, 1):
        cube("Leg", (side, 0, 0), 0.1, role="ANCHOR", collision_shape="BOX").parent = rig
    assert_allclose(poses(rig, [3]), animated(rig, [3]), atol=1e-4)
    assert not problems()
    scene.use_gravity = False
    cube("Ball", (0, 0, 5), role="DYNAMIC", collision_shape="BOX")
    (message,) = problems()
    assert '"Leg"' in message and message.endswith("1 more.")


@pytest.mark.parametrize("kind", ["gltf", "fbx"])
def test_a_bake_keeps_fitted_capsules_out_of_an_export(kind, scene, tmp_path):
    rig, scene.frame_end = tailed(2), 12
    bpy.ops.mesh.primitive_cylinder_add(radius=0.1, depth=0.3, location=(0, -0.15, 0))
    bpy.context.object.modifiers.new("Skin", "ARMATURE").object = rig
    bpy.context.object.vertex_groups.new(name="Base").add(range(64), 1.0, "REPLACE")
    select(rig)
    bpy.ops.springworks.fit_colliders()
    (capsule,) = rig.children
    capsule.location = (0.12, 0.3, 0)  # where the tail meets it
    live, path = poses(rig, [6, 12]), tmp_path / f"rig.{kind.replace('gltf', 'glb')}"
    for _ in range(2):
        bpy.ops.springworks.bake()
        assert_allclose(poses(rig, [6, 12]), live, atol=1e-3)
    assert not capsule.visible_get()
    getattr(bpy.ops.export_scene, kind)(filepath=str(path))
    written = path.read_bytes()
    assert b"Cylinder" in written and b"Collider" not in written and b"works Shadow" not in written
    assert not problems()
    bpy.ops.springworks.free_bake()
    assert capsule.visible_get()
    assert_allclose(poses(rig, [6, 12]), live, atol=1e-5)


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
