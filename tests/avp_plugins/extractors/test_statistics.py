import numpy as np
import pytest
import scipy.linalg
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from avp_plugins.extractors.statistics import NAMES, log_covariance, statistics


@given(st.integers(0, 1000), st.integers(3, 200))
def test_each_statistic_matches_its_textbook_form(seed, length):
    x = np.random.default_rng(seed).normal(5, 2, length).astype("f4").astype(float)
    time, steps, centred = np.linspace(-0.5, 0.5, length), np.diff(x), x - x.mean()
    p10, p25, p50, p75, p90 = np.percentile(x, [10, 25, 50, 75, 90])
    line = np.polyfit(time, x, 1)
    expected = [
        x.mean(), x.std(), scipy.stats.skew(x), scipy.stats.kurtosis(x, fisher=False),
        np.abs(centred).mean(), x.min(), p10, p25, p50, p75, p90, x.max(), np.ptp(x),
        p75 - p25, p90 - p10, x.argmin() / (length - 1), x.argmax() / (length - 1), x[0], x[-1],
        line[0], np.polyfit(time, x, 2)[0], (x - np.polyval(line, time)).std(),
        np.mean(centred > 0), np.mean(np.diff(centred > 0)),
        centred[1:] @ centred[:-1] / (centred @ centred),
        np.abs(steps).mean(), steps.std(), steps.max(), -steps.min(), np.mean(steps > 0),
        np.sum((steps[:-1] > 0) & (steps[1:] <= 0)) / (length - 1), np.abs(np.diff(x, 2)).mean(),
    ]  # fmt: skip
    found = dict(zip(NAMES, statistics(x[None])[0], strict=True))
    assert found == pytest.approx(dict(zip(NAMES, expected, strict=True)), abs=5e-3)


@pytest.mark.parametrize("length", [0, 1, 2, 50])
def test_short_and_flat_contours_give_finite_statistics_with_no_shape(length):
    found = statistics(np.full((2, length), -73.1))
    assert found.shape == (2, 32)
    assert np.isfinite(found).all()
    assert not found[:, [NAMES.index("skewness"), NAMES.index("crossing_rate")]].any()


def test_the_log_covariance_matches_scipys_matrix_logarithm():
    frames = np.random.default_rng(0).normal(size=(40, 3)) @ [[1, 2, 0], [0, 1, 1], [0, 0, 3]]
    expected = scipy.linalg.logm(np.cov(frames.T, bias=True) + 0.1 * np.eye(3))
    np.testing.assert_allclose(log_covariance(frames, 0.1), expected[np.triu_indices(3)], atol=1e-9)
