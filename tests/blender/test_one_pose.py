"""However a frame is reached, it has the same pose."""

import os
import subprocess
import sys

import bpy
import checkout
import hooks
import numpy as np
import pytest
from hooks import KEYS, hanging_from
from numpy.testing import assert_allclose
from stage import (
    assign,
    hang,
    inside,
    key,
    matrices,
    path_of,
    problems,
    reopen,
    seconds,
    session,
    tumbler,
)
from theory import G, drop


def forget():
    inside("runtime.session").sessions.clear()


@pytest.fixture(params=["sharp", "smooth"])
def swing(request, scene):
    """The weight, and a function from frames to where SciPy has it."""
    hook, weight, _ = hang()
    keys = KEYS if request.param == "sharp" else {1: (0, 0, 0), 13: (1, 0, 0.5)}
    key(hook, "location", keys, "LINEAR" if request.param == "sharp" else "BEZIER")
    scene.frame_end = 24
    return weight, lambda frames: hanging_from(getattr(hooks, request.param)(keys), frames)


def test_playing_dropping_scrubbing_and_jumping_agree_exactly(each_backend):
    hook, weight, link = tumbler()
    key(hook, "location", KEYS, "LINEAR")
    assign(link.springworks.link, use_break_stretch=True, break_stretch=0.9)
    frames = np.array([*range(1, 60), 17.25, 40.5, 200])
    played = matrices(weight, frames)
    for order in ([61, 60, 3, 59], range(0, 59, 7), range(61, -1, -1)):
        forget()
        assert np.array_equal(matrices(weight, frames[list(order)]), played[list(order)])


def test_subframes_are_simulated_not_interpolated():
    _, weight, _ = hang("SPRING_3D", stiffness=2000)
    frames = [30.5, 4.25, 30.75, 29.5]
    assert_allclose(path_of(weight, frames)[:, 2], -3 - drop(seconds(frames), 2000), atol=1e-6)


