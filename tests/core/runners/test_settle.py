import numpy as np
import pytest
from numpy.testing import assert_allclose
from published import rotation
from rigs import hang, heights, lone
from theory import G

import physics_core as pc


@pytest.mark.parametrize(
    ("law", "sag"),
    [
        ({"stiffness": 20}, G / 20),
        ({"stiffness": 1e5}, G / 1e5),
        ({"cubic_stiffness": 20}, (G / 20) ** (1 / 3)),
        ({"stiffness": 20, "pull_only": True, "rest_length": 3}, 2 + G / 20),
        ({"stiffness": 20, "series_stiffness": 50, "series_damping": 1}, G / 20),
    ],
)
def test_a_settled_weight_hangs_still_at_its_static_sag(law, sag):
    rig = hang(speed=1, **law)
    rig[0].settle = True
    assert_allclose(heights(rig, [0, 0.1, 0.3]), -1 - sag, rtol=0, atol=1e-8)


def test_a_bar_held_by_one_end_settles_hanging_straight_down():
    scene, bar = lone(gravity=(0, 0, -G), position=(2, 1, 0), inertia=(0.01, 0.1, 0.1))
    scene.add(pc.Link(pc.WORLD, bar, point_b=(-0.5, 0, 0), stiffness=1e4, rest_length=1))
    scene.settle = True
    motion = pc.simulate(scene, [0, 0.5])
    assert_allclose(motion.position(bar), [(0, 0, -1.5 - G / 1e4)] * 2, atol=1e-6)
    assert_allclose(rotation(motion.orientation(bar)).apply((1, 0, 0)), [(0, 0, -1)] * 2, atol=1e-6)


def test_each_link_of_a_settled_chain_carries_all_below_it():
    scene, above, links = pc.Scene(settle=True), pc.WORLD, []
    for i in range(30):
        body = scene.add(pc.Body(f"bead {i}", position=(0.1 * (i + 1), 0, 0)))
        links.append(scene.add(pc.Link(above, body, stiffness=5000)))
        above = body
    motion = pc.simulate(scene, [0])
    assert_allclose([motion.tension(k)[0] for k in links], G * np.arange(30, 0, -1), rtol=1e-5)


def test_a_body_with_no_rest_is_named():
    scene = hang(damping=3)[0]
    scene.settle = True
    with pytest.raises(pc.SimulationError, match=r'"weight".*no pose of rest'):
        pc.simulate(scene, [0])


def test_a_jointed_body_with_no_rest_is_named():
    scene, body = lone(gravity=(0, 0, -G))
    scene.add(pc.Joint("slider", pc.WORLD, body))
    scene.settle = True
    with pytest.raises(pc.SimulationError, match=r'"body".*no pose of rest'):
        pc.simulate(scene, [0])


def test_a_chain_of_rods_settles_hanging_beside_a_free_weight():
    (scene, weight, _), above = hang(stiffness=20), pc.WORLD
    for i in range(3):
        rod = scene.add(pc.Body(position=(i + 0.5, 0, 0), inertia=(0.001, 0.1, 0.1)))
        scene.add(pc.Joint("ball", above, rod, point=(i, 0, 0)))
        above = rod
    scene.settle = True
    motion = pc.simulate(scene, [0, 0.2])
    assert_allclose(motion.position(rod), [(0, 0, -2.5)] * 2, atol=1e-5)
    assert_allclose(motion.position(weight)[:, 2], -1 - G / 20, atol=1e-8)
