"""An edit that matters refreshes the motion. No other edit costs the cache."""

import random

import bpy
import numpy as np
import pytest
from hooks import KEYS
from numpy.testing import assert_allclose
from stage import assign, cube, curves, hang, inside, key, matrices, reopen, session, tumbler


def named(name):
    return bpy.data.objects[name]


def link():
    return named("Kelvin–Voigt").springworks.link


def stretch_mesh():
    named("Weight").data.vertices[0].co.x -= 1


def move_key():
    curves(named("Hook"))[0].keyframe_points[1].co.y += 1


def setting(owner, **values):
    return lambda: assign(owner(), **values)


def scene_now():
    return bpy.context.scene


MATTER = {
    "stiffness": setting(link, stiffness=35),
    "kind": setting(link, kind="CUBIC"),
    "mass": setting(lambda: named("Weight").springworks.body, mass=2),
    "start": setting(lambda: named("Weight"), location=(1, 0, -2)),
    "scale": setting(lambda: named("Weight"), scale=(1, 2, 1)),
    "mesh": stretch_mesh,
    "modifier": lambda: named("Weight").modifiers.new("Row", "ARRAY"),
    "key": move_key,
    "interpolation": setting(
        lambda: curves(named("Hook"))[0].keyframe_points[0], interpolation="SINE"
    ),
    "noise": lambda: curves(named("Hook"))[1].modifiers.new("NOISE"),
    "first key": lambda: key(link().id_data, "springworks.link.damping", {1: 0.3, 9: 5}),
    "parent": lambda: setattr(named("Hook"), "parent", named("Bystander")),
    "constraint": lambda: setattr(
        named("Hook").constraints.new("COPY_LOCATION"), "target", named("Bystander")
    ),
    "gravity": setting(scene_now, gravity=(1, 0, -5)),
    "frame rate": setting(lambda: scene_now().render, fps=30),
    "start frame": setting(scene_now, frame_start=4),
    "removal": lambda: bpy.data.objects.remove(link().id_data),
}
HARMLESS = {
    "rename": setting(lambda: named("Weight"), name="錘 Ω"),
    "bystander": setting(lambda: named("Bystander"), location=(9, 9, 9)),
    "new object": lambda: cube("Another"),
    "material": lambda: named("Weight").data.materials.append(bpy.data.materials.new("Red")),
    "colour keys": lambda: key(named("Hook"), "color", {1: (1, 0, 0, 1), 5: (0, 1, 0, 1)}),
    "display": setting(link, display="NONE"),
    "same value": setting(link, stiffness=20),
    "unused term": setting(link, cubic_stiffness=1),
    "hide": setting(lambda: named("Hook"), hide_viewport=True),
    "end frame": setting(scene_now, frame_end=500),
}


def draft():
    """Runs are compared with one another here, so the quickest accuracy will do."""
    scene_now().springworks.accuracy = "DRAFT"


def rig():
    draft()
    cube("Bystander", (1, 1, 1))
    hook, weight, _ = tumbler()
    key(hook, "location", KEYS, "LINEAR")
    return weight


@pytest.mark.parametrize("by_event", [False, True])
@pytest.mark.parametrize("name", MATTER)
def test_an_edit_that_matters_gives_the_pose_of_a_fresh_start(name, by_event):
    weight = rig()
    before = matrices(weight, [15])[0]
    MATTER[name]()
    if by_event:
        named("Hook").update_tag()  # as the editors do; some of the Python calls do not
        bpy.context.view_layer.update()
    after = np.array(weight.matrix_world) if by_event else matrices(weight, [15])[0]
    assert np.abs(after - before).max() > 1e-3
    inside("runtime.session").sessions.clear()
    assert np.array_equal(matrices(weight, [15])[0], after)


@pytest.mark.parametrize("name", HARMLESS)
def test_any_other_edit_keeps_the_cache(name):
    weight = rig()
    before, cache = matrices(weight, [15]), session().cache
    HARMLESS[name]()
    assert np.array_equal(matrices(weight, [15]), before)
    assert session().cache is cache


@pytest.mark.parametrize("name", MATTER)
def test_edits_are_noticed_among_many_bodies(scene, name):
    stone = cube("Stone", role="DYNAMIC", angular_velocity=(0, 0, 1))
    for _ in range(110):
        scene.collection.objects.link(stone.copy())
    weight = rig()
    before = matrices(weight, [8])
    MATTER[name]()
    after = matrices(weight, [8])
    assert np.abs(after - before).max() > 1e-4
    inside("runtime.session").sessions.clear()
    assert np.array_equal(matrices(weight, [8]), after)
    time = (8 - scene.frame_start) / scene.render.fps
    assert matrices(stone, [8])[0, 1, 0] == pytest.approx(np.sin(time), abs=1e-6)


