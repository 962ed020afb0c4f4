import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit

from physics_core.analysis.fitting import Fit

TIMES = np.arange(121) / 30


def ringing(times, stiffness, damping, mass=1.0, *_):
    decay = damping / (2 * mass)
    rate = np.sqrt(stiffness / mass - decay**2 + 0j)
    return (
        0.1
        * (
            np.exp(-decay * times) * (np.cos(rate * times) + decay / rate * np.sin(rate * times))
        ).real
    )


def fit(observed, guesses, law=ringing):
    def predict(sets, count):
        yield
        return np.array([law(TIMES[:count], *values) for values in sets])[..., None]

    work = Fit(predict, observed[:, None], guesses, [True] * len(guesses)).run()
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value


def measured(seed, stiffness=120.0):
    return ringing(TIMES, stiffness, 0.8) + np.random.default_rng(seed).normal(0, 0.002, len(TIMES))


@pytest.mark.parametrize("stiffness", [15.0, 120.0, 900.0])
@pytest.mark.parametrize("off", [(5, 5), (5, 0.2), (0.2, 5), (0.2, 0.2), (5, 0)])
def test_guesses_five_times_off_reach_the_least_squares_answer(stiffness, off):
    for seed in range(3):
        observed = measured(seed, stiffness)
        best, covariance = curve_fit(ringing, TIMES, observed, (stiffness, 0.8))
        found, spread = (
            fit(observed, np.multiply(off, (stiffness, 0.8))),
            np.diag(covariance) ** 0.5,
        )
        assert (np.abs(found.values - best) < 0.2 * spread).all()
        assert_allclose(found.uncertainties, spread, rtol=0.25)
        assert found.error == pytest.approx(0.002, rel=0.2)
        assert found.converged and not found.confounded


def test_unknowns_that_trade_off_or_do_nothing_are_reported():
    found = fit(measured(0), [60.0, 1.0, 2.0, 7.0])
    assert found.confounded == [[0, 1, 2], [3]]
    assert np.isinf(found.uncertainties).all()
    assert found.values[0] / found.values[2] == pytest.approx(120, rel=0.005)
    assert found.values[3] == pytest.approx(7.0)


def test_two_springs_side_by_side_leave_the_damper_known():
    found = fit(measured(0), [30.0, 50.0, 2.0], lambda t, a, b, c: ringing(t, a + b, c))
    assert found.confounded == [[0, 1]]
    assert found.uncertainties[2] < 0.03
