"""Uses the add-on in a real window. Each step yields to let Blender's event loop run."""

import os
import shutil
import sys
import time
import traceback
from pathlib import Path

import bpy
import numpy as np

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent / "support"), str(HERE.parents[1] / "tools")]
import checkout  # noqa: E402
import stage  # noqa: E402

FOLDER, *STEPS = sys.argv[sys.argv.index("--") + 1 :]
manager = bpy.context.window_manager
window = manager.windows[0]
area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
view, sidebar = (next(r for r in area.regions if r.type == kind) for kind in ("WINDOW", "UI"))
MIDDLE = (view.x + view.width // 3, view.y + view.height // 2)


def press(key, at=MIDDLE, **modifiers):
    for kind, value in (("MOUSEMOVE", "NOTHING"), (key, "PRESS"), (key, "RELEASE")):
        window.event_simulate(kind, value, x=at[0], y=at[1], **modifiers)
        yield


def until(condition, seconds=90):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "it never happened"
        yield


def pause(ticks=4):
    for _ in range(ticks):
        area.tag_redraw()
        yield


def picture(name):
    yield from pause()
    for screen in Path(FOLDER).glob("Xvfb_screen*"):  # for a person to look at
        shutil.copy(screen, f"{FOLDER}/{name}.xwd")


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
    stage.select(stage.cube("Weight", (0, 0, -3)), stage.cube("Hook", size=0.5))
    area.spaces[0].show_region_ui = True
    area.spaces[0].region_3d.view_location.z = -2
    yield from pause()
    sidebar.active_panel_category = "Springworks"
    yield from pause()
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
    link().stiffness = 40
    yield from until(lambda: abs(height() - expected(12, 40)) < 1e-5, 5)
    bpy.ops.ed.undo_push(message="After")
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


def every_panel_draws():
    stage.select(link().id_data)
    yield from picture("panel")
    panels = [kind for kind in stage.inside("ui").CLASSES if issubclass(kind, bpy.types.Panel)]
    for kind in reversed(panels):
        bpy.utils.unregister_class(kind)
    for kind in panels:  # the same drawing, unfolded
        parent = getattr(kind, "bl_parent_id", "")
        options = {"bl_options": set(), "bl_parent_id": parent and f"{parent}_open"}
        bpy.utils.register_class(type(f"{kind.__name__}_open", (kind,), options))
    body = bpy.data.objects["Weight"].springworks.body
    for settings in (link(), body, window.scene.springworks):
        stage.assign(settings, **{name: True for name in dir(settings) if name.startswith("use_")})
    for kind in link().bl_rna.properties["kind"].enum_items[1:]:
        link().kind = kind.identifier
        if kind.identifier == "CUSTOM":
            bpy.ops.springworks.new_curve()
            yield from picture("custom")
        yield from pause(2)
    link().object_a = None
    yield from picture("problem")
    assert "has no end A" in stage.session().problems()[0].message
    for name in ("Weight", "Hook", "Light"):
        stage.select(bpy.data.objects[name])
        yield from picture(name)
    assert not bpy.data.objects["Light"].is_property_set("springworks")
    stage.select(bpy.data.objects["Weight"], bpy.data.objects["Hook"])
    bpy.ops.springworks.add_joint()
    yield from picture("joint")
    bpy.ops.wm.call_menu(name="SPRINGWORKS_MT_add")
    yield from pause()


def all_steps():
    bpy.ops.preferences.addon_enable(module=checkout.MODULE)
    for name in STEPS:
        try:
            yield from globals()[name]()
            print(f"PASSED {name}", flush=True)
        except Exception:
            traceback.print_exc()
    print("FINISHED ALL", flush=True)
    os._exit(0)


def tick(steps=all_steps()):  # noqa: B008
    with bpy.context.temp_override(window=window, area=area, region=view):
        next(steps)
    return 0.1


bpy.app.timers.register(tick, first_interval=2, persistent=True)
