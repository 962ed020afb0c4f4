"""Bodies rest, wake and fail by groups."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from theory import G

import physics_core as pc
from physics_core.runners.simulation import Simulation


def floor_with_box(**body):
    scene = pc.Scene()
    scene.add(pc.Anchor(shape=pc.Plane(), friction=1))
    body = {"position": (0, 0, 0.5), "friction": 1, **body}
    return scene, scene.add(pc.Body("box", shape=pc.Box(), **body))


def test_a_box_sleeps_while_another_slides_and_wakes_when_it_is_hit():
    scene, box = floor_with_box(friction=0)
    scene.add(pc.Body(position=(-2, 0, 0.5), velocity=(2, 0, 0), shape=pc.Box(), friction=0))
    motion = pc.simulate(scene, [0.4, 0.45, 0.6])
    assert not motion.velocity(box)[:2].any()
    assert_allclose(motion.position(box)[2], (0.1, 0, 0.5), atol=1e-4)


def test_a_sleeping_box_wakes_under_a_keyed_force():
    scene, box = floor_with_box()
    scene.add(pc.Load(box, force=pc.Track([0, 0.5], [(0, 0, 0), (0, 0, 2 * G)], "step")))
    assert pc.simulate(scene, [0.7]).position(box)[0, 2] == pytest.approx(0.5 + G * 0.02, abs=1e-4)


def test_a_sleeping_stack_falls_when_its_floor_drops_away():
    scene = pc.Scene()
    path = pc.Track([0, 0.5, 0.6], [(0, 0, -0.5), (0, 0, -0.5), (0, 0, -5)], "linear")
    scene.add(pc.Anchor(position=path, shape=pc.Box((4, 4, 1))))
    top = [scene.add(pc.Body(position=(0, 0, z), shape=pc.Box())) for z in (0.5, 1.5)][1]
    assert pc.simulate(scene, [0.7]).position(top)[0, 2] == pytest.approx(1.5 - G * 0.02, abs=1e-4)


def test_a_link_goes_on_relaxing_while_friction_holds_its_ends():
    scene, box = floor_with_box(mass=10)
    post = scene.add(pc.Anchor(position=(-1, 0, 0.5)))
    link = scene.add(pc.Link(post, box, rest_length=0.8, series_stiffness=40, series_damping=20))
    assert pc.simulate(scene, [0.7]).tension(link)[0] == pytest.approx(8 * np.exp(-1.4), rel=1e-2)


def test_the_slowest_motor_keeps_its_rig_awake():
    scene, box = floor_with_box()
    scene.add(pc.Joint("slider", pc.WORLD, box, axis=(1, 0, 0), motor_speed=1e-5, motor_force=1e3))
    scene.add(pc.Body(position=(0, 0, 1.5), shape=pc.Box()))
    assert pc.simulate(scene, [0.7]).position(box)[0, 0] == pytest.approx(7e-6, rel=1e-2)


def test_a_sleeping_rig_still_shows_its_loads():
    scene, box = floor_with_box(position=(0, 0, 2))
    joint = scene.add(pc.Joint("fixed", pc.WORLD, box))
    scene.add(pc.Body(mass=2, position=(0, 0, 3), shape=pc.Box()))
    scene.add(pc.Body(position=(5, 0, 0.5), velocity=(1, 0, 0), shape=pc.Box(), friction=0))
    assert_allclose(pc.simulate(scene, [0.5]).reaction_force(joint), [(0, 0, 3 * G)], atol=1e-4)


def test_a_torn_rig_stops_alone_and_is_met_as_an_anchor():
    scene, box = floor_with_box(position=(0, 0, 2))
    hook = scene.add(pc.Anchor(position=pc.Track([0, 1], [(1, 0, 2), (2, 0, 2)], "linear")))
    scene.add(pc.Joint("fixed", pc.WORLD, box))
    scene.add(pc.Joint("fixed", hook, box))
    rider = scene.add(pc.Body(position=(0, 0, 3), shape=pc.Box()))
    ball = scene.add(pc.Body(position=(9, 0, 9), shape=pc.Sphere()))
    simulation = Simulation(scene)
    state = simulation.first_state()
    while not simulation.advance(state, 0.3, 1000):
        pass
    (failure,), heights = (
        simulation.failures(state, 0.3),
        simulation.observe(state, 0.3).position[:, 2],
    )
    assert failure.bodies == [box] and isinstance(failure.culprit, pc.Joint)
    assert heights[simulation.row(ball)] == pytest.approx(9 - G * 0.3**2 / 2)
    assert heights[simulation.row(rider)] == pytest.approx(3, abs=1e-3)


def test_a_rig_with_no_rest_is_reported_at_the_very_start():
    scene = pc.Scene(settle=True)
    scene.add(pc.Anchor(position=(0, 0, -2), shape=pc.Box((1, 1, 0.2))))
    scene.add(pc.Body("astray", position=(5, 0, 0), shape=pc.Sphere(0.1)))
    with pytest.raises(pc.SimulationError, match=r"astray.*no pose of rest"):
        pc.simulate(scene, [0])


def test_a_body_goes_on_sinking_on_the_damper_of_its_joint():
    scene = pc.Scene()
    scene.add(pc.Anchor(shape=pc.Plane()))
    base = scene.add(pc.Body(position=(0, 0, 0.5), shape=pc.Box()))
    weight = scene.add(pc.Body(position=(0, 0, 2)))
    slider = scene.add(pc.Joint("slider", base, weight, axis=(0, 0, 1), damping=1e6))
    assert pc.simulate(scene, [0.5]).travel(slider)[0] == pytest.approx(-9.81e-6 * 0.5, rel=1e-3)
