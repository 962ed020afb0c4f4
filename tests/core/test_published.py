import published
import pytest
from numpy.testing import assert_allclose

import physics_core as pc

SPRINGS = ["adams_spring_pendulum", "adams_offset_spring_3d"]
CASES = [
    *SPRINGS,
    "detest_e4_quadratic_drag",
    "duffing_free_period",
    "figure_eight",
    "nesc_tumbling_brick",
    "adams_hinge_tilted",
    "adams_slider_tilted",
    "mbs_a04_bricard",
]


@pytest.mark.parametrize("name", CASES)
def test_default_settings_match_the_published_result(name):
    errors = published.errors(published.load(name))
    assert max(errors.values()) < (1e-4 if name in SPRINGS else 1e-3), errors


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("each_backend", ["numba"], indirect=True)
def test_a_tight_tolerance_matches_to_the_published_digits(name):
    case = published.load(name)
    for quantity, error in published.errors(case, tolerance=1e-10).items():
        assert error < max(10 * case["check"]["max_error"][quantity], 1e-6), quantity


@pytest.mark.parametrize("name", SPRINGS)
@pytest.mark.parametrize("each_backend", ["numpy"], indirect=True)
def test_the_backends_agree(name, monkeypatch):
    case = published.load(name)
    scene, bodies = published.build(case)
    plain = pc.simulate(scene, case["reference"]["times"]).position(bodies["bar"])
    monkeypatch.setenv("SPRINGWORKS_BACKEND", "numba")
    compiled = pc.simulate(scene, case["reference"]["times"]).position(bodies["bar"])
    assert_allclose(compiled, plain, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("each_backend", "tolerance"),
    [("numpy", None), ("numba", None), ("numba", 1e-8), ("numba", 1e-10)],
    indirect=["each_backend"],
)
def test_the_stiff_flyball_governor_matches_to_the_published_digits(tolerance):
    case = published.load("mbs_a05_flyball")
    allowed = 10 * case["check"]["max_error"]["position"]
    assert published.errors(case, tolerance=tolerance)["position"] < allowed
