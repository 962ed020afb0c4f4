import bpy
import numpy as np
import published
import pytest
from numpy.testing import assert_allclose
from stage import (
    assign,
    cube,
    empty,
    join,
    key,
    live_and_baked,
    matrices,
    path_of,
    problems,
    reopen,
    seconds,
    select,
)
from theory import G, drop, solve_line

FRAMES = np.arange(1, 26)
TIMES = seconds(FRAMES)


def joint(a, b, kind):
    select(b, a)
    bpy.ops.springworks.add_joint(kind=kind)
    return bpy.context.object


def swing(arm):
    """The place of a 1 m cube let go level with its pivot."""
    angle = solve_line(lambda t, a, _: G * arm * np.cos(a) / (arm**2 + 1 / 6), 0, 0, TIMES)
    return arm * np.stack([np.cos(angle), 0 * angle, -np.sin(angle)], axis=1)


@pytest.mark.parametrize("kind", ["BALL", "HINGE"])
def test_one_click_makes_a_pendulum_and_moving_the_joint_moves_its_pivot(
    each_backend, kind, tmp_path
):
    bob = cube("Bob", (2, 0, 0))
    pivot = joint(empty("Post"), bob, kind)
    assert (pivot.springworks.joint.kind, pivot.springworks.joint.object_a.name) == (kind, "Post")
    assert_allclose(live_and_baked(bob, FRAMES)[:, :3, 3], swing(2), atol=1e-5)
    pivot.location.x = 1
    assert_allclose(
        path_of(reopen(tmp_path)["Bob"], FRAMES), np.add(swing(1), (1, 0, 0)), atol=1e-5
    )


def test_a_slider_and_a_spring_share_a_body():
    post, block = empty("Post"), cube("Block", (3, 0, -4))
    joint(post, block, "SLIDER")
    link = join(post, block, stiffness=20, damping=2)
    expected = np.outer(5 + drop(TIMES, 20, 2, gravity=0.8 * G), (0.6, 0, -0.8))
    assert_allclose(path_of(block, FRAMES), expected, atol=1e-5)
    bpy.ops.springworks.carry_load()
    assert link.springworks.link.rest_length == pytest.approx(5 - 0.8 * G / 20)


def test_a_fixed_joint_follows_a_keyed_anchor_through_corners():
    arm, block = empty("Arm"), cube("Block", (2, 0, 0))
    key(arm, "location", {1: (0, 0, 0), 9: (1, 0, 1), 14: (0, 1, 0)}, "LINEAR")
    key(arm, "rotation_euler", {1: (0, 0, 0), 20: (1, 2, 0.5)})
    bpy.context.scene.frame_set(1)
    joint(arm, block, "FIXED")
    assert_allclose(
        path_of(block, FRAMES), (matrices(arm, FRAMES) @ (2, 0, 0, 1))[:, :3], atol=1e-5
    )


@pytest.mark.once
def test_the_published_closed_loop(scene):
    case, objects = published.load("mbs_a04_bricard"), {"world": cube("World", role="ANCHOR")}
    scene.gravity = case["gravity"]
    for b in case["bodies"]:
        objects[b["name"]] = cube(
            b["name"], b["pos"], role="DYNAMIC", use_inertia=True, inertia=b["inertia"]
        )
    for j in case["joints"]:
        hinge = joint(objects[j["a"]], objects[j["b"]], "HINGE")
        turn = type(hinge.location)(j["axis"]).to_track_quat("Z", "Y").to_euler()
        assign(hinge, location=j["point"], rotation_euler=turn)
    series = case["reference"]["series"][0]
    point = np.subtract(series["point"], objects[series["body"]].location)
    found = matrices(objects[series["body"]], 1 + 24 * np.array(case["reference"]["times"])) @ (
        *point,
        1,
    )
    assert not problems()
    assert_allclose(found[:, :3], series["values"], atol=1e-3)


def test_a_joint_that_has_lost_an_end_is_named_and_stops_the_bake():
    bob = cube("Bob", (2, 0, 0))
    joint(empty("Post"), bob, "HINGE").springworks.joint.object_a = None
    assert problems() == ['Joint "Hinge" has no end A. Pick another object or remove the joint.']
    select(bob)
    with pytest.raises(RuntimeError, match="no end A"):
        bpy.ops.springworks.bake(only_selected=True)


def test_a_slider_drops_onto_its_limit_and_shows_its_load(scene):
    scene.unit_settings.scale_length = 0.5
    block = cube("Block", (0, 0, -2), mass=3)
    slider = joint(empty("Post"), block, "SLIDER").springworks.joint
    assign(slider, use_limits=True, upper_shift=1.5)
    expected = -2 - np.minimum(G / 2 * TIMES**2, 1.5)
    assert_allclose(live_and_baked(block, FRAMES)[:, 2, 3], expected, atol=1e-5)
    scene.frame_set(25)
    assert_allclose(slider.reaction_force, (0, 0, 3 * G * 0.5), atol=1e-4)


def test_a_hinges_motor_follows_its_keys(scene):
    scene.use_gravity, wheel = False, cube("Wheel", (2, 0, 0))
    hinge = joint(empty("Post"), wheel, "HINGE")
    hinge.rotation_euler, hinge.springworks.joint.use_motor = (0, 0, 0), True
    key(hinge, "springworks.joint.motor_speed", {1: 0, 25: 4}, "LINEAR")
    angle = 2 * TIMES**2
    expected = 2 * np.stack([np.cos(angle), np.sin(angle), 0 * angle], axis=1)
    assert_allclose(path_of(wheel, FRAMES), expected, atol=1e-5)


def test_a_generic_joint_and_axis_locks_leave_only_what_is_free():
    block = cube("Block", (2, 0, 0), velocity=(1, 1, 0))
    generic = joint(empty("Post"), block, "GENERIC").springworks.joint
    assign(generic, shift_x="FREE", shift_z="LIMITED")
    expected = np.stack([2 + TIMES, 0 * TIMES, -np.minimum(G / 2 * TIMES**2, 1)], axis=1)
    assert_allclose(path_of(block, FRAMES), expected, atol=1e-5)
    block.springworks.body.lock_location[0] = True
    assert_allclose(path_of(block, FRAMES)[:, 0], 2, atol=1e-5)
