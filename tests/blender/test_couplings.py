import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import assign, cube, empty, key, live_and_baked, matrices, problems, seconds, select
from theory import G

FRAMES = np.arange(1, 8)
TIMES = seconds(FRAMES)


def disc(name, radius, at=(0, 0, 0), turn=(0, 0, 0), **body):
    bpy.ops.mesh.primitive_cylinder_add(radius=radius, depth=0.1, location=at, rotation=turn)
    bpy.context.object.name = name
    assign(bpy.context.object.springworks.body, role="DYNAMIC", **body)
    return bpy.context.object


def hinge(a, b, like=None, kind="HINGE", **settings):
    """On the Z axis of an object, which is B unless told otherwise."""
    select(b, a)
    bpy.ops.springworks.add_joint(kind=kind)
    made, like = bpy.context.object, like or b
    assign(made, location=like.location, rotation_euler=like.rotation_euler)
    assign(made.springworks.joint, **settings)
    return made


def couple(a, b, kind="GEARS", **settings):
    select(b, a)
    bpy.ops.springworks.add_coupling(kind=kind)
    assign(bpy.context.object.springworks.coupling, **settings)
    return bpy.context.object


def turned(obj):
    found = matrices(obj, FRAMES)
    return np.unwrap(np.arctan2(found[:, 1, 0], found[:, 0, 0]))


def frame():
    made = empty("Frame")
    made.springworks.body.role = "ANCHOR"
    return made


def test_a_motor_feels_the_inertia_behind_gears_measured_from_their_meshes(each_backend):
    held = frame()
    solid = {"use_inertia": True, "collision_shape": "SPHERE"}
    small = disc("Small", 0.6, inertia=(1, 1, 1), **solid)
    large = disc("Large", 1.6, (2, 0, 0), inertia=(9, 9, 18), **solid)
    hinge(held, small, use_motor=True, motor_speed=100, motor_force=30), hinge(held, large)
    gears = couple(small, large).springworks.coupling
    assert (gears.radius_a, gears.radius_b) == pytest.approx((0.5, 1.5))
    live_and_baked(large, FRAMES)
    assert_allclose(turned(large), -30 / (1 + 18 / 9) * TIMES**2 / 2 / 3, atol=1e-5)
    assert not problems()


@pytest.mark.parametrize("flipped", ["nothing", "axis", "ends"])
def test_teeth_give_the_same_motion_however_the_joints_were_made(flipped):
    held, small, large = frame(), disc("Small", 1), disc("Large", 2, (3, 0, 0))
    first = hinge(held, small, use_motor=True, motor_speed=3, motor_force=1e9)
    second = hinge(large, held, large) if flipped == "ends" else hinge(held, large)
    second.rotation_euler.x = np.pi * (flipped == "axis")
    gears = couple(first, second, teeth_a=10, teeth_b=30).springworks.coupling
    for settings, speed in (({}, -1), ({"kind": "BELT"}, 1), ({"reverse": True}, -1)):
        assign(gears, **settings)
        assert_allclose(turned(large), speed * TIMES, atol=1e-5)
    gears.ratio = 2
    assert_allclose(turned(large), (6 if flipped == "nothing" else -6) * TIMES, atol=1e-5)


def test_a_falling_rack_spins_its_pinion_in_the_scenes_units(scene):
    scene.unit_settings.scale_length, scene.gravity = 0.5, (0, -G, 0)
    held, rack = frame(), cube("Rack", (2, 0, 0), role="DYNAMIC")
    pinion = disc("Pinion", 2, use_inertia=True, inertia=(2, 2, 3))
    slider = hinge(held, rack, kind="SLIDER")
    slider.rotation_euler.x = np.pi / 2
    made = couple(slider, hinge(held, pinion))
    for settings in ({}, {"teeth_b": 40, "tooth_pitch": np.pi / 10}):
        assign(made.springworks.coupling, **settings)
        assert_allclose(matrices(rack, FRAMES)[:, 1, 3], -G / 8 * TIMES**2, atol=1e-5)
        assert_allclose(turned(pinion), -G / 16 * TIMES**2, atol=1e-5)


