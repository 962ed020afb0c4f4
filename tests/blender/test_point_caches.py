"""Sampling leaves Blender's own simulations as they would be without Springworks."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import assign, cube, empty, hang, key, path_of, problems, seconds
from theory import G, solve_line

FRAMES = range(1, 21)


def falling_sheet(kind):
    """The sheet, and an empty on one of its corners."""
    bpy.context.scene.frame_end = FRAMES[-1]
    bpy.ops.mesh.primitive_plane_add(location=(1, 1, 0))
    sheet, corner = bpy.context.object, empty("Corner")
    modifier = sheet.modifiers.new("Sheet", kind)
    modifier.point_cache.frame_end = 40
    if kind == "SOFT_BODY":
        modifier.settings.use_goal = False
    assign(corner, parent=sheet, parent_type="VERTEX")
    fall = path_of(corner, FRAMES)
    assert fall[-1, 2] < -0.5
    bpy.context.scene.frame_set(1)
    return sheet, corner, fall


@pytest.mark.parametrize(("kind", "noun"), [("CLOTH", "cloth"), ("SOFT_BODY", "soft body")])
def test_a_hook_on_a_sheet_waits_for_its_bake_and_then_follows(kind, noun):
    sheet, corner, fall = falling_sheet(kind)
    _, weight, _ = hang(hook=corner, damping=0)
    assert f"Bake the {noun} first" in problems()[0]
    with pytest.raises(RuntimeError, match=f"Bake the {noun} first"):
        bpy.ops.springworks.bake()
    assert np.array_equal(path_of(corner, FRAMES), fall)
    with bpy.context.temp_override(point_cache=sheet.modifiers[0].point_cache):
        bpy.ops.ptcache.bake(bake=True)
    times = seconds(FRAMES)
    pull = lambda t, z, v: 20 * (np.interp(t, times, fall[:, 2]) - 3 - z) - G  # noqa: E731
    assert_allclose(path_of(weight, FRAMES)[:, 2], solve_line(pull, -3, 0, times), atol=2e-3)
    assert not problems()
    assert_allclose(path_of(corner, FRAMES), fall, atol=1e-6)


@pytest.mark.parametrize("use", ["parent", "collider", "beside a driver of the scene"])
def test_other_uses_leave_unbaked_cloth_as_it_was(scene, use):
    sheet, corner, fall = falling_sheet("CLOTH")
    hook, weight, _ = hang()
    if use == "parent":
        hook.parent = sheet
        key(hook, "location", {1: 0, 20: 1}, index=0)
    elif use == "collider":
        assign(sheet.springworks.body, role="ANCHOR", collision_shape="BOX")
        assign(scene.springworks, use_start_frame=True, start_frame=5)
        cube("Crate", (9, 9, 9), role="DYNAMIC", collision_shape="BOX")
    else:
        driver = hook.driver_add("location", 0).driver
        driver.expression = "var / 20"
        target = driver.variables.new().targets[0]
        assign(target, id_type="SCENE", id=scene, data_path="frame_current_final")
    assert_allclose(path_of(corner, FRAMES), fall, atol=1e-6)
    bpy.ops.springworks.bake()
    assert_allclose(path_of(corner, FRAMES[::-1])[::-1], fall, atol=1e-6)
    assert path_of(weight, [12])[0, 2] < -3.1
