import addon_utils
import bpy
import checkout
import numpy as np
import pytest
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
    reopen,
    seconds,
    select,
    tumbler,
)
from theory import drop

FRAMES = [1, 9, 30]
MODES = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "QUATERNION", "AXIS_ANGLE"]


def channels(obj):
    names = ["location", "scale", "rotation_euler", "rotation_quaternion", "rotation_axis_angle"]
    return [getattr(obj, name)[:] for name in (*names, "delta_location", "delta_rotation_euler")]


def change_mode(obj, mode):
    """Blender converts to and from quaternions, but not from one Euler order to another."""
    obj.rotation_mode = "QUATERNION"
    obj.rotation_mode = mode


def corners(obj, frames):
    """Where the mesh is in the world, which is what the user sees."""
    points = np.array([(*vertex.co, 1) for vertex in obj.data.vertices])
    return matrices(obj, frames) @ points.T


@pytest.mark.parametrize("mode", MODES)
def test_every_rotation_mode_moves_alike_live_baked_and_reopened(scene, tmp_path, mode):
    _, weight, _ = tumbler()
    weight.rotation_euler, scene.frame_end = (0.3, -1.1, 2), 30
    expected = matrices(weight, FRAMES)
    change_mode(weight, mode)
    assert_allclose(matrices(weight, FRAMES), expected, atol=2e-5)
    weight = reopen(tmp_path)["Weight"]
    assert_allclose(np.array(weight.matrix_basis), expected[-1], atol=2e-5)
    bpy.ops.springworks.bake()
    assert_allclose(matrices(weight, FRAMES), expected, atol=2e-5)
    bpy.ops.springworks.free_bake()
    assert weight.rotation_mode == mode
    change_mode(weight, "XYZ")
    assert_allclose(matrices(weight, FRAMES), expected, atol=2e-5)


@pytest.mark.parametrize("leave", ["role", "disable", "off"])
def test_the_users_own_deltas_count_and_come_back(scene, leave):
    _, weight, _ = hang()
    assign(weight, location=(-1, 0, -2), delta_location=(1, 0, -1), delta_rotation_euler=(0, 0, 1))
    before = channels(weight)
    assert_allclose(path_of(weight, [9]), [(0, 0, -3 - drop(seconds(9), 20, 2))], atol=1e-5)
    if leave == "role":
        weight.springworks.body.role = "NONE"
        assert not weight.constraints
    elif leave == "off":
        scene.springworks.enabled = False
    else:
        addon_utils.disable(checkout.MODULE)
    try:
        scene.frame_set(12)
        assert channels(weight) == before
    finally:
        addon_utils.enable(checkout.MODULE)
    assert weight.springworks.body.mass == 1


@pytest.mark.parametrize("scale", [(2, 1, 0.5), (-2, 1, 0.5), (-1, -1, -1)])
@pytest.mark.parametrize("parent_scale", [None, 2, -0.5])
def test_scaled_mirrored_and_parented_bodies_move_like_their_applied_twin(
    scene, scale, parent_scale
):
    _, weight, link = tumbler()
    weight.scale, weight.rotation_euler, scene.frame_end = scale, (0.2, 0.4, 0), 30
    start = matrices(weight, [1])[0]
    if parent_scale:
        weight.parent = parent = empty("Parent", (1, 2, 3))
        assign(parent, scale=[parent_scale] * 3, rotation_euler=(1, 0, 2))
        weight.matrix_parent_inverse = parent.matrix_basis.inverted()
    twin = cube("Twin")
    twin.data.transform(type(twin.matrix_world)(start.tolist()))
    join(
        link.springworks.link.object_a,
        twin,
        stiffness=20,
        damping=0.3,
        point_b=(start @ (0.5, 0.3, 0.5, 1))[:3],
    )
    expected = corners(twin, FRAMES)
    assert_allclose(corners(weight, FRAMES), expected, atol=5e-5)
    bpy.ops.springworks.bake()
    assert_allclose(corners(weight, FRAMES), expected, atol=5e-5)


@pytest.mark.parametrize("parent_is", ["animated", "simulated"])
def test_a_moving_parent_does_not_drag_a_body(scene, parent_is):
    _, weight, _ = tumbler()
    expected, scene.frame_end = matrices(weight, FRAMES), 30
    weight.parent = parent = cube("Parent")
    if parent_is == "animated":
        key(parent, "location", {1: (0, 0, 0), 20: (3, 0, 1)})
        key(parent, "rotation_euler", {1: (0, 0, 0), 20: (1, 2, 0)})
    else:
        assign(parent.springworks.body, role="DYNAMIC", angular_velocity=(1, 2, 0))
    assert_allclose(matrices(weight, FRAMES), expected, atol=2e-5)
    bpy.ops.springworks.bake()
    assert_allclose(matrices(weight, FRAMES), expected, atol=2e-5)


def set_origin():
    bpy.context.scene.cursor.location = (1, 1, -2)
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")


@pytest.mark.parametrize(
    "edit",
    [
        lambda: bpy.ops.object.transform_apply(),
        lambda: bpy.ops.object.transform_apply(location=False, rotation=True, scale=False),
        lambda: bpy.ops.object.transform_apply(location=False, rotation=False, scale=True),
        lambda: bpy.ops.object.transforms_to_deltas(mode="ALL"),
        set_origin,
    ],
)
@pytest.mark.parametrize("under_keys", [False, True])
def test_applying_transforms_mid_run_keeps_the_start(edit, under_keys):
    _, weight, _ = tumbler()
    if under_keys:
        weight.parent = empty("Mover")
        key(weight.parent, "location", {1: (0, 0, 0), 20: (3, 0, 1)})
    assign(weight, rotation_euler=(0.2, 0.4, 0), scale=(1.5, 1.5, 1.5))
    expected = corners(weight, FRAMES)
    select(weight)
    bpy.ops.ed.undo_push()
    edit()
    assert_allclose(corners(weight, FRAMES), expected, atol=1e-4)