def test_a_planetary_set_with_its_sun_on_the_frame_follows_willis():
    held, sun, arm = frame(), disc("Sun", 1), disc("Arm", 0.2)
    planet = disc("Planet", 1.5, (2.5, 0, 0))
    driven, carried, spun = hinge(held, sun, motor_force=1e9), hinge(held, arm), hinge(arm, planet)
    key(driven, "springworks.joint.motor_target", {1: 0, 25: 10}, "LINEAR")
    couple(driven, spun)
    couple(carried, spun, "RING")
    assert_allclose(turned(arm), 10 / (1 + 4) * TIMES, atol=1e-5)
    assert_allclose(turned(planet), -10 / 3 * TIMES, atol=1e-5)
    assert_allclose(driven.springworks.joint.reaction_force[2], G, rtol=1e-4)


def test_a_differentials_cage_turns_at_the_mean_of_its_wheels():
    held, cage, spider = frame(), disc("Cage", 0.1), disc("Spider", 1, (1, 0, 0), (0, np.pi / 2, 0))
    hinge(held, cage)
    pin = hinge(cage, spider)
    for height, speed in ((1, 5), (-1, 1)):
        motor = {"use_motor": True, "motor_speed": speed, "motor_force": 1e9}
        couple(hinge(held, disc("Side", 1, (0, 0, height)), **motor), pin)
    assert_allclose(turned(cage), 3 * TIMES, atol=1e-5)


def test_a_universal_joint_finds_its_place_between_shafts_and_ripples():
    held, bend = frame(), 0.5
    first = disc("First", 0.1, (0, 0, -1))
    second = disc("Second", 0.1, (np.sin(bend), 0, np.cos(bend)), (0, bend, 0))
    hinge(held, second, use_motor=True, motor_speed=6, motor_force=1e9), hinge(held, first)
    select(second, first)
    bpy.ops.springworks.add_joint(kind="UNIVERSAL")
    assert_allclose(turned(first), np.arctan(np.tan(6 * TIMES) / np.cos(bend)), atol=1e-5)


def test_bad_couplings_are_named_and_stop_the_bake():
    held = frame()
    wheels = [disc("Wheel", 1, at) for at in ((0, 0, 0), (2, 0, 0), (1, 3**0.5, 0))]
    a, b, c = (hinge(held, wheel) for wheel in wheels)
    couple(a, b), couple(b, c)
    last = couple(c, a)
    for settings, words in (
        ({}, "locks its train"),
        ({"ratio": 0}, "a ratio of 0"),
        ({"teeth_a": 0}, "0 as its Teeth A"),
        ({"joint_b": c}, "to itself"),
        ({"joint_b": held}, "no single travel"),
        ({"joint_b": None}, "no joint B"),
    ):
        assign(last.springworks.coupling, **settings)
        (message,) = problems()
        assert message.startswith('Coupling "Gears.002"') and words in message
    select(wheels[1])
    with pytest.raises(RuntimeError, match="no joint B"):
        bpy.ops.springworks.bake(only_selected=True)


def test_a_coupling_that_locks_a_closed_loop_is_named_and_stops_nothing_else():
    held, one, other = frame(), disc("One", 1), disc("Other", 1, (0, 0, 1))
    hinge(one, other, kind="FIXED")
    couple(hinge(held, one), hinge(held, other), ratio=2)
    apart = disc("Apart", 1, (5, 0, 0))
    hinge(held, apart, use_motor=True, motor_speed=6, motor_force=1e9)
    (message,) = problems()
    assert message.startswith('Coupling "Gears" locks its train')
    assert_allclose(turned(apart), 6 * TIMES, atol=1e-5)
    assert_allclose(turned(one), 0, atol=1e-5)
