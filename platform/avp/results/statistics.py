"""The paired test: a sign-flip permutation test over subjects, and the interval that inverts it.

A subject's clips are not independent of each other, so whole subjects are resampled. If two
systems are equally good, swapping their answers for any subject is as likely as what was seen.
The differences that this test cannot reject lie between two quantiles of the difference measured
on random halves of the subjects (Hartigan's subsampling), so interval and p-value always agree.
Unlike the percentile bootstrap, it keeps its level with the ten subjects of a typical corpus.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
Interval = tuple[float, float] | None
"""None where there are too few units to rule any difference out."""

ALPHA = 0.05
RESAMPLES = 20_000
_TIE = 1e-12


class TestResult(NamedTuple):
    p: float
    interval: Interval
    family_interval: Interval
    """Widened so that all of a family's intervals hold together (Bonferroni)."""


def sign_flip_test(parts: Values, shares: Values, family: int = 1) -> TestResult:
    """Test a difference that is the sum of ``parts``, one for each unit, against zero.

    ``shares`` sum to 1: how much of a uniform difference each unit would carry.
    """
    used = shares > 0
    # The tails need enough draws to be resolved when many comparisons make them thin.
    draws = max(RESAMPLES, math.ceil(40 * family / ALPHA))
    sums = _halves(np.column_stack([parts[used], shares[used]]), draws)
    estimates = np.sort(sums[:, 0] / sums[:, 1])
    # The swap of no unit at all is one of the outcomes, and always as extreme as itself.
    outcomes = len(estimates) + 1
    beyond = min(int((estimates <= _TIE).sum()), int((estimates >= -_TIE).sum()))
    p = min(1.0, 2 * (beyond + 1) / outcomes)

    def interval(alpha: float) -> Interval:
        tail = math.floor(alpha * outcomes / 2 + _TIE)
        return (float(estimates[tail - 1]), float(estimates[-tail])) if tail else None

    return TestResult(p, interval(ALPHA), interval(ALPHA / family))


def _halves(units: Values, draws: int) -> Values:
    """Column sums over non-empty subsets of the rows: every subset if there are few enough."""
    if len(units) <= math.log2(draws):
        subsets = np.arange(1, 2 ** len(units))[:, None] >> np.arange(len(units)) & 1
        return np.asarray(subsets @ units)
    # Units that are alike are drawn together, so 50,000 clips cost no more than a few hundred.
    kinds, counts = np.unique(units.round(15), axis=0, return_counts=True)
    random = np.random.default_rng(0)
    sums = np.zeros((draws, 2))
    for kind, count in zip(kinds, counts, strict=True):
        sums += np.outer(random.binomial(count, 0.5, draws), kind)
    return np.asarray(sums[sums[:, 1] > 0])


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction for making all of these comparisons at once."""
    order = np.argsort(p_values)
    steps = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(1.0, np.maximum.accumulate(steps))
    return [float(p) for p in corrected]
