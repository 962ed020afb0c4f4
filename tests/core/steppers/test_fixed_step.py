import numpy as np
import pytest
from numpy.testing import assert_allclose
from rigs import NO_GRAVITY, hang, heights
from theory import G

import physics_core as pc


def oscillator():
    return hang(gravity=NO_GRAVITY, height=-1.1, rest_length=1, stiffness=(2 * np.pi) ** 2)


def test_it_is_the_semi_implicit_recurrence():
    height, speed, expected = -1.0, 0.0, []
    for _ in range(400):
        expected.append(height)
        speed += (20 * (-height - 1) - 0.5 * speed - G) / 100
        height += speed / 100
    found = heights(hang(stiffness=20, damping=0.5), np.arange(400) / 100, steps_per_second=100)
    assert_allclose(found, expected, rtol=0, atol=1e-13)


def test_times_between_steps_do_not_change_the_motion():
    rig = hang(stiffness=20)
    assert heights(rig, [0.013, 0.7, 2], steps_per_second=50)[-1] == heights(
        rig, [2], steps_per_second=50
    )


@pytest.mark.parametrize("each_backend", ["numba"], indirect=True)
def test_energy_stays_bounded_for_ten_thousand_periods():
    energy = pc.simulate(oscillator()[0], np.arange(0, 10_001, 50), steps_per_second=10).energy()
    half_phase = np.pi / 10  # the recurrence keeps E + h·ω²·x·v/2 exactly
    assert (energy / energy[0] < 1 / (1 - half_phase) + 1e-9).all()
    assert (energy / energy[0] > 1 / (1 + half_phase) - 1e-9).all()


@pytest.mark.parametrize("rate", [20, 40, 80])
def test_the_frequency_error_falls_with_the_square_of_the_rate(rate):
    stretch = heights(oscillator(), np.arange(2 * rate) / rate, steps_per_second=rate) + 1
    cosine = stretch[1:-1] @ (stretch[2:] + stretch[:-2]) / (2 * stretch[1:-1] @ stretch[1:-1])
    error = np.arccos(cosine) * rate / (2 * np.pi) - 1
    assert error == pytest.approx((2 * np.pi / rate) ** 2 / 24, rel=0.02)
