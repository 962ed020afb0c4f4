"""From two objects to a render, with the mouse and the keyboard."""

import bpy
import numpy as np
import stage
from hands import (
    FOLDER,
    area,
    button,
    on_screen,
    pause,
    picture,
    press,
    sidebar,
    type_in,
    until,
    window,
)


def height():
    return bpy.data.objects["Weight"].matrix_world.translation.z


def expected(frame, k):
    """For 1 kg on an undamped spring."""
    return -3 - 9.81 / k * (1 - np.cos(np.sqrt(k) * (frame - 1) / 24))


def link():
    return bpy.data.objects["Linear"].springworks.link


def clicking_a_kind_links_the_selection():
    yield from press("ESC")
    bpy.data.batch_remove([bpy.data.objects["Cube"]])
    weight, hook = stage.cube("Weight", (0, 0, -3)), stage.cube("Hook", size=0.5)
    stage.select()
    area.spaces[0].show_region_ui = True
    area.spaces[0].region_3d.view_location.z = -2
    yield from pause()
    sidebar.active_panel_category = "Springworks"
    yield from press("LEFTMOUSE", on_screen(weight.location))
    yield from press("LEFTMOUSE", on_screen(hook.location), shift=True)
    yield from pause(2)
    yield from press("LEFTMOUSE", (sidebar.x + 70, sidebar.y + sidebar.height - 48))
    yield from picture("added")
    assert (link().object_a.name, link().object_b.name) == ("Hook", "Weight")


def playing_moves_the_weight():
    link().stiffness = 20
    yield from press("SPACE")
    yield from until(lambda: window.scene.frame_current > 8)
    yield from press("SPACE")
    yield from pause()
    assert abs(height() - expected(window.scene.frame_current, 20)) < 1e-5


def a_changed_value_shows_and_can_be_undone():
    window.scene.frame_set(12)
    bpy.ops.ed.undo_push(message="Before")
    field = yield from button("stiffness")
    yield from press("LEFTMOUSE", field)
    yield from type_in("40")
    yield from until(lambda: abs(height() - expected(12, 40)) < 1e-5, 5)
    yield from press("Z", ctrl=True)
    yield from until(lambda: abs(height() - expected(12, 20)) < 1e-5, 5)
    assert link().stiffness == 20


def a_long_jump_holds_the_pose_and_catches_up():
    window.scene.frame_end, before = 3000, height()
    yield from press("RIGHT_ARROW", shift=True)
    assert stage.session().is_stale and height() == before
    yield from picture("stale")
    yield from until(lambda: not stage.session().is_stale)
    yield from pause()
    assert abs(height() - expected(3000, 20)) < 1e-4
    window.scene.frame_end = 50_000
    window.scene.frame_set(3500)
    assert abs(height() - expected(3500, 20)) < 1e-4


def is_baking():
    return any("bake" in op.bl_idname for op in window.modal_operators)


def escape_cancels_a_bake():
    before = height()
    bpy.ops.springworks.bake("INVOKE_DEFAULT")
    yield from picture("baking")
    assert is_baking()
    yield from press("ESC")
    yield from until(lambda: not is_baking(), 5)
    assert bpy.data.objects["Weight"].animation_data is None and height() == before


def a_bake_finishes():
    window.scene.frame_end = 40
    window.scene.frame_set(9)
    bpy.ops.springworks.bake("INVOKE_DEFAULT", ask=True)
    yield from picture("options")
    yield from press("RET")
    yield from until(lambda: bpy.data.objects["Weight"].animation_data, 10)
    yield from pause()
    assert abs(height() - expected(9, 20)) < 1e-5
    bpy.ops.springworks.free_bake()


def a_render_with_a_cold_cache_has_the_true_poses():
    scene, seen = window.scene, {}
    stage.assign(scene.render, engine="CYCLES", resolution_percentage=2, filepath=f"{FOLDER}/film")
    stage.assign(scene.cycles, samples=1, use_denoising=False)
    stage.assign(scene.springworks, use_start_frame=True, start_frame=1)
    stage.assign(scene, frame_end=62, frame_start=60)
    bpy.context.preferences.view.render_display_type = "NONE"
    stage.key(bpy.data.objects["Hook"], "location", {1: 0, 97: 4}, "LINEAR", index=2)

    def record(scene, graph):
        if graph.mode == "RENDER":
            weight = bpy.data.objects["Weight"].evaluated_get(graph)
            seen[scene.frame_current] = weight.matrix_world.translation.z

    bpy.app.handlers.frame_change_post.append(record)
    for forgets_samples in (False, True):
        seen.clear()
        scene.frame_set(1)
        yield from pause()
        stage.session().cache = None
        if forgets_samples:
            stage.inside("runtime.session").sessions.clear()
        bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
        yield from until(lambda: 62 in seen and not bpy.app.is_job_running("RENDER"))
        for frame in (60, 61, 62):
            t = (frame - 1) / 24
            rise = t - np.sin(np.sqrt(20) * t) / np.sqrt(20)
            assert abs(seen[frame] - expected(frame, 20) - rise) < 1e-4, seen
    bpy.app.handlers.frame_change_post.remove(record)


def an_example_is_built_and_plays():
    bpy.ops.springworks.add_example(example="SPRING_3D")
    yield from pause(2)
    weight = stage.session().poser.objects[0]
    before = weight.matrix_world.translation.copy()
    yield from press("SPACE")
    yield from until(lambda: window.scene.frame_current > 5)
    yield from press("SPACE")
    yield from picture("example")
    assert window.scene.name == "3D Spring" and weight.matrix_world.translation != before