def set_up_render(scene):
    bpy.ops.object.camera_add(location=(0, -9, -3), rotation=(np.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    scene.world = bpy.data.worlds.new("Sky")
    assign(scene.render, engine="CYCLES", resolution_x=48, resolution_y=48, film_transparent=True)
    assign(scene.render, use_motion_blur=True, motion_blur_shutter=1.0)
    assign(scene.cycles, samples=8, use_denoising=False, device="CPU")
    scene.view_layers.new("Second")


def pixels(path):
    return np.array(bpy.data.images.load(str(path)).pixels).reshape(-1, 4)[:, 3]


def still(scene, frame, path):
    scene.frame_set(frame)
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    return pixels(path)


def test_stills_animations_and_the_bake_render_the_same_pixels(scene, swing, tmp_path):
    weight, expected = swing
    set_up_render(scene)
    seen = []

    def record(scene, graph):
        if graph.mode == "RENDER":
            seen.append(
                (scene.frame_current_final, *weight.evaluated_get(graph).matrix_world.translation)
            )

    assign(scene.springworks, use_start_frame=True, start_frame=1)
    assign(scene, frame_start=8, frame_end=10)
    scene.render.filepath = str(tmp_path / "film")
    bpy.app.handlers.frame_change_post.append(record)
    forget()
    bpy.ops.render.render(animation=True)
    bpy.app.handlers.frame_change_post.remove(record)
    frames, order = np.unique([row[0] for row in seen], return_inverse=True)
    assert 9.5 in frames
    assert_allclose(np.array(seen)[:, 1:], expected(frames)[order], atol=1e-4)

    film = pixels(tmp_path / "film0009.png")
    assert np.abs(film - pixels(tmp_path / "film0010.png")).max() > 0.2
    assert np.array_equal(still(scene, 9, tmp_path / "still.png"), film)
    bpy.ops.springworks.bake(frame_start=7, frame_end=11, step=0.5)
    assert np.array_equal(still(scene, 9, tmp_path / "baked.png"), film)


def in_a_fresh_process(code, with_addon=True):
    start = f"import sys; sys.path.append({str(checkout.ROOT / 'tools')!r}); import checkout\n"
    start += "checkout.enable_checkout()\n" if with_addon else "checkout.clean_profile()\n"
    program = f"{start}import bpy\n{code}\ncheckout.leave(0)"
    plain = os.environ | {"SPRINGWORKS_BACKEND": "numpy"}  # a new profile would have to compile
    done = subprocess.run(
        [sys.executable, "-c", program], env=plain, capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stderr
    return done


def test_no_stepper_is_imported_until_there_is_something_to_simulate():
    code = """
for role in ("NONE", "DYNAMIC"):
    bpy.data.objects["Cube"].springworks.body.role = role
    bpy.context.scene.frame_set(2)
    print(role, f"{checkout.MODULE}.physics_core.steppers" in sys.modules)
"""
    assert "NONE False\nDYNAMIC True" in in_a_fresh_process(code).stdout


def test_a_farm_renders_the_same_frame(scene, swing, tmp_path, monkeypatch):
    monkeypatch.setenv("SPRINGWORKS_BACKEND", "numpy")
    weight, expected = swing
    set_up_render(scene)
    here = still(scene, 20, tmp_path / "here.png")
    scene.frame_set(5)
    scene.render.filepath = str(tmp_path / "farm.png")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "job.blend"))
    in_a_fresh_process(
        f"bpy.ops.wm.open_mainfile(filepath={str(tmp_path / 'job.blend')!r})\n"
        "bpy.context.scene.frame_current = 20\nbpy.ops.render.render(write_still=True)"
    )
    assert np.array_equal(pixels(tmp_path / "farm.png"), here)
    assert_allclose(path_of(weight, [20]), expected([20]), atol=1e-4)


def test_a_job_with_its_own_first_frame_does_not_restart_the_motion(swing, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["blender", "-b", "job.blend", "-s", "15", "-a"])
    weight = reopen(tmp_path)["Weight"]
    bpy.context.scene.frame_start = 15
    assert_allclose(path_of(weight, [20]), swing[1]([20]), atol=1e-4)


def test_without_the_addon_a_live_file_rests_and_a_baked_one_plays(scene, swing, tmp_path):
    scene.frame_set(15)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "live.blend"))
    bpy.ops.springworks.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "baked.blend"))
    done = in_a_fresh_process(
        "for name in ('live', 'baked'):\n"
        f"    bpy.ops.wm.open_mainfile(filepath={str(tmp_path)!r} + f'/{{name}}.blend')\n"
        "    bpy.context.scene.frame_set(20)\n"
        "    print('AT', *bpy.data.objects['Weight'].matrix_world.translation)\n"
        "    bpy.ops.wm.save_mainfile()",
        with_addon=False,
    )
    found = [line.split()[1:] for line in done.stdout.splitlines() if line.startswith("AT")]
    assert_allclose(np.array(found, dtype=float), [(0, 0, -3), *swing[1]([20])], atol=1e-4)
    for name in ("live", "baked"):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / f"{name}.blend"))
        bpy.ops.springworks.free_bake()
        assert_allclose(path_of(bpy.data.objects["Weight"], [30]), swing[1]([30]), atol=1e-4)


EXPORTS = {
    "abc": ("wm.alembic_export", "wm.alembic_import", {}, {}),
    "usdc": ("wm.usd_export", "wm.usd_import", {"export_animation": True}, {}),
    "glb": ("export_scene.gltf", "import_scene.gltf", {}, {}),
    "fbx": (
        "export_scene.fbx",
        "import_scene.fbx",
        {
            "bake_anim_simplify_factor": 0,
            "bake_anim_use_all_actions": False,
            "bake_anim_use_nla_strips": False,
        },
        {"anim_offset": 0},
    ),
}


def operator(name):
    return getattr(getattr(bpy.ops, name.split(".")[0]), name.split(".")[1])


@pytest.mark.parametrize("suffix", EXPORTS)
def test_exports_carry_the_motion(swing, tmp_path, suffix):
    swing[0].data.name = "Weight"  # USD may name the object after its mesh
    write, read, write_options, read_options = EXPORTS[suffix]
    if suffix in ("glb", "fbx"):
        bpy.ops.springworks.bake()
    path, frames = str(tmp_path / f"out.{suffix}"), range(1, 25)
    operator(write)(filepath=path, **write_options)
    bpy.ops.wm.read_homefile(use_empty=True)
    operator(read)(filepath=path, **read_options)
    weight = bpy.data.objects["Weight"]
    if suffix == "glb":  # each action comes in as a muted track, and only the first is played
        inside("compat").assign_action(weight.animation_data, bpy.data.actions[-1], "")
    assert_allclose(path_of(weight, frames), swing[1](frames), atol=1e-4)


