"""The methods of the array solve, on problems whose answers dense algebra gives."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import block_diag
from scipy.optimize import nnls
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from physics_core.impulses import array_methods
from physics_core.impulses.array_problem import Bounds, Frictionless, Problem, Response
from physics_core.model import node_packing

pytestmark = pytest.mark.parametrize("each_backend", ["numpy"], indirect=True)


@pytest.fixture(autouse=True)
def as_in_a_step():
    with np.errstate(all="ignore"):
        yield


def problem_of(jacobian, ends, masses):
    """Also gives J·√W as one dense matrix, with the normals of all items first."""
    count = ends.shape[1]
    own = np.array([np.eye(6) / mass for mass in [*masses, np.inf]])
    zero, one = np.zeros(count), np.ones(count)
    bounds = Bounds(zero, 1e200 * one, zero, zero, one, zero)
    dense = np.zeros((3, count, len(own), 6))
    for item, (a, b) in enumerate(ends.T):
        dense[:, item, a], dense[:, item, b] = jacobian[:, :6, item], jacobian[:, 6:, item]
    scaled = dense.reshape(3 * count, -1) @ np.sqrt(block_diag(*own))
    return Problem(jacobian, ends, Response(own), bounds, None), scaled


def random_problem(random, count, bodies):
    a = random.integers(bodies, size=count)
    ends = np.array([a, random.integers(a + 1, bodies + 1)])
    return problem_of(random.normal(size=(3, 12, count)), ends, random.uniform(0.5, 2, bodies))


@pytest.mark.parametrize("method", ["_solve_by_items", "_solve_by_bodies"])
@pytest.mark.parametrize(("count", "bodies"), [(1, 1), (5, 8), (30, 3)])
def test_both_forms_of_a_newton_step_solve_the_dense_system(method, count, bodies):
    random = np.random.default_rng(count)
    problem, scaled = random_problem(random, count, bodies)
    roots, change = random.normal(size=(count, 3, 3)), random.normal(size=(3, count))
    stiffness = roots @ roots.transpose(0, 2, 1) + 0.1 * np.tril(roots)
    dense = np.einsum("nij,nm->injm", stiffness, np.eye(count)).reshape(3 * count, -1)
    expected = np.linalg.solve(np.eye(3 * count) + dense @ scaled @ scaled.T, change.ravel())
    found = getattr(array_methods, method)(problem, stiffness, change)
    assert_allclose(found.ravel(), expected, atol=1e-9)


@pytest.mark.parametrize("normals_alone", [False, True])
def test_descent_without_friction_finds_the_least_squares_push(normals_alone):
    random, count = np.random.default_rng(0), 60
    problem, scaled = random_problem(random, count, 20)
    speeds = random.normal(size=scaled.shape[1])
    free = (scaled @ speeds).reshape(3, count)
    if normals_alone:
        problem, free = Frictionless(problem, problem.bounds.greatest), free[:1]
    found = array_methods.descend(problem, free, 0 * free, 1000, 1e-12)
    assert_allclose(found.impulses[0], nnls(scaled[:count].T, -speeds)[0], atol=1e-8)


@pytest.mark.parametrize("points", [4, 8, 60])
def test_descent_stops_bodies_whose_points_all_push_alike(points):
    """No lever spreads their effect, so a stride that suits a box overshoots."""
    jacobian, owner = np.zeros((3, 12, 16 * points)), np.repeat(np.arange(16), points)
    jacobian[:, :3] = np.eye(3)[:, :, None]
    problem, _ = problem_of(jacobian, np.array([owner, 0 * owner + 16]), np.full(16, 2.0))
    free = np.zeros((3, len(owner)))
    free[0] = -3.0
    found = array_methods.descend(problem, free, 0 * free, 100, 1e-12)
    assert_allclose(np.bincount(owner, found.impulses[0]), 2.0 * 3.0, rtol=1e-6)


@pytest.mark.parametrize("pairs", [0, 30, 150, 400])
def test_clusters_are_named_by_the_first_of_their_connected_bodies(pairs):
    a, b = np.random.default_rng(pairs).integers(200, size=(2, pairs))
    part = connected_components(coo_array((np.ones(pairs), (a, b)), (200, 200)), directed=False)[1]
    firsts = np.unique(part, return_index=True)[1]
    assert_array_equal(node_packing.components(200, a, b), firsts[part])


def test_the_boxes_on_a_tray_that_comes_last_are_joined_in_a_few_rounds(monkeypatch):
    looks = []
    monkeypatch.setattr(node_packing, "any_of", lambda flags: looks.append(0) or flags.any())
    assert not node_packing.components(1001, np.arange(1000), np.full(1000, 1000)).any()
    assert 0 < len(looks) < 10
