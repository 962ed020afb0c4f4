import bpy
import hooks
import numpy as np
import pytest
from hooks import FRAMES, KEYS, hanging_from
from numpy.testing import assert_allclose
from stage import (
    assign,
    cube,
    empty,
    hang,
    join,
    key,
    matrices,
    path_of,
    problems,
    seconds,
    select,
)
from theory import G, solve_line

TIMES = seconds(FRAMES)


def check(weight, hook, **options):
    assert_allclose(path_of(weight, FRAMES), hanging_from(hook, **options), rtol=0, atol=1e-4)
    assert not problems()


def keyed(name="Mover"):
    obj = empty(name)
    key(obj, "location", KEYS, "LINEAR")
    return obj


@pytest.mark.parametrize(
    ("keys", "interpolation", "model"),
    [
        (KEYS, "LINEAR", hooks.sharp),
        (KEYS, "QUAD", hooks.eased),
        ({1: (0, 0, 0), 9: (1, 0, 1)}, "BEZIER", hooks.smooth),
        ({1: (0, 0, 0), 7.33: (1, 0, 1), 15.6: (0, 1, 0)}, "LINEAR", hooks.sharp),
        (
            {1: (0, 0, 0), 9: (0.5, 0, 1)},
            "CONSTANT",
            lambda k: hooks.through_keys(k, lambda u: (0, 0)),
        ),
    ],
)
def test_a_keyed_hook_matches_scipy(each_backend, keys, interpolation, model):
    hook, weight, _ = hang()
    key(hook, "location", keys, interpolation)
    check(weight, model(keys))


def parented(hook):
    hook.parent = keyed()


def constrained(hook):
    hook.constraints.new("COPY_LOCATION").target = keyed()


def driven_by_an_object(hook):
    mover = keyed()
    for index, axis in enumerate("XYZ"):
        driver = hook.driver_add("location", index).driver
        driver.type = "SUM"
        variable = driver.variables.new()
        variable.type = "TRANSFORMS"
        assign(variable.targets[0], id=mover, transform_type=f"LOC_{axis}")


def hidden(hook):
    constrained(hook)
    for obj in (hook, bpy.data.objects["Mover"]):
        obj.hide_viewport = obj.hide_render = True


def excluded(hook):
    parented(hook)
    collection = bpy.data.collections.new("Away")
    bpy.context.scene.collection.children.link(collection)
    for obj in (hook, hook.parent):
        bpy.context.scene.collection.objects.unlink(obj)
        collection.objects.link(obj)
    bpy.context.view_layer.layer_collection.children["Away"].exclude = True


def in_the_nla(hook):
    key(hook, "location", KEYS, "LINEAR")
    data = hook.animation_data
    data.nla_tracks.new().strips.new("Move", 1, data.action)
    data.action = None


@pytest.mark.parametrize(
    "move", [parented, constrained, driven_by_an_object, hidden, excluded, in_the_nla]
)
def test_a_hook_moved_by_something_else_matches_scipy(move):
    hook, weight, _ = hang()
    move(hook)
    check(weight, hooks.sharp())


@pytest.mark.parametrize("source", ["frame", "frame_current", "hidden frame_current"])
def test_a_hook_driven_by_the_frame_matches_scipy(scene, source):
    hook, weight, _ = hang(display="NONE")
    driver = hook.driver_add("location", 0).driver
    driver.expression = f"0.5 * sin(({'frame' if source == 'frame' else 'var'} - 1) / 4)"
    if source != "frame":
        assign(
            driver.variables.new().targets[0], id_type="SCENE", id=scene, data_path="frame_current"
        )
    hook.hide_viewport = "hidden" in source
    check(weight, hooks.swaying)


def test_a_hook_on_a_path_matches_scipy():
    hook, weight, _ = hang()
    data = bpy.data.curves.new("Rail", "CURVE")
    data.dimensions, data.use_path = "3D", True
    points = data.splines.new("POLY").points
    points.add(1)
    points[0].co, points[1].co = (0, 0, 0, 1), (2, 0, 0, 1)
    rail = bpy.data.objects.new("Rail", data)
    bpy.context.collection.objects.link(rail)
    hook.constraints.new("FOLLOW_PATH").target = rail
    key(data, "eval_time", {1: 0, 25: 100}, "LINEAR")
    check(weight, hooks.sharp({1: (0, 0, 0), 25: (2, 0, 0)}))
    points[1].co.x = 1
    check(weight, hooks.sharp({1: (0, 0, 0), 25: (1, 0, 0)}))