@pytest.mark.parametrize("elsewhere", [0, 200])
def test_among_many_bodies_a_new_name_is_no_edit_and_hides_none(scene, elsewhere):
    for _ in range(elsewhere):
        bpy.data.objects.new("In no scene", None)
    stone = cube("Stone", role="DYNAMIC")
    for x in range(60):
        scene.collection.objects.link(other := stone.copy())
        other.location.x = x + 1
    before, plan = matrices(stone, [3, 4])[1], session().plan
    stone.name = "Zed"
    assert np.array_equal(matrices(stone, [4])[0], before) and session().plan is plan
    stone.location.z += 1
    assert matrices(stone, [4])[0, 2, 3] == pytest.approx(before[2, 3] + 1)
    plan, stone.rotation_mode = session().plan, "ZYX"
    matrices(stone, [4])
    assert session().plan is not plan


@pytest.mark.parametrize("depth", [2, 60])
def test_a_body_that_joins_or_leaves_a_nested_collection_is_noticed(scene, depth):
    stone, home = cube("Stone", role="DYNAMIC"), scene.collection
    for _ in range(depth):
        home.children.link(home := bpy.data.collections.new("Nested"))
    other = stone.copy()
    for change, bodies in ((home.objects.link, {stone, other}), (home.objects.unlink, {stone})):
        matrices(stone, [3])
        change(other)
        assert session().watch.objects_changed(scene)
        matrices(stone, [4])
        assert set(session().plan.figures) == bodies


def test_swapping_two_hooks_that_start_alike_is_noticed():
    rigs = [hang(), hang()]
    for (hook, *_), reach in zip(rigs, (1, -1), strict=True):
        key(hook, "location", {3: 0, 9: reach}, index=0)
    expected = matrices(rigs[1][1], [20])
    for (_, _, obj), (hook, *_) in zip(rigs, rigs[::-1], strict=True):
        obj.springworks.link.object_a = hook
    assert_allclose(matrices(rigs[0][1], [20]), expected, atol=1e-6)


def build(state):
    draft()
    hook, weight, _ = tumbler()
    key(hook, "location", {1: 0, 12: state["reach"]}, index=0)
    weight.location.y, weight.rotation_mode = state["y"], state["mode"]
    weight.springworks.body.mass, link().stiffness = state["mass"], state["stiffness"]
    scene_now().frame_end = 30


@pytest.mark.parametrize("seed", range(6))
def test_any_sequence_of_actions_ends_like_a_scene_built_fresh(seed, tmp_path):
    dice = random.Random(seed)
    state = {"reach": 1.0, "y": 0.0, "mode": "XYZ", "mass": 1.0, "stiffness": 20.0}
    build(state)
    bpy.ops.ed.undo_push()
    history, seen = [state], []
    for _ in range(25):
        action = dice.choice(["edit", "edit", "jump", "jump", "undo", "save", "bake", "free"])
        if action == "jump":
            scene_now().frame_set(dice.randint(-3, 30), subframe=dice.choice([0, 0.4]))
        elif action == "undo" and len(history) > 1:
            bpy.ops.ed.undo()
            history.pop()
        elif action == "save":
            reopen(tmp_path)
            bpy.ops.ed.undo_push()
            history = history[-1:]
        elif action in ("edit", "bake", "free"):
            state = dict(history[-1])
            bpy.ops.springworks.bake() if action == "bake" else bpy.ops.springworks.free_bake()
            if action == "edit":
                field = dice.choice(list(state))
                modes = ["ZXY", "QUATERNION", "AXIS_ANGLE"]
                state[field] = (
                    dice.choice(modes)
                    if field == "mode"
                    else dice.uniform(0.5, 2) * (20 if field == "stiffness" else 1)
                )
                key(named("Hook"), "location", {12: state["reach"]}, index=0)
                named("Weight").location.y, named("Weight").rotation_mode = (
                    state["y"],
                    state["mode"],
                )
                named("Weight").springworks.body.mass, link().stiffness = (
                    state["mass"],
                    state["stiffness"],
                )
            bpy.context.view_layer.update()
            bpy.ops.ed.undo_push()
            history.append(state)
        if dice.random() < 0.2:
            seen.append((history[-1], matrices(named("Weight"), [1, 22])))
    seen.append((history[-1], matrices(named("Weight"), [1, 22])))
    for state, found in seen:
        bpy.ops.wm.read_homefile(use_empty=True)
        build(state)
        assert_allclose(found, matrices(named("Weight"), [1, 22]), rtol=0, atol=2e-6)
