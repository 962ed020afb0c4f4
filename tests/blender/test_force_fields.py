"""Blender's own rigid body, in small steps, is the reference."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import assign, cube, key, live_and_baked, path_of, problems, reopen, seconds

FRAMES = range(1, 14)
START = (1.2, -0.5, 0.9)


def field(kind, location=(0, 0, 0), rotation=(0, 0, 0), **settings):
    bpy.ops.object.effector_add(type=kind, location=location, rotation=rotation)
    assign(bpy.context.object.field, **settings)
    return bpy.context.object


def both_paths(scene):
    """Of our body, and of Blender's."""
    scene.gravity = (0, 0, -1)
    ours, theirs = cube("Ours", START, role="DYNAMIC", mass=2), cube("Theirs", START)
    bpy.ops.rigidbody.object_add()
    assign(theirs.rigid_body, mass=2, linear_damping=0)
    scene.rigidbody_world.substeps_per_frame = 200
    paths = [(path_of(ours, [frame]), path_of(theirs, [frame])) for frame in FRAMES]
    return np.swapaxes(paths, 0, 1)[:, :, 0]


def assert_pushed_alike(ours, theirs, share=0.03):
    fall = np.subtract(START, np.outer(seconds(FRAMES) ** 2 / 2, (0, 0, 1)))
    push = np.abs(theirs - fall).max()
    assert push > 2e-3
    assert_allclose(ours, theirs, atol=share * push)


TUBE = {"falloff_type": "TUBE", "radial_falloff": 1, "use_radial_min": True, "radial_min": 0.3}
CASES = [
    ("WIND", {"strength": 60}),
    ("WIND", {"strength": 200, "flow": 0, "falloff_power": 1.5, **TUBE}),
    ("WIND", {"strength": 400, "falloff_type": "CONE", "radial_falloff": 0.5}),
    ("FORCE", {"strength": -90, "falloff_power": 1, "use_min_distance": True, "distance_min": 1}),
    ("FORCE", {"strength": 90, "shape": "LINE", "flow": 0.5}),
    ("FORCE", {"strength": 90, "use_gravity_falloff": True}),
    ("VORTEX", {"strength": 1.5}),
    ("VORTEX", {"strength": 40, "shape": "POINT"}),
    ("TURBULENCE", {"strength": 200, "size": 3}),
    ("TURBULENCE", {"strength": 200, "size": 2, "use_global_coords": True}),
    ("DRAG", {"linear_drag": 1.5, "quadratic_drag": 0.2}),
]


@pytest.mark.parametrize(("kind", "settings"), CASES)
def test_a_field_pushes_as_it_pushes_blenders_own_body(scene, kind, settings):
    field(kind, (0.1, 0.2, -0.3), (0.4, 0.3, 0), **settings)
    assert_pushed_alike(*both_paths(scene))
    assert not problems()


def test_a_field_follows_its_keys_and_is_baked(scene):
    wind = field("WIND", flow=0)
    key(wind, "field.strength", {1: 0, 13: 96}, "LINEAR")
    scene.use_gravity = False
    body = cube("Body", role="DYNAMIC", mass=2, field_weight=0.5)
    heights = live_and_baked(body, FRAMES)[:, 2, 3]
    assert_allclose(heights, 2 * seconds(FRAMES) ** 3 / 6, atol=1e-5)  # 8 N/s, halved, on 2 kg


def test_a_field_that_is_added_edited_moved_or_deleted_is_noticed(scene):
    scene.use_gravity = False
    body = cube("Body", role="DYNAMIC", collision_shape="SPHERE")
    cube("Floor", (0, 0, -9), role="ANCHOR", collision_shape="BOX")

    def pushed():
        return path_of(body, [13])[0] / 0.125

    assert not pushed().any()
    wind = field("WIND", strength=24, flow=0)
    assert_allclose(pushed(), (0, 0, 1), atol=1e-4)
    wind.field.strength = 48
    assert_allclose(pushed(), (0, 0, 2), atol=1e-4)
    wind.rotation_euler.y = np.pi / 2
    assert_allclose(pushed(), (2, 0, 0), atol=1e-4)
    bpy.data.objects.remove(wind)
    assert not pushed().any()


def test_a_body_of_format_1_keeps_its_motion_in_a_wind(scene, tmp_path):
    scene.use_gravity = False
    field("WIND", strength=50)
    cube("Old", role="DYNAMIC").springworks.version = 1
    old, new = reopen(tmp_path)["Old"], cube("New", role="DYNAMIC")
    assert not path_of(old, [9]).any() and path_of(new, [9])[0, 2] > 0.05


def test_other_fields_and_a_wind_without_drag_are_noted(scene):
    body = cube("Body", role="DYNAMIC")
    field("MAGNET").name = "Magnet"
    scene.springworks.wind = (1, 0, 0)
    wind, magnet = problems()
    assert '"Body", whose drag is 0' in wind and '"Magnet" pushes no body' in magnet
    assign(body.springworks.body, drag=1, field_weight=0)
    assert not problems()
