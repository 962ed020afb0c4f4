"""Make Ragdoll, on a figure of boxes whose volumes are known."""

from pathlib import Path

import bmesh
import bpy
import numpy as np
import pytest
from armatures import animated, armature, pose_bones, poses
from mathutils import Matrix
from numpy.testing import assert_allclose
from stage import assign, cube, key, problems, reopen, seconds, select
from theory import G

BONES = {
    "Trunk": ((0, 0, 2), (0, 0, 3), ""),
    "Limb": ((0, 0, 3), (1, 0, 3), "Trunk"),
    "Tip": ((1, 0, 3), (1.2, 0, 3), "Limb"),
}
BOXES = {"Trunk": (0.4, 0.3, 1), "Limb": (1, 0.1, 0.1), "Tip": (0.2, 0.1, 0.1)}
FOX = Path(__file__).resolve().parents[4] / "shared/characters/fox.glb"


def figure(bones=BONES):
    rig, shape = armature(bones), bmesh.new()
    skin = bpy.data.objects.new("Skin", bpy.data.meshes.new("Skin"))
    for name, size in BOXES.items():
        middle = Matrix.Translation(np.mean(bones[name][:2], axis=0))
        bmesh.ops.create_cube(shape, size=1, matrix=middle @ Matrix.Diagonal((*size, 1)))
    shape.to_mesh(skin.data)
    for number, name in enumerate(BOXES):
        skin.vertex_groups.new(name=name).add(range(8 * number, 8 * number + 8), 1, "REPLACE")
    bpy.context.collection.objects.link(skin)
    skin.parent, skin.modifiers.new("Armature", "ARMATURE").object = rig, rig
    bpy.context.scene.frame_end = 14
    return rig


def make(**options):
    assert bpy.ops.springworks.make_ragdoll(**{"bodies": 2, **options}) == {"FINISHED"}


def masses(rig):
    bodies = {bone.name: bone.springworks.body for bone in rig.pose.bones}
    return {name: body.mass for name, body in bodies.items() if body.role == "DYNAMIC"}


def limb(rig):
    return rig.pose.bones["Limb"].springworks.ragdoll


def test_masses_come_from_the_skin_at_rest_and_small_bones_join_their_parents():
    rig = figure()
    rig.scale, rig.pose.bones["Limb"].scale = (2, 2, 2), (3, 3, 3)
    make()
    assert masses(rig) == pytest.approx({"Trunk": 8 * 120, "Limb": 8 * 12}, rel=1e-4)
    make(bodies=3, mass=66)
    assert masses(rig) == pytest.approx({"Trunk": 60, "Limb": 5, "Tip": 1}, rel=1e-4)
    bpy.ops.springworks.remove_ragdoll()
    assert not masses(rig) and not problems()
    assert sorted(bpy.data.objects.keys()) == ["Rig", "Skin"]
    assert rig.data.pose_position == "POSE"


@pytest.mark.parametrize("mirror", [1, pytest.param(-1, marks=pytest.mark.once)])
def test_it_follows_its_animation_and_then_falls_at_the_speed_it_had(mirror):
    rig, frames = figure(), np.arange(1, 13)
    rig.scale.x = mirror
    key(rig, "location", {1: 0, 7: 0.5}, "LINEAR", index=1)
    # It ends well outside the cone, and away from its pivot at the start.
    key(rig, 'pose.bones["Limb"].rotation_quaternion', {1: (1, 0, 0, 0), 4: (1, 0.7, 0.3, 0)})
    key(rig, 'pose.bones["Trunk"].scale', {1: (1, 1, 1), 4: (1, 1.1, 1)})
    make(release_frame=7)
    expected, after = animated(rig, frames), seconds(frames - 6).clip(0)
    fall = np.column_stack([0 * after, 2 * after, -G / 2 * after**2])[:, None]
    assert_allclose(poses(rig, frames)[:, :, 3, :3], expected[:, :, 3, :3] + fall, atol=1e-4)
    assert not problems()


@pytest.mark.once
def test_a_limp_limb_stops_at_its_cone_and_its_twist_limit_which_count_from_rest(scene):
    rig = figure()
    rig.pose.bones["Limb"].rotation_quaternion = (1, 0, 0.05, 0.1)
    pose_bones(rig, "Limb")
    make(only_selected=True)
    assign(limb(rig), cone=0.5, twist_limits=(-0.1, 0.3), damping=0.5)
    rig.pose.bones["Limb"].springworks.body.torque = (1, 0, 0)
    scene.frame_set(14)
    bone = rig.pose.bones["Limb"]
    turn = (bone.bone.matrix_local.inverted() @ bone.matrix).to_quaternion()
    swing, twist = turn.to_swing_twist("Y")
    assert (swing.angle, twist) == pytest.approx((0.5, 0.3), abs=2e-3)
    assert bone.head[:] == pytest.approx((0, 0, 3), abs=1e-4)
    assert bone.tail.z < 2.6