def test_redoing_a_transform_applied_mid_run_keeps_the_start_too():
    expected = corners(tumbler()[1], FRAMES)
    select(bpy.data.objects["Weight"])
    bpy.ops.ed.undo_push()
    bpy.ops.object.transform_apply("EXEC_DEFAULT", True)
    for step in (bpy.ops.ed.undo, bpy.ops.ed.redo):
        step()
        assert_allclose(corners(bpy.data.objects["Weight"], FRAMES), expected, atol=1e-4)


def test_applying_the_transform_of_a_keyed_body_mid_run_is_pointed_out(scene):
    _, weight, _ = tumbler()
    key(weight, "location", {1: (0, 0, -3)})
    scene.frame_set(20)
    select(weight)
    bpy.ops.object.transform_apply()
    assert "its start has moved" in problems()[-1]


def test_undo_and_redo_of_every_operator(scene):
    select(cube("Weight", (0, 0, -3)), empty("Hook"))
    scene.frame_end = 30
    bpy.ops.ed.undo_push()
    steps = [
        lambda: bpy.ops.springworks.add_link("EXEC_DEFAULT", True),
        lambda: bpy.ops.springworks.bake("EXEC_DEFAULT", True),
        lambda: bpy.ops.springworks.free_bake("EXEC_DEFAULT", True),
    ]

    def state():
        weight = bpy.data.objects["Weight"]
        return (
            len(bpy.data.objects),
            weight.animation_data is None,
            path_of(weight, FRAMES).round(5).tolist(),
        )

    states = [state()]
    for step in steps:
        step()
        states.append(state())
    for expected in states[-2::-1]:
        bpy.ops.ed.undo()
        assert state() == expected
    for expected in states[1:]:
        bpy.ops.ed.redo()
        assert state() == expected
    asking = "find_modes play_mode find_response sweep show_answer keep_reference clear_reference"
    for name in {*dir(bpy.ops.springworks)} - {*asking.split(), "save_svg", "save_table"}:
        assert "UNDO" in getattr(bpy.ops.springworks, name).bl_options


def test_a_rig_duplicated_mid_run_is_a_rig_of_its_own():
    hook, weight, link = tumbler()
    expected = path_of(weight, FRAMES)
    select(hook, weight, link)
    bpy.ops.object.duplicate_move(TRANSFORM_OT_translate={"value": (5, 0, 0)})
    assert_allclose(
        path_of(bpy.data.objects["Weight.001"], FRAMES), np.add(expected, (5, 0, 0)), atol=1e-5
    )
    assert np.array_equal(path_of(weight, FRAMES), expected)


@pytest.mark.parametrize("how", ["append", "override"])
def test_a_rig_from_another_file_plays_and_takes_edits(scene, tmp_path, how):
    collection = bpy.data.collections.new("Rig")
    scene.collection.children.link(collection)
    bpy.context.view_layer.active_layer_collection = (
        bpy.context.view_layer.layer_collection.children["Rig"]
    )
    hang()[1].name = "Гиря 錘"
    scene.frame_set(17)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.frame_set(2)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=how == "override") as (
        _,
        wanted,
    ):
        wanted.collections = ["Rig"]
    scene.collection.children.link(wanted.collections[0])
    if how == "override":
        wanted.collections[0].override_hierarchy_create(
            scene, bpy.context.view_layer, do_fully_editable=True
        )
        if wanted.collections[0] in scene.collection.children[:]:
            scene.collection.children.unlink(wanted.collections[0])

    def heights():
        return path_of(bpy.context.scene.objects["Гиря 錘"], FRAMES[::-1])[::-1, 2]

    assert_allclose(heights(), -3 - drop(seconds(FRAMES), 20, 2), atol=1e-5)
    scene.objects["Kelvin–Voigt"].springworks.link.stiffness = 40
    scene.frame_set(12)
    reopen(tmp_path)
    assert_allclose(heights(), -3 - drop(seconds(FRAMES), 40, 2), atol=1e-5)
    bpy.ops.springworks.bake(frame_end=30)
    reopen(tmp_path)
    assert_allclose(heights(), -3 - drop(seconds(FRAMES), 40, 2), atol=1e-5)
    bpy.ops.springworks.free_bake()
    assert_allclose(heights(), -3 - drop(seconds(FRAMES), 40, 2), atol=1e-5)
    assert not problems()


@pytest.mark.parametrize("keyed", [False, True])
def test_scenes_that_share_a_rig_each_have_their_own_motion(scene, keyed):
    rig = hang()
    if keyed:
        key(rig[1], "scale", {1: (1, 1, 1)})
    moon = bpy.data.scenes.new("Moon")
    moon.gravity = (0, 0, -1.6)
    for obj in rig:
        moon.collection.objects.link(obj)
    for frame in (9, 9, 1, 20):
        for each, gravity in ((scene, 9.81), (moon, 1.6)):
            each.frame_set(frame)
            height = rig[1].evaluated_get(each.view_layers[0].depsgraph).matrix_world[2][3]
            assert height == pytest.approx(
                -3 - drop(seconds(frame), 20, 2, gravity=gravity), abs=1e-5
            )
    assert rig[1].location[:] == (0, 0, -3)
