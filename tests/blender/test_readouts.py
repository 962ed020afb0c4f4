"""1 kg on k = 20 with no damping, so the tension is g·(1 − cos ωt)."""

import bpy
import numpy as np
import pytest
from meshes import points_of, without_the_extension
from numpy.testing import assert_allclose
from stage import assign, empty, hang, inside, problems, reopen, seconds, select


def tension(frame, k=20):
    return 9.81 * (1 - np.cos(np.sqrt(k) * seconds(frame)))


def drive(owner, path, link, readout="tension", index=-1):
    """What Copy as New Driver and Paste Driver make."""
    driver = owner.driver_add(path, index).driver
    driver.type = "AVERAGE"
    assign(driver.variables.new().targets[0], id=link, data_path=f"springworks.link.{readout}")
    return driver.variables[0].targets[0]


def gauged(**settings):
    link, gauge = hang("SPRING_3D", **settings)[2], empty("Gauge")
    drive(gauge, "location", link, "tension", 0)
    drive(gauge, "location", link, "length", 1)
    return link, gauge


def check(gauge, frames, k=20, atol=1e-4):
    for frame in frames:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        expected = (tension(frame, k), 3 + tension(frame, k) / k)
        assert_allclose(gauge.matrix_world.translation[:2], expected, atol=atol)


@pytest.mark.parametrize("display", ["MODEL", "NONE"])
def test_a_driver_follows_jumps_subframes_edits_and_loading(tmp_path, display):
    link, gauge = gauged(display=display)
    link.hide_viewport = display == "NONE"
    check(gauge, (60, 7.25, 1, 8, 9))
    link.springworks.link.stiffness = 40
    bpy.context.view_layer.update()
    assert gauge.matrix_world.translation.x == pytest.approx(tension(9, 40), abs=1e-4)
    gauge = reopen(tmp_path)["Gauge"]
    bpy.context.view_layer.update()
    assert gauge.matrix_world.translation.x == pytest.approx(tension(9, 40), abs=1e-4)
    check(gauge, (30, 2.5), k=40)


def test_a_driver_is_right_at_the_start_frame_as_soon_as_it_is_made():
    _, gauge = gauged(rest_length=2)
    bpy.context.view_layer.update()
    assert_allclose(gauge.matrix_world.translation[:2], (20, 3), atol=1e-5)


def test_a_baked_readout_keeps_to_the_bake_and_needs_no_extension(tmp_path):
    link, gauge = gauged()
    bpy.ops.springworks.bake(frame_end=30, step=0.5)
    link.springworks.link.stiffness = 40
    drive(late := empty("Late"), "location", link, "tension", 0)
    drive(late, "location", link, "length", 1)
    for obj in (gauge, late):
        check(obj, (25, 3.5, 10))
    assert link.springworks.link.tension == pytest.approx(tension(10), abs=1e-4)
    with without_the_extension(tmp_path) as objects:
        for name in ("Gauge", "Late"):
            check(objects[name], (25, 3.5, 10))
    objects = reopen(tmp_path)
    bpy.ops.springworks.free_bake()
    for name in ("Gauge", "Late"):
        check(objects[name], (25, 3.25), k=40)
    assert objects["3D Spring"].animation_data is None


@pytest.mark.parametrize("baked", [False, True])
def test_a_rendered_material_shows_the_tension(scene, tmp_path, baked):
    link = hang("SPRING_3D", display="NONE")[2]
    scene.world = world = bpy.data.worlds.new("Glow")
    background = next(n for n in inside("compat").shader_nodes(world) if n.type == "BACKGROUND")
    background.inputs[0].default_value = (1, 1, 1, 1)
    drive(background.inputs[1], "default_value", link)
    if baked:
        bpy.ops.springworks.bake(frame_end=20)
    bpy.ops.object.camera_add(location=(9, 0, 0))
    assign(scene, camera=bpy.context.object, frame_end=13, frame_start=12)
    assign(scene.springworks, use_start_frame=True, start_frame=1)
    assign(scene.render, engine="CYCLES", resolution_x=4, resolution_y=4, filepath=f"{tmp_path}/")
    assign(scene.cycles, samples=1, use_denoising=False)
    scene.render.image_settings.file_format = "OPEN_EXR"
    bpy.ops.render.render(animation=True)
    for frame in (12, 13):
        image = bpy.data.images.load(str(tmp_path / f"{frame:04}.exr"))
        assert image.pixels[0] == pytest.approx(tension(frame), rel=1e-3)


