from pathlib import Path

import bpy
import checkout
import numpy as np
import pytest
from mathutils import Matrix, Vector
from meshes import length_of, points_of, turns_of, wire_of, without_the_extension
from numpy.testing import assert_allclose
from stage import assign, cube, empty, hang, inside, join, key, matrices, reopen, select, session


def carried(kind, places, **settings):
    """A link from the origin to an end that is at one of `places` in each frame."""
    end = empty("End", places[0])
    key(end, "location", dict(enumerate(places, start=1)), "LINEAR")
    link = join(empty("Hook"), end, kind, **settings)
    link.springworks.link.object_a.springworks.body.role = "ANCHOR"
    return link


def test_a_coil_joins_its_points_and_keeps_its_wire_as_it_stretches():
    hook, weight, link = hang("SPRING_3D", stiffness=5, radius=0.3, wire=0.05, turns=7)
    assign(link, rotation_euler=(1, 2, 3), scale=(1, 2, 0.5))
    hook.hide_viewport = True
    for frame in (1, 17.5, 34):
        line, thickness = wire_of(points_of(link, frame))
        assert_allclose(line[[0, -1]], [(0, 0, 0), weight.matrix_world.translation], atol=1e-5)
        assert_allclose(thickness, 0.05, atol=1e-5)
        full = line[np.hypot(*line[:, :2].T) > 0.3 - 1e-5]
        assert_allclose(np.hypot(*full[:, :2].T), 0.3, atol=1e-5)
        assert abs(turns_of(full)) == pytest.approx(7, abs=0.01)
        assert full[:, 2].min() > line[-1, 2] + 0.5  # clear of the cube
    assert line[-1, 2] < -6.9


def test_a_coil_follows_a_bone():
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    _, _, link = hang("SPRING_3D", hook=rig, bone_a="Bone", point_a=(0, 1, 0))
    key(rig, 'pose.bones["Bone"].location', {1: 0, 11: 2}, "LINEAR", index=0)
    assert_allclose(wire_of(points_of(link, 6))[0][0], (1, 0, 1), atol=1e-5)


def test_a_look_is_sized_to_its_ends_until_a_size_is_typed():
    sizes = []
    for scale in (0.01, 1, 50):
        ends = cube("A", size=scale), cube("B", (0, 0, -4 * scale), size=scale)
        link = join(*ends, "SPRING_3D")
        sizes.append(np.ptp(points_of(link), axis=0) / scale)
    assert_allclose(sizes, [sizes[1]] * 3, rtol=1e-4)
    assert 0.3 < sizes[1][0] < 1
    link.springworks.link.radius = 2
    ends[1].scale = (0.1, 0.1, 0.1)
    points_of(link, 1)
    assert (link.springworks.link.radius, link.springworks.link.auto_size) == (2, False)
    link.springworks.link.auto_size = True
    assert 1.5 < np.ptp(points_of(link, 1)[:, 0]) < 5


@pytest.mark.parametrize(
    ("kind", "normal", "lean"),
    [
        ("SPRING_3D", (0, 1, 0), 0),
        ("SPRING_3D", (1, 2, 0), 0),
        ("SPRING_3D", (1, 0, 0), 0.02),
        ("CORD", (1, 0, 0), 0),
    ],
)
def test_a_look_does_not_spin_as_it_goes_over_the_top(kind, normal, lean):
    step, down = np.pi / 24, Vector((0, 0, -2))
    places = [
        Matrix.Rotation(step * i, 3, normal) @ down + Vector(normal) * lean * min(i, 1)
        for i in range(50)
    ]
    link = carried(kind, places, rest_length=1)
    shapes = np.array([points_of(link, frame) for frame in range(2, 51)])
    turn = np.array(Matrix.Rotation(step, 3, normal))
    assert np.abs(shapes[:-1] @ turn.T - shapes[1:]).max() < 0.05 * link.springworks.link.radius
    session().cache = session().looks = None
    assert_allclose(points_of(link, 40), shapes[38], atol=1e-5)