def test_a_bone_is_a_hook_while_another_bone_follows_the_weight():
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones[0].tail = (0, 1, 0)
    rig.data.edit_bones.new("Jiggle").tail = (0, 1, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    _, weight, _ = hang(hook=rig, bone_a="Bone")
    key(rig, 'pose.bones["Bone"].location', KEYS, "LINEAR")
    rig.pose.bones["Jiggle"].constraints.new("DAMPED_TRACK").target = weight
    check(weight, hooks.sharp())
    rig.data.bones["Bone"].name = "骨"
    check(weight, hooks.sharp())


def test_a_hook_moved_by_blenders_rigid_bodies_is_followed(scene):
    scene.gravity = (0, 0, -G)
    hook = cube("Hook")
    bpy.ops.rigidbody.object_add()
    hook.rigid_body.linear_damping = 0
    fall = path_of(hook, range(1, 66))
    scene.frame_set(1)
    _, weight, _ = hang(hook=hook)
    curve = np.polynomial.Polynomial.fit(seconds(range(1, 66)), fall[:, 2], 2)
    expected = hanging_from(
        lambda t: np.outer([curve(t), curve.deriv()(t)], (0, 0, 1)), FRAMES[:40]
    )
    assert_allclose(path_of(weight, [40]), expected[-1:], atol=1e-4)
    assert_allclose(path_of(weight, FRAMES[:40]), expected, atol=1e-4)
    assert_allclose(path_of(hook, FRAMES[:40]), fall[:40], atol=1e-6)


@pytest.mark.parametrize("driven", [False, True])
def test_link_numbers_and_gravity_may_be_animated(scene, driven):
    _, weight, link = hang()
    link.hide_viewport = True
    if driven:
        link.driver_add("springworks.link.stiffness").driver.expression = "20 + (frame - 1) / 2"
        scene.driver_add("gravity", 2).driver.expression = "-10 + (frame - 1) / 24"
    else:
        key(link, "springworks.link.stiffness", {1: 20, 97: 68}, "LINEAR")
        key(scene, "gravity", {1: -10, 97: -6}, "LINEAR", index=2)
    expected = solve_line(lambda t, z, v: (20 + 12 * t) * (-3 - z) - 2 * v - 10 + t, -3, 0, TIMES)
    assert_allclose(path_of(weight, FRAMES)[:, 2], expected, rtol=0, atol=1e-4)


def test_a_link_keyed_off_lets_go_at_that_frame():
    _, weight, link = hang(stiffness=G, rest_length=2)
    key(link, "springworks.link.enabled", {1: True, 25: False}, "CONSTANT")
    expected = -3 - G / 2 * np.maximum(TIMES - 1, 0) ** 2
    assert_allclose(path_of(weight, FRAMES)[:, 2], expected, rtol=0, atol=1e-5)


def test_gravity_may_be_keyed_off_while_it_changes(scene):
    stone = cube("Stone", role="DYNAMIC")
    key(scene, "gravity", {1: 0, 97: -4}, "LINEAR", index=2)
    key(scene, "use_gravity", {1: True, 25: False}, "CONSTANT")
    expected = np.where(TIMES < 1, -(TIMES**3) / 6, -1 / 6 - (TIMES - 1) / 2)
    assert_allclose(path_of(stone, FRAMES)[:, 2], expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize("last_key", [25, 49])
def test_a_released_body_keeps_its_velocity_and_spin(last_key):
    ball, until = (
        cube("Ball", role="DYNAMIC", use_release=True, release_frame=25),
        seconds(last_key),
    )
    key(ball, "location", {1: (0, 0, 0), last_key: (2 * until, 0, 3 * until)}, "LINEAR")
    key(ball, "rotation_euler", {1: 0, last_key: until}, "LINEAR", index=2)
    found = matrices(ball, FRAMES)
    expected = np.outer(TIMES, (2, 0, 3)) - np.outer(np.maximum(TIMES - 1, 0) ** 2, (0, 0, G / 2))
    assert_allclose(found[:, :3, 3], expected, atol=2e-4)
    assert_allclose(found[:, 1, 0], np.sin(TIMES), atol=2e-4)


def test_a_child_of_a_body_is_a_point_on_that_body():
    _, weight, link = hang(point_b=(0.5, 0.3, 0.5))
    expected = matrices(weight, FRAMES)
    eye = empty("Eye", (0.5, 0.3, 0.5))
    eye.parent = weight
    assign(link.springworks.link, object_b=eye, use_point_b=False)
    assert_allclose(matrices(weight, FRAMES), expected, atol=1e-5)
    assert not problems()


def test_any_other_loop_is_named():
    hook, weight, _ = hang()
    constraint = hook.constraints.new("COPY_LOCATION")
    constraint.target = weight
    assert '"Hook"' in problems()[0] and '"Weight", which makes a loop' in problems()[0]
    hook.constraints.remove(constraint)
    assert not problems()


def test_sampling_leaves_no_trace_and_keeps_unkeyed_edits(scene):
    hook, _, link = hang()
    other = keyed("Other")
    driver = hook.driver_add("location", 0).driver
    driver.expression = "var / 24"
    assign(driver.variables.new().targets[0], id_type="SCENE", id=scene, data_path="frame_current")
    join(keyed("Second hook"), cube("Second weight", (4, 0, 0)))
    scene.frame_set(10)
    counts = len(bpy.data.scenes), len(bpy.data.objects), len(bpy.data.actions)
    other.location.y = 7
    driver.expression = "var / 12"
    select(link)
    assert (other.location.y, scene.frame_current) == (7, 10)
    assert (len(bpy.data.scenes), len(bpy.data.objects), len(bpy.data.actions)) == counts


@pytest.mark.parametrize("baked", [False, True])
def test_a_body_pushes_blenders_rigid_bodies(scene, baked):
    scene.use_gravity, scene.frame_end = False, 48
    crate = cube("Crate", (2, 0, 0))
    bpy.ops.rigidbody.object_add()
    ram = cube("Ram", role="DYNAMIC", velocity=(2, 0, 0))
    bpy.ops.rigidbody.object_add()
    ram.rigid_body.kinematic = True
    if baked:
        bpy.ops.springworks.bake()
    assert path_of(crate, range(1, 49))[-1, 0] > 2 * 47 / 24 + 0.9
    assert not problems()