@pytest.mark.once
def test_keyed_strength_pulls_it_back_to_its_animation():
    rig = figure()
    make()
    key(rig, "springworks.ragdoll.strength", {1: 0, 7: 1}, "CONSTANT")
    frames, rate = np.arange(7, 20), 2 * np.pi * rig.springworks.ragdoll.frequency
    since, start, speed = seconds(frames - 6), -G / 2 * 0.25**2, -G * 0.25
    expected = (start + (speed + rate * start) * since) * np.exp(-rate * since)
    assert_allclose(poses(rig, frames)[:, 0, 3, 2], 3 + expected, atol=2e-4)


def test_loose_and_constrained_bones_ride_along_and_all_is_baked(scene, tmp_path):
    """As in a generated rig, whose deforming bones copy others and have no deforming parent."""
    loose = {name: (head, tail, "") for name, (head, tail, _) in BONES.items()}
    rig, frames = figure(loose | {"Control": loose["Tip"]}), range(1, 15)
    assign(
        rig.pose.bones["Tip"].constraints.new("COPY_TRANSFORMS"), target=rig, subtarget="Control"
    )
    cube("Floor", (0, 0, 1.3), role="ANCHOR", collision_shape="PLANE")
    select(rig)
    make(release_frame=2)
    scene.springworks.accuracy = "DRAFT"
    live = poses(rig, frames)
    _, upper, tip, control = live.swapaxes(0, 1)
    assert_allclose(tip[:, :3, 3], upper[:, 3, :3], atol=1e-5)
    assert_allclose(upper[:, :3, 3], live[:, 0, 3, :3], atol=1e-3)
    assert tip[-1, 2, 3] < 2.5 and control[-1, 2, 3] == 3 and live[:, 0, 2, 3].min() > 1.75
    bpy.ops.springworks.bake()
    assert sorted(bpy.data.objects.keys()) == ["Floor", "Rig", "Skin"]
    assert_allclose(poses(rig := reopen(tmp_path)["Rig"], frames), live, atol=1e-4)
    bpy.ops.springworks.free_bake()
    rig.data.bones["Limb"].name = "Renamed"
    assert_allclose(poses(rig, [5]), live[4:5], atol=1e-4)
    assert not problems()


def test_bad_input_is_named():
    cube("Box")
    with pytest.raises(RuntimeError, match="no armature"):
        make()
    rig = figure()
    make()
    limb(rig).cone = -1
    assert '"Rig: Limb": cone must be' in problems()[0]


@pytest.mark.parametrize("names", [["Trunk"], ["Limb"], ["Tip"], ["Trunk", "Limb"]])
def test_a_deleted_bone_is_named_until_the_ragdoll_is_made_again(names):
    rig = figure()
    make()
    poses(rig, [3])
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Unrelated").tail = (0, 1, 0)
    for name in names:
        rig.data.edit_bones.remove(rig.data.edit_bones[name])
    bpy.ops.object.mode_set(mode="OBJECT")
    assert np.isfinite(poses(rig, [4])).all()
    assert [message.partition(" was deleted")[0] for message in problems()] == [
        f'Ragdoll bone "{name}" of "Rig"' for name in names
    ]
    make()
    assert not problems()


def test_a_bone_of_zero_length_is_named():
    rig = figure()
    make()
    rig.pose.bones["Limb"].scale.y = 0
    assert np.isfinite(poses(rig, [4])).all()
    assert '"Rig: Limb" has a scale of zero' in problems()[0]


@pytest.mark.skipif(not FOX.exists(), reason="the shared characters are not here")
@pytest.mark.once
def test_an_imported_character_weighs_what_its_skin_encloses(scene):
    bpy.ops.import_scene.gltf(filepath=str(FOX))
    rig = next(obj for obj in scene.objects if obj.type == "ARMATURE")
    shape, (skin,) = bmesh.new(), rig.children
    shape.from_mesh(skin.data)
    shape.transform(skin.matrix_world)
    select(skin)
    make(bodies=14)
    assert sum(masses(rig).values()) == pytest.approx(1000 * shape.calc_volume(), rel=0.01)


def test_one_made_on_an_override_of_a_plain_character_is_saved(tmp_path):
    figure()
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "library.blend")))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (_, taken):
        taken.objects = ["Rig"]
    bpy.context.collection.objects.link(taken.objects[0])
    rig = taken.objects[0].override_create(remap_local_usages=True)
    rig.override_library.is_system_override = False
    select(rig)
    make(mass=50)
    rig.override_library.operations_update()  # as each undo step does
    for _ in range(2):
        reopen(tmp_path)
        (rig,) = bpy.context.scene.objects
        assert sum(masses(rig).values()) == pytest.approx(50)
        assert poses(rig, [4])[0, 0, 2, 3] == pytest.approx(2 - G / 2 * (3 / 24) ** 2, abs=1e-5)