def test_a_dampers_rod_slides_out_of_a_cylinder_that_keeps_its_size():
    link = carried("DAMPER", [(0, 0, -2), (0, 0, -3)], radius=0.2, wire=0.1)
    for frame, length in ((1, 2), (2, 3)):
        points = points_of(link, frame)
        radii = np.hypot(*points[:, :2].T)
        assert np.ptp(points[np.isclose(radii, 0.2), 2]) == pytest.approx(1.1, abs=1e-5)
        assert np.ptp(points[np.isclose(radii, 0.05), 2]) == pytest.approx(length, abs=1e-5)


def test_a_rope_hangs_with_its_rest_length_and_is_straight_when_taut():
    places = [(5, 0, 0), (3.9, 0, 0), (3, 0, 0), (1, 0, 0), (2, 0, -2), (0, 0, -2), (0, 1, 3.5)]
    link = carried("CORD", places, rest_length=4, turns=20)
    for frame, place in enumerate(places, start=1):
        line = wire_of(points_of(link, frame), sides=12)[0]
        assert_allclose(line[[0, -1]], [(0, 0, 0), place], atol=1e-4)
        assert length_of(line) == pytest.approx(max(4, np.linalg.norm(place)), rel=0.01)
        if frame in (2, 3, 4):
            assert line[:, 2].max() < 1e-4 and np.abs(line[:, 1]).max() < 1e-4
    key(link, "springworks.link.rest_length", {1: 4, 21: 8}, "LINEAR")
    assert length_of(wire_of(points_of(link, 11), 12)[0]) == pytest.approx(6, rel=0.01)


def twisted(**settings):
    """Starts at 40 rad/s on a spring of 2 rad/s, so that its angle is 20·sin 2t."""
    wheel = cube("Wheel", (0, 0, -2), use_inertia=True, inertia=(1, 1, 1))
    wheel.springworks.body.angular_velocity = (0, 0, 40)
    bpy.context.scene.use_gravity = False
    return join(empty("Post"), wheel, "TORSION", **{"stiffness": 4, "damping": 0, **settings})


def test_a_spiral_winds_by_whole_turns_with_the_angle():
    link = twisted(turns=5)
    for frame in (1, 19, 4.5, 55):
        line = wire_of(points_of(link, frame, "Red"))[0]
        assert turns_of(line) == pytest.approx(5 + 20 * np.sin((frame - 1) / 12) / 2 / np.pi, 1e-4)
        assert np.ptp(line[:, 2]) < 1e-5


def test_a_spiral_turns_with_end_a_and_shows_the_difference():
    link = twisted(turns=5, stiffness=0)
    post = link.springworks.link.object_a
    post.scale = (1, -2, 3)
    key(post, "rotation_euler", {1: 0, 25: 24}, "LINEAR", index=2)
    line = wire_of(points_of(link, 7, "Red"))[0]
    first = wire_of(points_of(link, 1, "Red"))[0]
    assert turns_of(line) == pytest.approx(5 + (10 - 6) / 2 / np.pi, 1e-4)
    assert_allclose(line[0], np.array(Matrix.Rotation(6, 3, "Z")) @ first[0], atol=1e-4)


def test_a_linear_coil_keeps_to_its_axis_as_the_ends_pass():
    link = carried("LINEAR", [(1, 0, -2), (1, 0, 2)], radius=0.2, wire=0.02)
    for frame, height in ((1, -2), (2, 2)):
        points = points_of(link, frame)
        bar = points[np.hypot(*points[:, :2].T) > 0.22]
        assert_allclose(bar.mean(axis=0), (1, 0, height), atol=1e-5)
        assert np.ptp(points[:, 2]) == pytest.approx(2, abs=0.02)


