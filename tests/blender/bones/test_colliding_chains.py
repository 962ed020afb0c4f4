"""Chains among colliders, and the capsules that are fitted to a character."""

import bpy
import numpy as np
import pytest
from armatures import animated, chain, poses, tailed, tails
from numpy.testing import assert_allclose
from stage import assign, cube, key, path_of, problems, select

FRAMES = range(1, 17)


@pytest.mark.once
@pytest.mark.parametrize(("fps", "interpolation"), [(12, "LINEAR"), (30, "BEZIER")])
def test_a_character_that_is_teleported_with_its_collider_keeps_its_pose(scene, fps, interpolation):
    scene.render.fps, rig = fps, tailed(sways=False)
    cube("Back", (0, 0.5, -0.3), 0.4, role="ANCHOR", collision_shape="BOX").parent = rig
    key(rig, "location", {4: 0, 5: 5}, interpolation, index=2)
    assert_allclose(poses(rig, range(1, 9)), animated(rig, range(1, 9)), atol=1e-4)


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
