"""What the panel works out or points out for the user."""

import math

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import assign, cube, empty, hang, inside, join, path_of, problems, select, session


def lever(scene):
    """A bar 2 m long on a hinge at its left end, with a spring a quarter of the way along."""
    scene.use_gravity = False
    pivot, bar = empty("Pivot"), cube("Bar", (1, 0, 0))
    bar.scale = (2, 0.1, 0.1)
    select(bar, pivot)
    bpy.ops.springworks.add_joint(kind="HINGE")
    spring = join(cube("Hook", (0.5, 0, 2), role="ANCHOR"), bar, point_b=(-0.25, 0, 0))
    return bar, spring.springworks.link


def test_a_typed_frequency_is_the_one_at_which_a_lever_rings(scene):
    bar, link = lever(scene)
    assign(link, frequency=3, damping_ratio=0, rest_length=1.999)
    moved = ((2**2 + 0.1**2) / 12 + 1) / 0.5**2
    assert link.stiffness == pytest.approx(moved * (3 * math.tau) ** 2, rel=1e-5)
    assert link.frequency == pytest.approx(3)
    rise = 0.002 * (1 - np.cos(3 * math.tau * np.arange(12) / 24))
    assert_allclose(path_of(bar, range(1, 13))[:, 2], rise, atol=1e-5)


def test_a_millimetre_scene_is_told_of_its_gravity_and_mended_by_a_button(scene):
    hang()
    scene.unit_settings.scale_length = 0.001
    assert "0.00981 m/s²" in problems()[0] and not session().problems()[0].blocking
    bpy.ops.springworks.earth_gravity()
    assert scene.gravity.z == pytest.approx(-9810) and not problems()


def planks():
    row = [cube(f"Plank {i}", (i, 0, 0)) for i in (1, 2, 3)]
    for plank in row:
        plank.scale = (0.9, 0.5, 0.1)
    post = cube("Post", (0, 0, -1))
    post.scale.z = 4
    select(*row, post)
    return row


def test_a_chain_of_links_can_join_facing_ends(scene):
    planks()
    bpy.ops.springworks.link_selection(use_facing_ends=True, role_b="ANCHOR", display="NONE")
    links = [o.springworks.link for o in sorted(bpy.context.selected_objects, key=lambda o: o.name)]
    assert_allclose(
        [link.point_a for link in links], [(0.5, 0, 0.25), *[(0.5, 0, 0)] * 2], atol=1e-5
    )
    assert_allclose([link.point_b for link in links], [(-0.5, 0, 0)] * 3, atol=1e-5)
    assert links[-1].object_b.springworks.body.role == "ANCHOR" and not problems()


def test_hinged_planks_stay_end_to_end(scene):
    first, second, _ = planks()
    bpy.ops.springworks.link_selection(joint="HINGE")
    scene.frame_set(8)
    tip, tail = (
        np.array(o.matrix_world) @ (x / 1.8, 0, 0, 1) for o, x in ((first, 1), (second, -1))
    )
    assert_allclose(tip, tail, atol=1e-4)
    assert tip[2] < -0.2 and not problems()


def test_a_links_origin_follows_its_ends_unless_it_is_locked(scene):
    hook, _, link = hang("SPRING_3D")
    hook.location.x = 4
    scene.frame_set(2)
    assert link.location[:] == (2, 0, -1.5)
    link.lock_location[0], hook.location.x = True, 0
    scene.frame_set(3)
    assert link.location.x == 2


def test_a_compressed_coil_is_sized_as_it_is_at_rest(scene):
    _, weight, obj = hang("SPRING_3D")
    link = obj.springworks.link
    scene.frame_set(2)
    sizes = (link.radius, link.turns)
    link.rest_length, weight.location.z = 3, -1.9
    scene.frame_set(1)
    assert (link.radius, link.turns) == pytest.approx(sizes)


def test_the_start_pose_is_drawn_where_an_edit_in_mid_run_puts_it(scene):
    weight = hang("SPRING_3D")[1]
    scene.frame_set(10)
    weight.location.x = 2
    corners = inside("views.start_pose").start_box(weight).reshape(-1, 3)
    assert_allclose([corners.min(0), corners.max(0)], [(1.5, -0.5, -3.5), (2.5, 0.5, -2.5)])


def test_slow_playback_is_put_down_to_what_costs_most(scene, monkeypatch):
    pace, link = inside("ui.pace"), hang("SPRING_3D")[2]
    for frame in range(1, 9):
        scene.frame_set(frame)
    assert not pace.advice(scene, session(), pace.Costs(0.01, 0.01, 0.01))
    assert link.name in pace.advice(scene, session(), pace.Costs(0.1, 0.0, 0.0))
    assert "Line or None" in pace.advice(scene, session(), pace.Costs(0.0, 0.1, 0.0))
    monkeypatch.setattr(pace, "_SLACK", 0.0)
    assert "fps" in pace.hint(scene)