def test_a_maxwell_coil_has_the_stretch_of_its_spring():
    """Under a steady load, that is mg/k, however far the damper has crept."""
    _, _, link = hang("MAXWELL", stiffness=100, damping=5)
    link.springworks.link.object_b.springworks.body.mass = 0.5
    before, after = (np.ptp(points_of(link, frame, "Red")[:, 2]) for frame in (1, 30))
    assert after - before == pytest.approx(0.5 * 9.81 / 100, abs=1e-4)


def widest_gap(obj, frame):
    """Along Z, between the faces of a look."""
    heights = points_of(obj, frame)[:, 2]
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    edges = np.empty((len(mesh.edges), 2), np.int32)
    mesh.edges.foreach_get("vertices", edges.ravel())
    low, high = np.array(sorted(np.sort(heights[edges]).tolist())).T
    return (low[1:] - np.maximum.accumulate(high)[:-1]).max()


def test_each_kind_has_a_look_of_its_own_that_parts_when_it_breaks():
    link = carried("LINEAR", [(0, 0, -2), (0, 0, -2), (0, 0, -6)], use_break_stretch=True)
    settings, shapes = link.springworks.link, set()
    kinds = {kind.identifier for kind in settings.bl_rna.properties["kind"].enum_items}
    for kind in sorted(kinds - {"NONE", "TORSION"}):
        settings.kind = kind
        shapes.add(points_of(link).tobytes())
        assert widest_gap(link, 3) > 3 and widest_gap(link, 1) < 1e-5, kind
    assert len(shapes) == 8  # a cubic spring is the plain coil
    settings.display = "LINE"
    assert widest_gap(link, 3) > 3 and widest_gap(link, 1) < 1e-5


def test_editing_a_look_neither_reads_the_scene_nor_loses_the_cache(monkeypatch):
    _, _, link = hang("SPRING_3D")
    settings, brass, reads = link.springworks.link, bpy.data.materials.new("Brass"), []
    points_of(link, 20)
    cache = session().cache
    monkeypatch.setattr(session(), "_read", reads.append)
    assign(settings, display="LINE", wire=0.2, material=brass)
    assert_allclose(wire_of(points_of(link, material="Brass"))[1], [0.2, 0.2], atol=1e-5)
    assign(settings, display="MODEL", auto_size=True, material=None)
    assert len(points_of(link, 21)) > 500 and not len(points_of(link, material="Brass"))
    assert not reads and session().cache is cache


@pytest.mark.parametrize("baked", [False, True])
def test_a_link_that_is_not_displayed_is_not_evaluated(scene, baked):
    link, seen = twisted(), []
    if baked:
        bpy.ops.springworks.bake(frame_end=9)
    link.springworks.link.display = "NONE"
    scene.frame_set(2)

    def note(_, graph):
        seen.extend(update.id.name for update in graph.updates)

    bpy.app.handlers.frame_change_post.append(note)
    scene.frame_set(3)
    bpy.app.handlers.frame_change_post.remove(note)
    assert "Wheel" in seen and link.name not in seen


def test_baked_looks_play_without_the_extension(tmp_path):
    spiral = twisted(use_break_stretch=True, break_angle=19, display="NONE")
    bpy.context.scene.use_gravity = True
    rope = hang("CORD", use_break_force=True, break_force=5, quadratic_stiffness=50)[2]
    key(rope, "springworks.link.rest_length", {1: 4, 11: 3.5})
    _, weight, coil = hang("SPRING_3D", stiffness=500)
    weight.springworks.body.velocity = (20, 0, 0)
    links, frames, action = [spiral, rope, coil], (30, 1, 6, 12, 21), rope.animation_data.action
    names = [link.name for link in links]

    def check(objects):
        for name, shapes in zip(names, live, strict=True):
            for frame, shape in zip(frames, shapes, strict=True):
                assert_allclose(points_of(objects[name], frame), shape, atol=2e-4)

    spiral.springworks.link.display = "MODEL"
    live = [[points_of(link, frame) for frame in frames] for link in links]
    assert all(len(shapes[0]) != len(shapes[1]) for shapes in live[:2])  # both break
    spiral.springworks.link.display = "NONE"
    bpy.ops.springworks.bake(frame_end=30)
    spiral.springworks.link.display = "MODEL"
    assert rope.animation_data.action == action
    check(bpy.data.objects)
    with without_the_extension(tmp_path) as objects:
        check(objects)
    objects = reopen(tmp_path)
    bpy.ops.springworks.free_bake()
    check(objects)
    assert objects[names[0]].animation_data is None
    assert not objects[names[1]].animation_data.drivers


