"""Chains on ragdolls and under dynamic objects."""

import bpy
import numpy as np
import pytest
from armatures import animated, armature, chain, pose_bones, poses, strand, tailed, tails
from numpy.testing import assert_allclose, assert_array_equal
from stage import assign, cube, empty, inside, path_of, problems, reopen, seconds, select
from theory import G

FRAMES = np.arange(1, 15)


@pytest.fixture(autouse=True)
def shorter(scene, short_and_plain):
    scene.frame_end = 14


def on_ragdoll(rig, **settings):
    assign(rig.pose.bones["Base"].springworks.body, role="DYNAMIC", **settings)
    return rig


def under_object(rig, **settings):
    cart = cube("Cart", (0, -0.15, 0), 0.2, role="DYNAMIC", **settings)
    cart.parent = empty("Yard", (1, 2, 3))
    cart.matrix_parent_inverse.translation = (-1, -2, -3)
    rig.parent, rig.matrix_parent_inverse.translation = cart, (0, 0.15, 0)
    return rig


def rises(rig, frames, bone=-1):
    """Of a tip above the root of its chain."""
    return tails(rig, frames, bone)[:, 2] - tails(rig, frames, "Base")[:, 2]


@pytest.mark.parametrize("carry", [on_ragdoll, under_object])
def test_a_rod_on_a_falling_body_swings_up_as_under_a_step_load(carry):
    """Its root falls at g, which turns a rod of length l with a torque of m·g·l/2."""
    rig = carry(tailed(1, sways=False, frequency=4, damping_ratio=1.0))
    rate, times = 8 * np.pi, seconds(FRAMES)
    expected = 1.5 * G / rate**2 * (1 - (1 + rate * times) * np.exp(-rate * times))
    assert_allclose(rises(rig, FRAMES), expected, atol=1e-3)
    chain(rig).gravity = 1  # it falls with the body, and weighs nothing
    assert_allclose(rises(rig, FRAMES), 0, atol=1e-3)
    assert not problems()


@pytest.mark.parametrize("carry", [on_ragdoll, under_object])
def test_a_carried_chain_has_one_pose_by_every_route_and_bakes(carry, tmp_path):
    rig = tailed(3, sways=False, gravity=1, frequency=1.5, radius=0.03)
    rig.data.bones["T0"].use_inherit_rotation = False
    carry(rig, angular_velocity=(-1, 2, 3), collision_shape="SPHERE")
    cube("Floor", (0, 0, -1.3), role="ANCHOR", collision_shape="BOX").scale = (9, 9, 1)
    played = poses(rig, [*FRAMES, 6.5])
    assert played[:, -1, 3, 2].min() == pytest.approx(-0.8 + 0.03, abs=5e-3)
    inside("runtime.session").sessions.clear()
    assert_array_equal(poses(rig, [9, 6.5, 3, 14]), played[[8, -1, 2, 13]])
    bpy.ops.springworks.bake()
    assert_allclose(animated(rig := reopen(tmp_path)["Rig"], FRAMES), played[:-1], atol=1e-4)
    bpy.ops.springworks.free_bake()
    assert_allclose(poses(rig, [9]), played[[8]], atol=1e-6)


def test_a_chain_on_a_control_goes_with_the_nearest_part_of_a_ragdoll():
    def falling(parent, name):
        control = {"Control": ((0, -0.3, 0), (0, -0.1, 0), ""), "Far": ((5, 0, 0), (5, 0.1, 0), "")}
        bones = {"Base": ((0, -0.3, 0), (0, 0, 0), "")} | control | strand(2, parent=parent)
        rig = on_ragdoll(armature(bones, name), angular_velocity=(1, 2, 0))
        for part in ("Far", "Base"):
            rig.pose.bones[part].springworks.ragdoll.is_part = part == "Base" or parent == "Control"
        rig.location.z, chain(rig).enabled = 1, True
        return rig

    expected, rig = falling("Base", "Plain"), falling("Control", "Generated")
    for _ in range(2):
        assert_allclose(tails(rig, FRAMES, "T1"), tails(expected, FRAMES, "T1"), atol=1e-4)
        assert not problems()
        bpy.ops.springworks.bake()


