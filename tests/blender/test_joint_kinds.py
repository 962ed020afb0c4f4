import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import (
    assign,
    cube,
    empty,
    inside,
    key,
    live_and_baked,
    matrices,
    problems,
    seconds,
    select,
    session,
)
from theory import G

FRAMES = np.arange(1, 14)
TIMES = seconds(FRAMES)


def joint(a, b, kind, **settings):
    select(b, a)
    bpy.ops.springworks.add_joint(kind=kind)
    assign(bpy.context.object.springworks.joint, **settings)
    return bpy.context.object


def turn_about_z(found):
    return np.unwrap(np.arctan2(found[:, 1, 0], found[:, 0, 0]))


def test_a_cylinder_drops_on_its_spring_while_it_turns():
    block = cube("Block", (0, 0, -2), angular_velocity=(0, 0, 3))
    joint(empty("Post"), block, "CYLINDER", stiffness=6)
    found = matrices(block, FRAMES)
    assert_allclose(found[:, 2, 3], -2 - G / 6 * (1 - np.cos(np.sqrt(6) * TIMES)), atol=1e-5)
    assert_allclose(turn_about_z(found), 0.5 * np.sin(6 * TIMES), atol=1e-5)


def test_a_servo_drives_a_screw_by_its_keys_in_the_scenes_units(scene):
    scene.unit_settings.scale_length = 0.5
    nut = cube("Nut", (0, 0, 2))
    screw = joint(empty("Post"), nut, "SCREW", pitch=0.2, motor_force=1e4)
    key(screw, "springworks.joint.motor_target", {1: 0, 13: 8})
    share = TIMES / TIMES[-1]
    angle = 8 * share**2 * (3 - 2 * share)
    assert_allclose(live_and_baked(nut, FRAMES)[:, 2, 3], 2 + 0.2 * angle / (2 * np.pi), atol=1e-5)


def test_a_new_universal_joint_passes_the_turn_of_its_shaft_on(scene):
    scene.use_gravity, shaft, block = False, empty("Shaft"), cube("Block", (0, 0, -2))
    key(shaft, "rotation_euler", {1: 0, 13: 2}, "LINEAR", index=2)
    joint(shaft, block, "UNIVERSAL")
    assert_allclose(turn_about_z(matrices(block, FRAMES)), 4 * TIMES, atol=1e-4)


def test_typing_a_cone_and_twist_limits_turns_them_on(scene):
    scene.use_gravity = False
    swung, spun = cube("Swung", (0, 0, -2), velocity=(4, 0, 0)), cube("Spun", (5, 0, 2))
    spun.springworks.body.angular_velocity = (0, 0, 4)
    joint(empty("Post"), swung, "BALL", cone=0.3)
    joint(empty("Other", (5, 0, 0)), spun, "BALL", twist_limits=(-0.1, 0.5))
    assert matrices(swung, [13])[0, 0, 3] == pytest.approx(2 * np.sin(0.3), abs=1e-4)
    assert_allclose(turn_about_z(matrices(spun, FRAMES)), np.minimum(4 * TIMES, 0.5), atol=1e-4)


@pytest.mark.once
def test_a_hinge_stops_after_several_turns(scene):
    scene.use_gravity, wheel = False, cube("Wheel", angular_velocity=(0, 0, 48))
    joint(empty("Post"), wheel, "HINGE", use_limits=True, upper_angle=15).rotation_euler = (0, 0, 0)
    assert_allclose(turn_about_z(matrices(wheel, FRAMES)), np.minimum(48 * TIMES, 15), atol=1e-4)


def test_every_kind_ignores_the_settings_of_others_and_has_marks():
    everything = {"use_limits": True, "motor_target": 0, "cone": 1, "twist_limits": (-1, 1)}
    made = joint(empty("Post"), cube("Block", (2, 0, 0)), "BALL", damping=1, **everything)
    for kind in inside("properties.joint_kinds").JOINT_KINDS:
        made.springworks.joint.kind = kind
        assert not problems()
        joints = inside("views.rig").rig_of(session()).joints
        frames = np.tile(np.eye(4), (1, 2, 1, 1))
        marks = inside("views.joint_marks").marks_of(joints, frames, np.ones((1, 3)), np.ones(1))
        assert all(np.isfinite(part).all() for part in marks)
        assert bool(len(marks.axes)) == (kind not in ("FIXED", "GENERIC"))


@pytest.mark.once
def test_a_servo_reports_the_torque_and_power_that_its_cyclic_keys_take(scene):
    scene.use_gravity, wheel = False, cube("Wheel", use_inertia=True, inertia=(2, 2, 2))
    hinge = joint(empty("Post"), wheel, "HINGE")
    (curve,) = key(hinge, "springworks.joint.motor_target", {1: 0, 25: 3, 49: 0})
    curve.modifiers.new("CYCLES")
    for frame in (10, 14, 20, 62):
        scene.frame_set(frame)
        loads, share = hinge.springworks.loads, (frame - 1) / 24 % 1
        torque, speed = 2 * 3 * (6 - 12 * share), 3 * 6 * share * (1 - share)
        assert loads.motor_force == pytest.approx(torque, rel=1e-5)
        assert loads.motor_power == pytest.approx(torque * speed, rel=1e-5)
