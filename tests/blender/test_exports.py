"""A bake for export, judged by importing the files again."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import KDTree
from stage import curves, hang, select, tumbler

FRAMES = (1, 6, 11, 16)


def points(objects, frame):
    bpy.context.scene.frame_set(frame)
    graph, found = bpy.context.evaluated_depsgraph_get(), []
    for shown in (obj.evaluated_get(graph) for obj in objects):
        own = np.empty((len(shown.data.vertices), 3), np.float32)
        shown.data.vertices.foreach_get("co", own.ravel())
        world = np.array(shown.matrix_world)
        found.append(own @ world[:3, :3].T + world[:3, 3])
    return np.concatenate(found)


def skinned():
    return [o for o in bpy.context.scene.objects if any(m.type == "ARMATURE" for m in o.modifiers)]


def apart(a, b):
    return max(KDTree(a).query(b)[0].max(), KDTree(b).query(a)[0].max())


def round_trip(folder, suffix):
    path = str(folder / f"rig.{suffix}")
    has_slots = bpy.app.version >= (4, 4)
    if suffix == "glb":
        mode = "ACTIONS" if has_slots else "ACTIVE_ACTIONS"
        bpy.ops.export_scene.gltf(filepath=path, export_animation_mode=mode)
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=path)
    else:
        takes = {"bake_anim_use_all_actions": has_slots, "bake_anim_use_nla_strips": has_slots}
        bpy.ops.export_scene.fbx(filepath=path, **takes)
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=has_slots)


def stock():
    kinds = ("objects", "meshes", "armatures", "actions", "collections", "scenes")
    return [len(getattr(bpy.data, kind)) for kind in kinds]


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_a_coil_and_a_rigged_mesh_move_in_the_file_as_they_did(scene, tmp_path, suffix):
    scene.frame_end, link = 16, tumbler()[2]
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=2, location=(5, 0, 0))
    sheet = bpy.context.object
    sheet.scale.y = 2
    bpy.ops.springworks.rig_mesh(display="NONE")
    before = [points([link, sheet], frame) for frame in FRAMES]
    tolerance = 0.5 * link.springworks.link.wire
    bpy.ops.springworks.bake(for_export=True)
    round_trip(tmp_path, suffix)
    for frame, expected in zip(FRAMES, before, strict=True):
        assert apart(points(skinned(), frame), expected) < tolerance, frame


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("CORD", {"rest_length": 4.0, "auto_rest_length": False}),
        ("TORSION", {"rest_angle": 1.0, "stiffness": 3}),
        ("SPRING_3D", {"display": "LINE", "point_b": (0.5, 0, 0)}),
    ],
)
def test_each_kind_of_look_is_followed_by_its_skin(scene, kind, settings):
    scene.frame_end, link = 16, hang(kind, **settings)[2]
    before = [points([link], frame) for frame in FRAMES]
    bpy.ops.springworks.bake(for_export=True)
    for frame, expected in zip(FRAMES, before, strict=True):
        assert apart(points(skinned(), frame), expected) < 0.6 * link.springworks.link.wire


def test_a_skin_breaks_with_its_link_and_free_bake_leaves_nothing_of_it(scene):
    scene.frame_end = 16
    _, weight, link = hang("SPRING_3D", use_break_force=True, break_force=8)
    stubs, before = points([link], 16), stock()
    select(weight)
    for _ in range(2):
        bpy.ops.springworks.bake(for_export=True)
    whole, broken = sorted(skinned(), key=lambda obj: obj.name)
    assert apart(points([broken], 16), stubs) < 0.5 * link.springworks.link.wire
    assert np.ptp(points([whole], 16)[:, 0]) < 1e-3 and len(points([link], 16)) == 2
    assert bpy.context.selected_objects == [weight] and bpy.context.mode == "OBJECT"
    bpy.ops.springworks.free_bake()
    assert stock() == before and "Springworks Clock" not in weight and not curves(weight)
    assert_allclose(points([link], 16), stubs, atol=1e-5)


def test_a_look_keeps_in_step_with_shifted_and_scaled_keys(scene):
    scene.frame_end = 16
    _, weight, link = hang("TORSION", rest_angle=1.0, stiffness=3)
    bpy.ops.springworks.bake()
    before = [points([link], frame) for frame in FRAMES]
    for curve in curves(weight):
        for point in reversed(curve.keyframe_points):
            point.co.x = 2 * point.co.x + 30
        curve.update()
    for frame, expected in zip(FRAMES, before, strict=True):
        assert_allclose(points([link], 2 * frame + 30), expected, atol=1e-5)
