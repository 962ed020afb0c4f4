import sys

import bpy
from checkout import MODULE
from numpy.testing import assert_array_equal
from stage import hang, key, matrices, problems


def test_examples_leave_the_open_scene_as_it_was(scene):
    hook, weight, link = hang()
    key(hook, "location", {1: 0, 20: 1}, index=0)
    scene.cursor.location, scene.gravity = (1, 2, 3), (0, 0, -3)
    before, objects = matrices(weight, [1, 15]), set(scene.objects)
    for name in ("ORBITS", "FLYBALL_GOVERNOR", "ORBITS"):
        bpy.ops.springworks.add_example(example=name)
        assert objects.isdisjoint(bpy.context.scene.objects) and not problems()
    assert len(bpy.data.scenes) == 4
    bpy.context.window.scene = scene
    assert set(scene.objects) == objects and bpy.context.selected_objects == [link]
    assert (scene.frame_current, scene.camera, scene.world) == (15, None, None)
    assert_array_equal(matrices(weight, [1, 15]), before)


def test_no_module_keeps_the_context_which_is_a_stand_in_while_a_window_imports_it():
    for name, module in sys.modules.items():
        if name.startswith(MODULE):
            assert not any(value is bpy.context for value in vars(module).values()), name
