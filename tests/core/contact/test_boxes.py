"""The narrow phase for two boxes. Its compiled form is tested by the motions in `test_contacts`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import lsq_linear
from scipy.spatial.transform import Rotation

from physics_core.contact.boxes import UNSURE, touch_boxes
from physics_core.contact.convex import Convex
from physics_core.contact.narrow_phase import Approach
from physics_core.model.contact_tables import BOX, PATCH, PATCH_COLUMNS, PATCH_ROWS

pytestmark = pytest.mark.parametrize("each_backend", ["numpy"], indirect=True)
MARGIN = 0.01


def contacts(*boxes):
    """Each box is its centre, its axes as columns, and its half edges."""
    a, b = (
        Convex(BOX, tuple(centre), *map(tuple, axes.T), tuple(half), 0.0, (0, 0), (0, 0))
        for centre, axes, half in boxes
    )
    patch = np.zeros((PATCH_ROWS, PATCH_COLUMNS))
    count, normal, _ = touch_boxes(a, b, Approach((0.0, 0.0, 0.0), MARGIN, 0.5), patch)
    if count == UNSURE:
        return None
    return patch[PATCH.point : PATCH.gap, :count].T, patch[PATCH.gap, :count], np.array(normal)


def height_over(box, points):
    centre, axes, half = box
    return (np.abs((points - centre) @ axes) - half).max(axis=1)


@pytest.mark.parametrize("twist", [1e-3, 0.05, 2.0])
def test_the_least_gap_is_the_distance_and_every_point_is_on_both_surfaces(twist):
    random, answered = np.random.default_rng(0), 0
    for _ in range(100):
        turn, halves = Rotation.from_quat(random.normal(size=4)), random.uniform(0.1, 0.5, (2, 3))
        twisted = turn * Rotation.from_rotvec(twist * random.normal(size=3))
        far = turn.apply(random.permutation([2, *random.uniform(-0.3, 0.3, 2)]))
        spans = np.hstack([turn.as_matrix() * halves[0], -twisted.as_matrix() * halves[1]])
        way = far - spans @ lsq_linear(spans, far, (-1, 1), method="bvls", tol=1e-14).x
        distance, direction = random.uniform(0, MARGIN), way / np.linalg.norm(way)
        a = (np.zeros(3), turn.as_matrix(), halves[0])
        b = (far - way + distance * direction, twisted.as_matrix(), halves[1])
        if (found := contacts(a, b)) is not None:
            (points, gaps, normal), answered = found, answered + 1
            assert gaps.min() == pytest.approx(distance, abs=2e-5)
            assert_allclose(height_over(a, points), 0, atol=2e-5)
            assert_allclose(height_over(b, points + gaps[:, None] * normal), 0, atol=2e-5)
    assert answered > 50


def test_two_cubes_an_eighth_of_a_turn_apart_meet_in_an_octagon():
    turned = Rotation.from_rotvec((0, 0, np.pi / 4)).as_matrix()
    points, gaps, normal = contacts(
        ((0, 0, 0), np.eye(3), (0.5,) * 3), ((0, 0, 0.998), turned, (0.5,) * 3)
    )
    angles = np.sort(np.arctan2(points[:, 1], points[:, 0]))
    assert_allclose(angles, np.pi / 8 * np.arange(-7, 8, 2), atol=1e-4)
    assert_allclose(gaps, -0.002)
    assert_allclose(normal, (0, 0, 1))
