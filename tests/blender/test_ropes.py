from pathlib import Path

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import (
    assign,
    cube,
    empty,
    inside,
    key,
    live_and_baked,
    path_of,
    problems,
    reopen,
    seconds,
    select,
)
from theory import G, drop

FRAMES = np.arange(1, 14)
TIMES = seconds(FRAMES)


@pytest.fixture(autouse=True)
def nodes_built_once(scene):
    kept = Path(bpy.utils.resource_path("USER"), "rope.blend")
    if not kept.exists():
        bpy.data.libraries.write(str(kept), {inside("machines.rope_nodes").rope_group()})
        return
    with bpy.data.libraries.load(str(kept)) as (offered, taken):
        taken.node_groups = offered.node_groups


def rope(*objects, **settings):
    select(*objects)
    bpy.ops.springworks.add_rope()
    assign(bpy.context.object.springworks.rope, **settings)
    return bpy.context.object


def middle_line(obj, frame):
    """Of the rope as it is drawn, in the world."""
    bpy.context.scene.frame_set(frame)
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", points.ravel())
    world = np.array(obj.matrix_world)
    return points.reshape(-1, 12, 3).mean(axis=1) @ world[:3, :3].T + world[:3, 3]


def length_of(line):
    return np.linalg.norm(np.diff(line, axis=0), axis=1).sum()


def atwood():
    bpy.ops.mesh.primitive_cylinder_add(rotation=(np.pi / 2, 0, 0))
    wheel = bpy.context.object
    wheel.scale = (0.5, 0.5, -0.1)
    light, heavy = cube("Light", (-0.5, 0, -3), 0.3), cube("Heavy", (0.5, 0, -3), 0.3, mass=3)
    return wheel, heavy, rope(light, heavy, wheel)


def test_one_click_makes_atwoods_machine_with_a_rope_that_wraps_its_wheel(each_backend, tmp_path):
    _, heavy, made = atwood()
    assign(made, location=(1, 2, 3), rotation_euler=(1, 2, 3), scale=(1, 2, 3))
    found = live_and_baked(heavy, FRAMES)[:, :3, 3]
    assert_allclose(found, (0.5, 0, -3) - np.outer(G / 4 * TIMES**2, (0, 0, 1)), atol=1e-5)
    line = middle_line(reopen(tmp_path)["Rope"], 13)
    assert length_of(line) == pytest.approx(6 + np.pi / 2, rel=1e-3)
    assert_allclose(np.linalg.norm(line[line[:, 2] > 0], axis=1), 0.5, atol=1e-3)
    assert line[:, 2].min() == pytest.approx(found[-1, 2], abs=1e-4) and not problems()


def test_applying_transforms_changes_neither_the_motion_nor_the_look():
    wheel, heavy, made = atwood()
    before = path_of(heavy, FRAMES)
    for obj in (wheel, made):
        line = middle_line(made, 13)
        select(obj)
        bpy.ops.object.transform_apply()
        assert_allclose(middle_line(made, 13), line, atol=1e-4)
    assert_allclose(path_of(heavy, FRAMES), before, atol=1e-5)


def test_a_springy_rope_through_an_eye_rings_and_a_copy_of_the_rig_does_too(scene):
    load = cube("Load", (0, 0, -3))
    rope(load, empty("Eye"), empty("Cleat", (2, 0, 0)), stiffness=20, damping=2)
    select(*scene.objects)
    bpy.ops.object.duplicate(linked=True)
    for obj in bpy.context.selected_objects:
        obj.location.y += 4
    for obj in (load, scene.objects["Load.001"]):
        assert_allclose(path_of(obj, FRAMES)[:, 2], -3 - drop(TIMES, 20, 2), atol=1e-5)
    assert_allclose(middle_line(scene.objects["Rope.001"], 1)[:, 1], 4, atol=1e-4)


@pytest.mark.parametrize("falls", [1, 4])
def test_a_winched_block_and_tackle_lifts_by_a_share_of_the_rope(scene, falls):
    scene.unit_settings.scale_length, scene.gravity.z = 0.5, -2 * G
    load = cube("Load", (0, 0, -4), mass=10)
    select(load, cube("Beam"))
    bpy.ops.springworks.add_tackle(falls=falls)
    made = bpy.context.object
    length = made.springworks.rope.rest_length
    key(made, "springworks.rope.rest_length", {1: length, 25: length - 1.2})
    share = TIMES**2 * (3 - 2 * TIMES)
    expected = np.outer(1.2 / falls * share - 4, (0, 0, 1))
    assert_allclose(path_of(load, FRAMES), expected, atol=1e-4)
    assert length_of(middle_line(made, 13)) == pytest.approx(length - 0.6, rel=2e-3)
    assert not problems()


def test_a_rope_that_is_paid_out_sags_and_its_bake_keeps_that_until_it_is_freed(scene):
    scene.use_gravity = False
    made = rope(cube("Load", (4, 0, 0)), empty("Post"))
    (curve,) = key(made, "springworks.rope.rest_length", {1: 4, 13: 4.4})
    for _ in range(2):
        line = middle_line(made, 13)
        assert length_of(line) == pytest.approx(4.4, rel=0.01) and line[:, 2].min() < -0.7
        assert np.abs(middle_line(made, 1)[:, 1:]).max() < 1e-4
        bpy.ops.springworks.bake(frame_end=13)
    assert made.animation_data.drivers[0].evaluate(7) == pytest.approx(curve.evaluate(7))
    bpy.ops.springworks.free_bake()
    assert not made.animation_data.drivers


def test_a_rope_follows_a_renamed_bone_and_shows_the_length_of_its_start():
    bpy.ops.object.armature_add()
    rig, load = bpy.context.object, cube("Load", (0, 0, -1))
    made = rope(load, rig)
    made.springworks.rope.points[0].bone, load.location.z = "Bone", -2
    key(rig, 'pose.bones["Bone"].location', {1: 0, 25: 1}, index=1)
    assert not problems() and made.springworks.rope.rest_length == pytest.approx(2)
    rig.data.bones[0].name = "Arm"
    assert_allclose(path_of(load, FRAMES)[:, 2], TIMES**2 * (3 - 2 * TIMES) - 2, atol=1e-4)
    assert_allclose(middle_line(made, 13)[0], (0, 0, 0.5), atol=1e-4)


def test_bad_ropes_are_named_and_mended_in_the_list():
    wheel, heavy, made = atwood()
    settings = made.springworks.rope
    settings.points[1].radius = 4
    assert "a wheel is too large" in problems()[0]
    bpy.data.objects.remove(wheel)
    assert problems() == ['Rope "Rope" has no point 2. Pick another object or remove the rope.']
    settings.points.remove(1), settings.points.remove(0)
    assert problems()[0].startswith('Rope "Rope" has only one point')
    assert not made.modifiers[-1].show_render
    select(empty("Hook", (0, 0, 1)), made)
    bpy.ops.springworks.edit_rope(action="ADD")
    bpy.ops.springworks.edit_rope(action="UP")
    assert settings.points[0].object.name == "Hook" and not problems()
    assert_allclose(middle_line(made, 5)[0], (0, 0, 1), atol=1e-4)
    select(heavy)
    with pytest.raises(RuntimeError, match="at least two points"):
        bpy.ops.springworks.add_rope()
