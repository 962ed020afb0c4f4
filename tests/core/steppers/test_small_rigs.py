"""The dense form of a small rig's equations, against the general form."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import physics_core as pc
from physics_core.steppers.precise import small_rigs

KINDS = ("hinge", "ball", "slider", "universal", "screw", "cylinder", "fixed", "hinge")


def tumbling_chain(count, is_machine):
    random, scene, joints = np.random.default_rng(count), pc.Scene(), []
    sway = pc.Track([0, 0.5, 1], [(0, 0, 0), (0.1, 0.2, 0), (0, 0, 0.3)])
    bodies = [scene.add(pc.Anchor(position=sway))]
    for n in range(count):
        start = {"position": (n + 0.5, 0, 0), "orientation": random.normal(size=4)}
        body = pc.Body(inertia=(0.1, 0.2, 0.25), angular_velocity=random.normal(size=3), **start)
        bodies.append(scene.add(body))
        place = {"point": (n, 0, 0), "axis": random.normal(size=3)}
        joints.append(scene.add(pc.Joint(KINDS[n % 8], *bodies[-2:], **place)))
    scene.add(pc.Link(bodies[1], bodies[2], twist=True, axis=(1, 0, 0), stiffness=3))
    if is_machine:
        joints[0].motor_speed, joints[2].stiffness, joints[4].limits = 1, 20, (-0.01, 0.01)
        scene.add(pc.Coupling(joints[2], joints[5], ratio=2))
        scene.add(pc.Rope([(bodies[1], (0, 0, 0)), (pc.WORLD, (3, 0, 2)), (body, (0, 0.1, 0))]))
    return scene, bodies, joints


@pytest.mark.parametrize(("count", "is_machine"), [(3, False), (16, False), (12, True)])
def test_both_forms_give_one_motion(count, is_machine, monkeypatch):
    scene, bodies, joints = tumbling_chain(count, is_machine)
    dense = pc.simulate(scene, [0.05])
    monkeypatch.setattr(small_rigs, "_MOST_BODIES", 0)
    general = pc.simulate(scene, [0.05])
    for body in bodies:
        assert_allclose(dense.position(body), general.position(body), atol=1e-9)
        assert_allclose(dense.angular_velocity(body), general.angular_velocity(body), atol=1e-7)
    for joint in joints:
        assert_allclose(dense.travel(joint), general.travel(joint), atol=1e-9)
        for reading in ("travel_rate", "reaction_force", "reaction_torque", "motor_force"):
            one, other = (getattr(motion, reading)(joint) for motion in (dense, general))
            assert_allclose(one, other, atol=1e-5)