def lettering(text):
    """The points of a text object, from its lower left corner."""
    bpy.ops.object.text_add()
    obj = bpy.context.object
    obj.data.body = text
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    return np.array([vertex.co for vertex in mesh.vertices])


def test_a_readout_shown_as_text_spells_the_value(tmp_path):
    link = hang("SPRING_3D")[2]
    assert bpy.ops.springworks.show_readout(readout="TENSION") == {"FINISHED"}
    assert bpy.context.object == link
    bpy.data.objects["3D Spring Tension"].matrix_world = np.eye(4).tolist()

    def check_text(objects):
        for frame in (17, 1):
            shown = points_of(objects["3D Spring Tension"], frame)
            expected = lettering(f"{tension(frame):.2f} N")
            distances = np.linalg.norm(shown[:, None] - expected, axis=2)
            assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 0.05

    check_text(bpy.data.objects)
    select(link)
    bpy.ops.springworks.bake(frame_end=20)
    with without_the_extension(tmp_path) as objects:
        check_text(objects)


def test_a_link_is_left_alone_once_nothing_reads_it(scene):
    link, gauge = gauged(display="NONE")
    bpy.context.view_layer.update()
    check(gauge, [5])
    bpy.data.objects.remove(gauge)
    bpy.context.view_layer.update()
    scene.frame_set(6)
    seen = []

    def note(_, graph):
        seen.extend(update.id.name for update in graph.updates)

    bpy.app.handlers.frame_change_post.append(note)
    scene.frame_set(7)
    bpy.app.handlers.frame_change_post.remove(note)
    assert "Weight" in seen and link.name not in seen
    assert not {*link.keys()} - {"springworks"}


def test_no_driver_calls_python_in_a_render(scene, monkeypatch):
    """From a window's render, a getter can leave Blender refusing every write."""
    link, gauge = gauged()
    gauge.hide_viewport, calls = True, []
    bpy.ops.object.camera_add()
    scene.camera = bpy.context.object
    drive(scene.camera.data, "lens", link)
    monkeypatch.setattr(
        inside("properties.hooks").hooks, "reading", lambda *a: calls.append(a) or 0.0
    )
    assign(scene.render, engine="CYCLES", resolution_x=4, resolution_y=4)
    assign(scene.cycles, samples=1, use_denoising=False)
    bpy.context.view_layer.update()
    calls.clear()
    bpy.ops.render.render()
    assert not calls
    assert gauge.animation_data.drivers[0].driver.variables[0].targets[0].data_path[0] == "["


def test_a_driver_can_be_pointed_at_another_link():
    _, gauge = gauged()
    other = hang("SPRING_3D", stiffness=40)[2]
    for curve in gauge.animation_data.drivers:
        curve.driver.variables[0].targets[0].id = other
    bpy.context.view_layer.update()
    check(gauge, (9, 20), k=40)


@pytest.mark.parametrize("baked", [False, True])
def test_a_readout_that_feeds_the_simulation_is_named_as_a_loop(baked):
    link, gauge = gauged()
    if baked:
        bpy.ops.springworks.bake(frame_end=5)
    hang(hook=gauge)
    assert any(f'"{link.name}", which makes a loop' in message for message in problems())


def test_setting_a_readout_changes_nothing_and_says_so(scene, caplog):
    link = hang("SPRING_3D")[2].springworks.link
    scene.frame_set(9)
    link.tension = 1
    assert link.tension == pytest.approx(tension(9), abs=1e-4)
    assert 'tension of link "3D Spring" is a readout' in caplog.text
