"""How well one property of the recording, alone, predicts the label."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from avp.arrays import Floats, Ints
from avp.dataset import subject_codes
from avp.evaluation import mean_recall

MOST_FOLDS = 30
LEAST_GAIN = 0.1
"""The share of the way from chance to a perfect score at which a confound is reported."""
STANDARD_ERRORS = 2.5


@dataclass(frozen=True)
class Confound:
    """The cross-validated UAR of a classifier that sees only ``feature``."""

    feature: str
    uar: float
    chance: float
    suspect: bool
    """Whether it is clearly above chance, both in size and for this number of clips."""


def measure_confound(
    feature: str,
    values: Sequence[float],
    labels: Sequence[str],
    subjects: Sequence[str | None],
    *,
    categorical: bool = False,
) -> Confound | None:
    """Score a Gaussian, or a table of shares, per class, on subjects that it has not seen."""
    classes, truth = np.unique(labels, return_inverse=True)
    if not 2 <= len(classes) <= len(labels) // 2:
        return None
    codes = subject_codes(subjects)
    folds = (codes if codes.max() > 0 else np.arange(len(codes))) % MOST_FOLDS
    x, predicted = np.asarray(values, float), np.zeros(len(truth), int)
    for fold in np.unique(folds):
        test = folds == fold
        score = _shares if categorical else _gaussians
        predicted[test] = score(x[~test], truth[~test], len(classes), x[test]).argmax(axis=1)
    counts, chance = np.bincount(truth), 1 / len(classes)
    uar = mean_recall(truth, predicted) if np.ptp(x) else chance
    error = math.sqrt(chance * (1 - chance) * np.sum(1 / counts)) / len(classes)
    suspect = uar - chance > max(LEAST_GAIN * (1 - chance), STANDARD_ERRORS * error)
    return Confound(feature, uar, chance, suspect)


def _gaussians(x: Floats, y: Ints, classes: int, test: Floats) -> Floats:
    counts = np.bincount(y, minlength=classes)
    means = np.bincount(y, x, classes) / np.maximum(counts, 1)
    spread = np.bincount(y, (x - means[y]) ** 2, classes)
    # One clip's worth of the pooled variance keeps a class with few clips from having none.
    variances = (spread + spread.sum() / len(x)) / (counts + 1) + 1e-12
    scores: Floats = -((test[:, None] - means) ** 2) / variances - np.log(variances)
    return np.where(counts > 0, scores, -np.inf)


def _shares(x: Floats, y: Ints, classes: int, test: Floats) -> Floats:
    values, codes = np.unique(np.concatenate([x, test]), return_inverse=True)
    table = np.zeros((len(values), classes))
    np.add.at(table, (codes[: len(x)], y), 1)
    shares: Floats = table / np.maximum(table.sum(axis=0), 1)
    return shares[codes[len(x) :]]
