import bpy
import numpy as np
import pytest
from checkout import ROOT
from numpy.testing import assert_allclose
from stage import inside, problems


def bodies():
    found = [obj for obj in bpy.context.scene.objects if obj.springworks.body.role == "DYNAMIC"]
    return sorted(found, key=lambda obj: obj.name)


def poses(frame):
    bpy.context.scene.frame_set(frame)
    bones = [bone for obj in bpy.context.scene.objects if obj.pose for bone in obj.pose.bones]
    return np.array([obj.matrix_world for obj in bodies()] + [bone.matrix for bone in bones])


def open_sample(name):
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "sample_blends" / f"{name}.blend"))
    return bpy.context.scene


@pytest.mark.parametrize("name", inside("examples").EXAMPLES)
def test_each_sample_is_lit_and_moves_as_its_example_does(name):
    bpy.ops.springworks.add_example(example=name.upper())
    start, later = poses(1), poses(20)
    assert np.abs(later - start).max() > 0.1 and not problems()
    scene = open_sample(name)
    assert bpy.data.version[:2] == (4, 2) and len(bpy.data.scenes) == 1
    assert scene.camera and any(obj.type == "LIGHT" for obj in scene.objects)
    assert all(obj.active_material for obj in bodies())
    assert_allclose(poses(20), later, atol=1e-4)
    assert not problems()
    assert (ROOT / "docs/images/samples" / f"{name}.jpg").exists()


def test_the_swarm_has_twenty_live_pucks_for_two_minutes():
    scene = open_sample("puck_swarm")
    pucks = [obj for obj in bpy.data.objects if obj.name.startswith("Puck")]
    assert pucks == bodies() and len(pucks) == 20
    assert not any(puck.animation_data for puck in pucks)
    assert (scene.render.fps, scene.frame_end - scene.frame_start) == (24, 120 * 24)
