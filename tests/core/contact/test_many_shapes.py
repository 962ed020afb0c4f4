"""So many shapes that NumPy takes them as whole arrays, though they differ in what they need."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import physics_core as pc

ON_SIDE = (0.5**0.5, 0.5**0.5, 0, 0)


def over_a_floor(heights_and_shapes, **body):
    scene = pc.Scene()
    scene.add(pc.Anchor(shape=pc.Plane()))
    return scene, [
        scene.add(pc.Body(position=(3 * n, 0, height), shape=shape, **body))
        for n, (height, shape) in enumerate(heights_and_shapes)
    ]


def test_plain_shifted_and_turned_shapes_side_by_side_each_rest_at_their_height():
    size = (1, 0.6, 0.4)
    resting = 3 * [
        (0.2, pc.Box(size)),
        (0.3, pc.Box(size, orientation=ON_SIDE)),
        (0.35, pc.Box(size, offset=(0, 0, -0.15))),
        (0.25, pc.Sphere(0.25)),
    ]
    scene, bodies = over_a_floor([(height + 0.05, shape) for height, shape in resting])
    motion = pc.simulate(scene, [0.5])
    found = [motion.position(body)[0, 2] for body in bodies]
    assert_allclose(found, [height for height, _ in resting], atol=2e-5)


@pytest.mark.parametrize("body", [{}, {"inertia": (1e3, 1e3, 1e3)}], ids=["solid", "unturning"])
def test_stacks_that_start_sunk_rise_out_of_each_other_and_are_not_thrown(body):
    scene, lower = over_a_floor(8 * [(0.49, pc.Box())], **body)
    upper = [
        scene.add(pc.Body(position=(3 * n, 0, 1.47), shape=pc.Box(), **body)) for n in range(8)
    ]
    motion = pc.simulate(scene, np.arange(25) / 24)
    for bodies, height in ((lower, 0.5), (upper, 1.5)):
        for n, body in enumerate(bodies):
            assert_allclose(motion.position(body)[-1], (3 * n, 0, height), atol=2e-4)
            assert motion.position(body)[:, 2].max() < height + 2e-4
