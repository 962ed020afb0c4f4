"""Distances between shapes, against SciPy's least squares."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import nnls
from scipy.spatial.transform import Rotation

import physics_core as pc
from physics_core.contact.obstacles import Obstacles
from physics_core.contact.proximity import Proximity
from physics_core.model.contact_packing import pack_shapes
from physics_core.model.islands import partition
from physics_core.model.packing import pack

pytestmark = pytest.mark.parametrize("each_backend", ["numpy"], indirect=True)
CUBE = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
CLOUD = np.random.default_rng(1).normal(size=(12, 3)) * 0.3
ANGLES = np.linspace(0, 2 * np.pi, 200)
CAN = np.array([(0.4 * np.cos(a), 0.4 * np.sin(a), z) for a in ANGLES for z in (-0.3, 0.3)])
SHAPES = {  # each with points whose hull is its core, and its rounding
    "ball": (pc.Sphere(0.3), np.zeros((1, 3)), 0.3),
    "capsule": (pc.Capsule(0.2, 1), np.array([(0, 0, -0.5), (0, 0, 0.5)]), 0.2),
    "box": (pc.Box((1, 0.5, 0.2)), CUBE * (1, 0.5, 0.2), 0),
    "cylinder": (pc.Cylinder(0.4, 0.6), CAN, 0),
    "hull": (pc.Hull(CLOUD), CLOUD, 0),
    "mesh": (pc.Mesh(CLOUD[:3] * 3, [(0, 1, 2)]), CLOUD[:3] * 3, 0),
    "plane": (pc.Plane(), CUBE * 20 - (0, 0, 10), 0),
}


def distance_between(one, other):
    sums = 1e4 * np.repeat(np.eye(2), [len(one), len(other)], axis=1)
    matrix = np.vstack([np.vstack([one, -other]).T, sums])
    return np.linalg.norm(matrix[:3] @ nnls(matrix, [0, 0, 0, 1e4, 1e4], maxiter=10_000)[0])


@pytest.mark.parametrize("name", SHAPES)
def test_segments_are_as_far_from_a_shape_as_least_squares_says(name):
    (shape, points, radius), random = SHAPES[name], np.random.default_rng(0)
    turn, position = Rotation.from_quat(random.normal(size=4)), random.normal(size=3)
    heads, tails = position + random.normal(size=(2, 40, 3)) * 0.8
    tails[:5], points = heads[:5], turn.apply(points) + position
    poses = position[None], turn.as_matrix()[None]
    near = Obstacles([shape]).near(heads, tails, np.full(40, 9.0), *poses)
    for k, ends in enumerate(zip(heads, tails, strict=True)):
        own, expected = near.segment == k, distance_between(np.array(ends), points)
        assert max(near.distance[own].min() + radius, 0) == pytest.approx(expected, abs=3e-4)
        assert 1.0 in near.along[own]
    at = heads[near.segment] + near.along[:, None] * (tails - heads)[near.segment]
    feet = at - (near.distance + radius)[:, None] * near.normal
    assert_allclose(
        [distance_between(p[None], points) for p in feet[near.distance > 0]], 0, atol=3e-4
    )


@pytest.mark.parametrize("other", SHAPES)
@pytest.mark.parametrize("name", list(SHAPES)[:-1])
def test_a_gap_is_never_more_than_the_distance_and_seldom_much_less(name, other):
    (shape, points, radius), (other, others, rounding) = SHAPES[name], SHAPES[other]
    scene, random, shares = pc.Scene(), np.random.default_rng(0), []
    scene.add(pc.Body(shape=shape))
    scene.add(pc.Anchor(shape=other))
    layout = pack(scene, 1e-8, 0.0, [partition(scene).together])[1]
    proximity = Proximity(layout, pack_shapes(layout))
    for _ in range(8):
        turn, position = Rotation.from_quat(random.normal(size=4)), random.uniform(0.3, 1.5, 3)
        pose = np.array([[*position, *np.roll(turn.as_quat(), 1)], [0, 0, 0, 1, 0, 0, 0]]).T
        distance = distance_between(turn.apply(points) + position, others) - radius - rounding
        if distance > 0.01:
            gap = proximity.gaps(pose, np.array([distance + 1e-3, 0]), np.array([True, False])).gap
            shares.append(gap.min() / distance)
    assert max(shares) < 1.002 and np.median(shares) > 0.6
