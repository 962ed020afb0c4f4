import numpy as np
import pytest
from numpy.testing import assert_allclose
from rigs import NO_GRAVITY

import physics_core as pc

ARENA = [(-2, -2), (2, -2), (3, -1), (3, 1), (2, 2), (-2, 2), (-3, 1), (-3, -1)]


def puck(scene, x, y, heading=None, **body):
    body = scene.add(
        pc.Body(position=(x, y, 0), shape=pc.Sphere(0.1), contact_stiffness=500, **body)
    )
    if heading is not None:
        body.linear_damping, direction = 1, (np.cos(heading), np.sin(heading), 0)
        scene.add(pc.Thrust(body, direction=direction, steering=pc.Steering()))
    return body


def arena(outline=ARENA):
    scene = pc.Scene(NO_GRAVITY)
    scene.add(pc.Anchor("arena", shape=pc.Walls(outline)))
    return scene


def test_a_soft_contact_is_a_spring_while_it_lasts():
    scene = pc.Scene(NO_GRAVITY)
    a, b = puck(scene, 0, 0, velocity=(1, 0, 0)), puck(scene, 0.2, 0)
    times = np.linspace(0, np.pi / 1000**0.5, 9)
    motion = pc.simulate(scene, times)
    overlap = 0.2 - (motion.position(b) - motion.position(a))[:, 0]
    assert_allclose(overlap, np.sin(1000**0.5 * times) / 1000**0.5, atol=2e-4)


@pytest.mark.parametrize("stiffness", [500, 1e9])
@pytest.mark.parametrize(
    "outline",
    [[(0, -1), (0, 1), (-2, 0)], [(0, -1), (0, 0), (0, 1), (-2, 0)], [(0, 0), (2, 1), (2, -1)]],
    ids=["wall", "seam", "corner"],
)
def test_a_wall_pushes_once_with_its_stiffness(outline, stiffness):
    scene = arena(outline)
    body = puck(scene, -0.1, 0, linear_damping=30)
    body.contact_stiffness = stiffness
    scene.add(pc.Load(body, force=(5, 0, 0)))
    assert_allclose(
        pc.simulate(scene, [1]).position(body), [(5 / stiffness - 0.1, 0, 0)], atol=1e-6
    )


def test_a_puck_is_not_pressed_through_a_wall():
    scene = arena()
    body = puck(scene, 2, 0, velocity=(30, 0, 0))
    assert pc.simulate(scene, np.arange(20) / 100).position(body)[:, 0].max() < 3


def test_a_lone_puck_keeps_its_heading_and_tends_to_one_metre_a_second():
    scene, times = arena(np.multiply(ARENA, 10)), np.arange(6.0)
    body = puck(scene, 0, 0, heading=0.5)
    expected = np.outer(1 - np.exp(-times), (np.cos(0.5), np.sin(0.5), 0))
    assert_allclose(pc.simulate(scene, times).velocity(body), expected, atol=2e-3)


@pytest.mark.parametrize("neighbour", ["wall", "puck"])
def test_what_is_sensed_turns_the_thrust_and_is_not_applied(neighbour):
    scene = arena()
    body = puck(scene, 2.85 if neighbour == "wall" else 0, 0, heading=0)
    if neighbour == "puck":
        puck(scene, 0.35, 0)
    found = pc.simulate(scene, [0.05]).velocity(body)
    assert_allclose(found, [(0, np.exp(-0.05) - 1, 0)], atol=1e-4)


@pytest.mark.parametrize("each_backend", ["numba"], indirect=True)
@pytest.mark.parametrize(("count", "least"), [(10, 0.7), (20, 0.35)])
@pytest.mark.parametrize("seed", range(2))
def test_a_circuit_emerges(count, least, seed):
    random, scene = np.random.default_rng(seed), arena()
    grid = [
        (x, y)
        for x in np.arange(-2.8, 3, 0.4)
        for y in np.arange(-1.8, 2, 0.4)
        if abs(x) + abs(y) < 3.7
    ]
    pucks = [
        puck(scene, *place, random.uniform(0, 2 * np.pi))
        for place in random.permutation(grid)[:count]
    ]
    motion = pc.simulate(scene, np.arange(90, 120, 0.25))
    r, v = (np.array([read(body) for body in pucks]) for read in (motion.position, motion.velocity))
    sines = np.cross(r, v)[..., 2] / np.linalg.norm(r, axis=-1) / np.linalg.norm(v, axis=-1)
    assert abs(sines.mean()) > least


def test_pucks_that_glance_off_each_other_and_the_walls_gain_no_spin():
    scene = arena()
    pucks = [puck(scene, 0.21 * n - 1.1, 0.07 * (n % 3), heading=n) for n in range(11)]
    motion = pc.simulate(scene, np.arange(13) / 4)
    assert max(np.abs(motion.contact_force(body)).max() for body in pucks) > 0
    assert not any(motion.angular_velocity(body).any() for body in pucks)