def test_a_live_file_is_saved_with_the_looks_of_the_start(tmp_path):
    link = hang("SPRING_3D", use_break_force=True, break_force=5)[2]
    name, start, broken = link.name, points_of(link, 1), points_of(link, 20)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "live.blend"))
    assert_allclose(points_of(link), broken)
    bpy.ops.preferences.addon_disable(module=checkout.MODULE)
    try:
        assert_allclose(points_of(link), start, atol=1e-6)
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "live.blend"))
        assert_allclose(points_of(bpy.data.objects[name]), start, atol=1e-6)
    finally:
        bpy.ops.preferences.addon_enable(module=checkout.MODULE)


def test_a_copy_of_a_baked_link_is_live_on_a_live_body():
    link = twisted(turns=5)
    bpy.ops.springworks.bake(frame_end=20)
    copy = link.copy()
    bpy.context.collection.objects.link(copy)
    copy.springworks.link.object_b = cube("Still", (0, 0, 2), role="DYNAMIC")
    assert turns_of(wire_of(points_of(copy, 10, "Red"))[0]) == pytest.approx(5, 1e-4)
    assert turns_of(wire_of(points_of(link, 10, "Red"))[0]) > 7


def test_a_look_survives_apply_transform():
    _, weight, link = hang("SPRING_3D")
    before = points_of(link, 10)
    select(link)
    bpy.ops.object.transform_apply()
    assert_allclose(points_of(link, 10), before, atol=1e-5)
    assert matrices(weight, [10])[0, 2, 3] < -3.3


def test_a_line_of_format_1_stays_a_line_until_it_is_changed():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parent / "fixtures" / "format_1.blend"))
    links = list(filter(inside("properties.access").is_link, bpy.data.objects))
    link = next(obj for obj in links if obj.springworks.link.object_b.name == "Weight")
    line, thickness = wire_of(points_of(link, 9))
    assert_allclose(line[1], bpy.data.objects["Weight"].matrix_world.translation, atol=1e-5)
    assert_allclose(thickness, [0.06, 0.06], atol=1e-5)
    link.springworks.link.display = "MODEL"
    assert len(points_of(link, 9)) > 500


def test_a_link_from_a_library_breaks_both_linked_and_baked_as_an_override(scene, tmp_path):
    rig, path = bpy.data.collections.new("Rig"), str(tmp_path / "library.blend")
    scene.collection.children.link(rig)
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children[0]
    link = hang("SPRING_3D", use_break_force=True, break_force=5)[2]
    shapes = {frame: points_of(link, frame) for frame in (2, 20)}
    bpy.ops.wm.save_as_mainfile(filepath=path)

    def check():
        link = bpy.context.scene.objects["3D Spring"]
        for frame, shape in shapes.items():
            assert_allclose(points_of(link, frame), shape, atol=1e-4)

    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.collections = ["Rig"]
    scene, rig = bpy.context.scene, wanted.collections[0]
    scene.collection.children.link(rig)
    check()
    scene.frame_set(1)
    rig.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    if rig in scene.collection.children.values():
        scene.collection.children.unlink(rig)
    bpy.ops.springworks.bake(frame_end=20)
    with without_the_extension(tmp_path):
        check()
