"""What the solve of contacts costs on NumPy, counted in calls."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from theory import G

import physics_core as pc
from physics_core.kernels import blas

pytestmark = pytest.mark.parametrize("each_backend", ["numpy"], indirect=True)


def leaning_log():
    """One end is on the floor, and the other reaches just past the edge of a step."""
    scene, tilt, edge = pc.Scene(), 0.03, 1.98
    height = 0.1 + (edge * np.sin(tilt) - 0.1) / np.cos(tilt)
    scene.add(pc.Anchor(shape=pc.Plane()))
    scene.add(pc.Anchor(position=(edge + 0.5, 0, height - 0.5), shape=pc.Box((1, 1, 1))))
    half = np.pi / 4 - tilt / 2
    pose = {
        "position": (np.cos(tilt), 0, 0.1 + np.sin(tilt)),
        "orientation": (np.cos(half), 0, np.sin(half), 0),
    }
    return scene, scene.add(pc.Body(mass=2, shape=pc.Capsule(0.1, 2.0), **pose))


@pytest.fixture
def threads_in_solves(monkeypatch):
    seen, solve = [], np.linalg.solve

    def watched(matrix, values):
        seen.append(blas.library_threads().get())
        return solve(matrix, values)

    monkeypatch.setattr(np.linalg, "solve", watched)
    return seen


def test_a_steady_load_is_solved_once_though_an_open_gap_lies_beside_it(threads_in_solves):
    scene, body = leaning_log()
    pc.simulate(scene, [0.05])
    at_first = len(threads_in_solves)
    motion = pc.simulate(scene, [0.2])
    assert len(threads_in_solves) == 2 * at_first > 0
    assert_allclose(motion.contact_force(body)[0], (0, 0, 2 * G), atol=1e-6)


def test_linear_algebra_takes_one_thread_in_a_run_and_has_its_own_back_after(threads_in_solves):
    threads = blas.library_threads()
    usual = threads.get()
    threads.set(2)
    try:
        if threads.get() != 2:
            pytest.skip("this NumPy has no OpenBLAS with threads")
        pc.simulate(leaning_log()[0], [0.05])
        assert set(threads_in_solves) == {1} and threads.get() == 2
    finally:
        threads.set(usual)