@pytest.mark.parametrize(("fps", "base"), [(60, 1), (30, 1.001), (8, 1)])
@pytest.mark.parametrize("start", [1, 1001, -20])
def test_the_frame_rate_and_start_change_only_the_sampling(scene, fps, base, start):
    _, weight, _ = hang()
    scene.frame_set(9)
    assign(scene.render, fps=fps, fps_base=base)
    if start < 0:
        assign(scene.springworks, use_start_frame=True, start_frame=start)
    else:
        assign(scene, frame_end=start + 100, frame_start=start)
    steps = np.arange(-2, 40)
    expected = -3 - drop(np.maximum(steps, 0) * base / fps, 20, 2)
    assert_allclose(path_of(weight, start + steps)[:, 2], expected, rtol=0, atol=1e-5)


def test_time_remapping_slows_the_weight_with_its_hook(scene, swing):
    weight, expected = swing
    assign(scene.render, frame_map_old=100, frame_map_new=200)
    frames = np.arange(2, 25)
    assert_allclose(path_of(weight, frames), expected(frames / 2), atol=1e-4)
    bpy.ops.springworks.bake()
    assert_allclose(path_of(weight, frames), expected(frames / 2), atol=1e-4)


def test_with_a_unit_scale_the_numbers_shown_are_the_numbers_used(scene):
    scene.unit_settings.scale_length = 0.01
    scene.gravity.z = -981  # shown as 9.81 m/s²
    _, weight, link = hang("CUSTOM", stiffness=0, cubic_stiffness=1000, damping=9, rest_length=50)
    expected = -(50 + 100 * (G / 1000) ** (1 / 3))
    assert path_of(weight, [200])[0, 2] == pytest.approx(expected, abs=1e-4)
    assert link.springworks.link.tension == pytest.approx(G, abs=1e-4)


@pytest.mark.once
def test_ten_thousand_frames(scene):
    scene.frame_end = 10_000
    hook, weight, _ = hang("SPRING_3D")
    key(hook, "location", {1: 0, 10_000: 0}, index=0)
    frames = [10_000, 5000.5, 9999]
    assert_allclose(path_of(weight, frames)[:, 2], -3 - drop(seconds(frames), 20), atol=1e-4)


def test_preroll_and_time_scale(scene):
    _, weight, _ = hang()
    assign(scene.springworks, preroll=12, time_scale=0.5)
    frames = np.arange(1, 30)
    assert_allclose(
        path_of(weight, frames)[:, 2], -3 - drop(seconds(frames + 12) / 2, 20, 2), atol=1e-5
    )


def test_settle_starts_at_rest_and_keeps_the_modeled_pose(scene, each_backend):
    _, weight, _ = hang("SPRING_3D")
    scene.springworks.settle = True
    assert_allclose(path_of(weight, [1, 2, 40])[:, 2], -3 - G / 20, atol=1e-6)
    scene.springworks.settle = False
    assert path_of(weight, [1]).tolist() == [[0, 0, -3]]
    assert not problems()


def test_catching_up_in_slices_holds_the_last_pose_and_ends_at_the_true_one(scene):
    """What a window does after a jump. tests/window has the same through real key presses."""
    _, weight, _ = tumbler()
    expected = matrices(weight, [120])[0]
    forget()
    held, slices = matrices(weight, [3])[0], 0
    with inside("runtime.handlers").exclusively():
        scene.frame_set(120)
        session().show(scene, patience=0)
        scene.frame_set(3)
        session().show(scene, patience=0)
        assert not session().is_stale
        scene.frame_set(120)
        session().show(scene, patience=0)
        while session().is_stale:
            assert np.array_equal(weight.matrix_basis, held)
            session().show(scene, patience=0.002)
            slices += 1
    assert slices > 0 and np.array_equal(weight.matrix_basis, expected)
