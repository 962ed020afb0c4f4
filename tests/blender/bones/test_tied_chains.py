"""Links between chains, and objects that hang from them."""

import bpy
import numpy as np
import pytest
from armatures import armature, chain, pose_bones, strand, tailed, tails
from numpy.testing import assert_allclose
from stage import assign, cube, empty, path_of, problems, select

FRAMES = range(1, 17)


def tie(a, b, **settings):
    link = empty("Tie")
    assign(link.springworks.link, kind="KELVIN_VOIGT", object_a=a, object_b=b, **settings)
    return link


def test_a_link_ties_two_chains_together():
    rig = tailed(2, more=strand(2, (0.4, 0, 0), prefix="S"), sways=False, gravity=1, frequency=1)
    assign(chain(rig, "S0"), enabled=True, frequency=1)
    apart = np.linalg.norm(tails(rig, [12], "T1") - tails(rig, [12], "S1"))
    ends = {"bone_a": "T1", "bone_b": "S1", "point_a": (0, 0.5, 0), "point_b": (0, 0.5, 0)}
    tie(rig, rig, stiffness=1e5, **ends)
    assert apart > 0.5
    assert_allclose(
        np.linalg.norm(tails(rig, FRAMES, "T1") - tails(rig, FRAMES, "S1"), axis=1), 0.4, atol=1e-3
    )
    assert not problems()


@pytest.mark.parametrize(("arc", "ties"), [(2 * np.pi, 10), (2.0, 8)])
def test_tie_chains_joins_the_neighbours_of_a_ring_or_an_open_row(arc, ties):
    bones = {"Base": ((0, 0, 0), (0, 0, 0.3), "")}
    for number, angle in enumerate(arc * np.arange(5) / 5):
        out = np.array([np.cos(angle), np.sin(angle), 0])
        bones |= strand(2, 0.2 * out, 0.3 * out - (0, 0, 0.5), f"S{number}.")
    rig = armature(bones)
    pose_bones(rig, *list(bones)[1:])
    bpy.ops.springworks.add_spring_bones(preset="STRAP")
    loose = tails(rig, [10], "S2.1")[0, 2]
    bpy.ops.springworks.tie_chains()
    assert len(bpy.data.collections["Ties"].objects) == ties and not problems()
    assert loose < -0.54 and (arc < 6 or tails(rig, [10], "S2.1")[0, 2] > -0.51)
    with pytest.raises(RuntimeError, match="still untied"):
        bpy.ops.springworks.tie_chains()


@pytest.mark.once
def test_a_body_hangs_from_the_swinging_bone(scene):
    rig = tailed(gravity=1, frequency=1)
    bell = cube("Bell", (0, 1, -0.3), 0.1, role="DYNAMIC", mass=0.1)
    tie(rig, bell, bone_a="T3", point_a=(0, 0.25, 0), stiffness=500, damping=5)
    frames = range(1, 12, 2)
    assert_allclose(
        np.linalg.norm(tails(rig, frames) - path_of(bell, frames), axis=1), 0.3, atol=0.01
    )
    chain(rig).frequency = 2
    assert_allclose(
        np.linalg.norm(tails(rig, frames) - path_of(bell, frames), axis=1), 0.3, atol=0.01
    )
    assert not problems()


@pytest.mark.parametrize("kind", ["link", "joint", "rope"])
def test_a_hanging_body_bends_its_bone_by_its_weight(scene, kind):
    rig, scene.frame_end = tailed(1, sways=False, frequency=4, damping_ratio=1.0), 12
    bell = cube("Bell", (0, 1, -0.3), 0.1, role="DYNAMIC", mass=0.2)
    hook = empty("Hook")
    assign(hook, parent=rig, parent_type="BONE", parent_bone="T0")
    if kind == "link":
        tie(hook, bell, stiffness=500, damping=5)
    else:
        select(bell, hook)
        getattr(bpy.ops.springworks, f"add_{kind}")()
    sag = 0.2 * 9.81 / ((8 * np.pi) ** 2 / 3)
    assert tails(rig, [12])[0, 2] == pytest.approx(-sag, rel=0.01)
    assert path_of(bell, [12])[0, 2] < -0.3 - 0.9 * sag and not problems()
    chain(rig).load_weight = 0.5
    assert tails(rig, [12])[0, 2] == pytest.approx(-sag / 2, rel=0.01)
    stretch, scene.springworks.settle = 0.2 * 9.81 / 500 * (kind == "link"), True
    assert path_of(bell, [1])[0, 2] == pytest.approx(-0.3 - sag / 2 - stretch, abs=1e-4)


def test_a_rope_from_the_child_of_a_posed_bone_keeps_its_length():
    rig, hook = tailed(2, sways=False), empty("Hook")
    rig.pose.bones["T0"].rotation_quaternion = (1, 0.3, 0, 0)
    assign(hook, parent=rig, parent_type="BONE", parent_bone="T1")
    bell = cube("Bell", tails(rig, [1])[0] - (0, 0, 0.3), 0.1, role="DYNAMIC", mass=0.1)
    select(bell, hook)
    bpy.ops.springworks.add_rope()
    frames = [3, 6]
    lengths = np.linalg.norm(tails(rig, frames) - path_of(bell, frames), axis=1)
    assert_allclose(lengths, 0.3, atol=1e-3)