def test_a_chain_that_is_pinned_to_a_control_of_a_ragdoll_is_named():
    bones = {"Base": ((0, -0.3, 0), (0, 0, 0), ""), "Control": ((0, -0.3, 0), (0, 0, 0), "")}
    rig = on_ragdoll(armature(bones | strand(2, parent="Control")))
    rig.pose.bones["Base"].springworks.ragdoll.is_part = chain(rig).enabled = True
    assert 'pins the chain of "T0" to "Control"' in problems()[0]


def test_an_edit_of_the_carrier_reaches_the_chain():
    rig = on_ragdoll(tailed(1, sways=False, frequency=4, damping_ratio=1.0))
    full, body = rises(rig, [14]), rig.pose.bones["Base"].springworks.body
    body.influence = 0.5
    assert_allclose(rises(rig, [14]), full / 2, atol=1e-4)
    assign(body, influence=1.0, use_release=True, release_frame=40)
    assert_allclose(rises(rig, [14]), 0, atol=1e-6)


def test_a_collider_on_a_ragdoll_falls_with_it_and_holds_its_chain():
    rig = tailed(2, sways=False, gravity=3, frequency=1, radius=0.03)
    shelf = cube("Shelf", role="ANCHOR", collision_shape="BOX")
    assign(shelf, parent=rig, parent_type="BONE", parent_bone="Base", location=(0, 0.8, -0.6))
    on_ragdoll(rig, collision_shape="CAPSULE")
    assert tails(rig, [14], "Base")[0, 2] == pytest.approx(-G / 2 * seconds(14) ** 2, abs=1e-4)
    assert rises(rig, FRAMES).min() == pytest.approx(-0.1 + 0.03, abs=5e-3)
    played = poses(rig, FRAMES)
    inside("runtime.session").sessions.clear()
    assert_allclose(poses(rig, [14]), played[-1:], atol=1e-6)
    assert problems() == [
        'Collider "Shelf" is on a ragdoll, so no body meets it. Make it Dynamic, and join it to '
        "its bone."
    ]


def test_ties_hold_a_skirt_together_on_a_ragdoll():
    bones = {"Base": ((0, -0.3, 0), (0, 0, 0), "")}
    rig = armature(bones | strand(2, (0.1, 0, 0)) | strand(2, (0.4, 0, 0), prefix="S"))
    assign(chain(rig), enabled=True, frequency=1)
    assign(chain(rig, "S0"), enabled=True, frequency=1, gravity=1)
    on_ragdoll(rig)

    def gap():
        return np.linalg.norm(tails(rig, [10], "T1") - tails(rig, [10], "S1"))

    assert gap() > 0.4
    pose_bones(rig, "T1", "S1")
    bpy.ops.springworks.tie_chains()
    assert gap() == pytest.approx(0.3, abs=5e-3)
    assert not problems()


def test_a_body_hangs_from_one_character_while_another_falls():
    falling = on_ragdoll(tailed(1, sways=False, name="Falling"))
    rig = tailed(gravity=1, frequency=1)
    bell, link = cube("Bell", (0, 1, -0.3), 0.1, role="DYNAMIC", mass=0.1), empty("Cord")
    ends = {"object_a": rig, "bone_a": "T3", "point_a": (0, 0.25, 0), "object_b": bell}
    assign(link.springworks.link, kind="KELVIN_VOIGT", stiffness=500, damping=5, **ends)
    lengths = np.linalg.norm(tails(rig, FRAMES) - path_of(bell, FRAMES), axis=1)
    assert_allclose(lengths, 0.3, atol=0.01)
    assert rises(falling, [14]) > 0.05 and not problems()


def test_a_motion_that_a_chain_cannot_feel_is_named():
    rig = tailed(sways=False)
    rig.constraints.new("COPY_LOCATION").target = cube("Cart", role="DYNAMIC")
    select(rig)
    assert '"Rig" follow "Cart" by a constraint' in problems()[0]
