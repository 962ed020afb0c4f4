"""Runs `drive.py` in a desktop Blender: the one named by BLENDER, or `blender` on the PATH."""

import os
import shutil
import subprocess
import sys

import checkout
import pytest
import zips

STEPS = [
    "main_job.clicking_a_kind_links_the_selection",
    "main_job.playing_moves_the_weight",
    "main_job.a_changed_value_shows_and_can_be_undone",
    "main_job.a_long_jump_holds_the_pose_and_catches_up",
    "main_job.escape_cancels_a_bake",
    "main_job.a_bake_finishes",
    "main_job.a_render_with_a_cold_cache_has_the_true_poses",
    "seeing.links_are_coloured_by_their_tension",
    "seeing.an_end_is_dragged_by_its_handle_and_undone",
    "seeing.the_path_follows_a_dragged_number",
    "seeing.arrows_point_along_velocity_and_force",
    "seeing.joints_show_their_limits",
    "seeing.collision_shapes_are_outlined_where_they_are",
    "seeing.every_graph_draws_and_the_playhead_moves",
    "seeing.an_export_can_be_cancelled_or_finish",
    "asking.a_mode_plays_and_a_response_is_plotted",
    "asking.a_fit_is_chosen_by_a_right_click_stopped_run_and_undone",
    "asking.a_sweep_stands_beside_a_graph_with_a_reference",
    "posing.spring_bones_play_and_show_their_capsules_and_limits",
    "machinery.gears_ropes_and_cones_are_drawn_and_undone",
    "panels.every_panel_and_menu_draws",
    "main_job.an_example_is_built_and_plays",
]


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    blender = os.environ.get("BLENDER") or shutil.which("blender")
    if not blender:
        pytest.skip("no desktop Blender: put one on the PATH, or name it in BLENDER")
    screen, folder = [], tmp_path_factory.mktemp("window")
    if sys.platform == "linux" and shutil.which("xvfb-run"):
        screen = ["xvfb-run", "-a", "-s", f"-screen 0 1600x1000x24 -fbdir {folder}"]
    elif sys.platform == "linux" and not os.environ.get("DISPLAY"):
        pytest.skip("no display, and no xvfb-run to make one")
    shutil.unpack_archive(
        zips.plain(folder), folder / "extensions" / "user_default" / "springworks"
    )
    variables = {"BLENDER_USER_RESOURCES": str(folder), "SPRINGWORKS_BACKEND": "numpy"}
    options = [
        "--enable-event-simulate",
        "-p",
        "0",
        "0",
        "1600",
        "1000",
        "--python",
        "tests/window/drive.py",
    ]
    done = subprocess.run(
        [*screen, blender, *options, "--", folder, *STEPS],
        cwd=checkout.ROOT,
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        timeout=400,
    )
    return done.stdout + done.stderr


@pytest.mark.parametrize("step", STEPS)
def test_step(log, step):
    assert f"PASSED {step}" in log, log


def test_nothing_raised(log):
    assert "Traceback" not in log and "FINISHED ALL" in log, log
