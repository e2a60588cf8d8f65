import numpy as np
import pytest
from scipy.stats import norm, poisson

from statecodes.density.mixture import Mixture, kernel_part
from statecodes.density.outputs.calibration import calibrate, central_share


def mixture(n_rows, centres, widths):
    centres = np.array(centres, dtype=float)
    weights = np.zeros((n_rows, len(centres)))
    return Mixture([kernel_part(weights, centres, np.diag(np.square(widths)))])


def test_stretching_a_gaussian_scales_its_width_and_keeps_its_mean():
    y = np.array([[0.0], [2.5], [7.0]])
    stretched = mixture(3, [[3.0]], [2.0]).stretched(np.array([0.5]))
    np.testing.assert_allclose(stretched.log_pdf(y), norm.logpdf(y[:, 0], 3.0, 1.0))


def test_each_free_output_gets_the_factor_that_its_rows_call_for():
    Y = np.random.default_rng(0).normal(size=(4000, 3)) * [0.8, 1.15, 0.8]
    held_out = [(mixture(4000, [[0, 0, 0]], [1, 1, 1]), Y, Y)]
    stretch = calibrate(held_out, np.array([True, True, False]), np.ones(4000))[0]
    assert stretch[:2] == pytest.approx([0.8, 1.15], rel=0.04)
    assert stretch[2] == 1


def test_a_calibrated_count_is_covered_exactly():
    law, values = poisson(1.3), np.arange(30)
    shares = central_share(law.cdf(values - 1), law.cdf(values), 0.9)
    assert shares @ law.pmf(values) == pytest.approx(0.9)


def test_narrow_peaks_are_not_moved_off_the_rows():
    # The peaks are in place and too wide. Drawing them in would mend the coverage, and miss them.
    rng = np.random.default_rng(0)
    y = rng.choice([-1.0, 1.0], size=(2000, 1)) + rng.normal(0, 0.02, size=(2000, 1))
    held_out = [(mixture(2000, [[-1], [1]], [0.1]), y, y)]
    assert calibrate(held_out, np.array([True]), np.ones(2000))[0] == 1
