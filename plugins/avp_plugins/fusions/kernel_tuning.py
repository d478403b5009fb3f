"""Choose the view weights of kernel ridge, and with them its penalty, inside the training fold.

Only the weights' ratio to the penalty matters, so the penalty is fixed and every weight is free.
They descend the gradient of a subject-wise cross-validated loss, which has a closed form: with
``G`` the inverse of the penalised kernel and ``a = G y``, a fold's held-out residuals are
``G[fold, fold]^-1 a[fold]``.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import avp
from avp_plugins.fusions.kernel_ridge import inverse
from avp_plugins.predictors.balance import balanced_weights

PENALTY = 0.1
_STEPS = 6
# In nats, a step that promises less than this is not worth its matrix inverse.
_WORTHWHILE = 4.0


class Fit(NamedTuple):
    weights: avp.Floats
    coefficients: avp.Floats
    held_out: avp.Floats
    loss: float
    gradient: avp.Floats
    """Of the loss, by the logarithms of the weights."""


def one_hot(labels: avp.Ints, classes: int) -> avp.Floats:
    """Targets that sum to 0 in each row."""
    targets: avp.Floats = np.eye(classes)[labels] - 1 / classes
    return targets


def evidence(scores: avp.Floats, labels: avp.Ints) -> tuple[float, avp.Floats]:
    """How well held-out scores follow the labels, at their best scale, and its gradient.

    It is the log-likelihood ratio, in nats, of a linear model of the targets against none.
    """
    (clips, classes), weights = scores.shape, balanced_weights(labels)[:, None]
    targets = one_hot(labels, classes)
    centred = scores - (weights * scores).mean(axis=0)
    gain = max((weights * centred * targets).sum(), 0) / ((weights * centred**2).sum() + 1e-30)
    residuals = targets - gain * centred
    total = (weights * targets**2).sum()
    left, freedom = (weights * residuals**2).sum() + 1e-3 * total, clips * (classes - 1)
    return float(freedom / 2 * np.log(total / left)), freedom * gain * weights * residuals / left


def tune(grams: Sequence[avp.Floats], labels: avp.Ints, folds: Sequence[avp.Bools]) -> Fit:
    """The best fit found from equal weights, toward which a unit Gaussian prior pulls them."""
    members = [np.flatnonzero(fold) for fold in folds]
    logs, length = np.zeros(len(grams)), 1.0
    best = _fit(grams, logs, labels, members)
    for _ in range(_STEPS):
        direction = best.gradient / (np.abs(best.gradient).max() + 1e-30)
        if length * (direction @ best.gradient) < _WORTHWHILE:
            break
        tried = _fit(grams, logs - length * direction, labels, members)
        if tried.loss < best.loss:
            best, logs = tried, logs - length * direction
        if tried is not best or direction @ tried.gradient < 0:
            length /= 2
    return best


def _fit(
    grams: Sequence[avp.Floats], logs: avp.Floats, labels: avp.Ints, folds: Sequence[avp.Ints]
) -> Fit:
    weights = np.exp(logs) / len(grams)
    mixed = sum(float(weight) * gram for weight, gram in zip(weights, grams, strict=True))
    targets = one_hot(labels, int(labels.max()) + 1)
    g = inverse(np.asarray(mixed), PENALTY / balanced_weights(labels))
    coefficients = g @ targets
    if not folds:
        return Fit(weights, coefficients, np.zeros_like(targets), 0.0, np.zeros(len(grams)))

    residuals, rows = np.empty_like(targets), [g[fold] for fold in folds]
    corners = [inverse(own[:, fold], 0) for fold, own in zip(folds, rows, strict=True)]
    for fold, corner in zip(folds, corners, strict=True):
        residuals[fold] = corner @ coefficients[fold]
    support, pull = evidence(targets - residuals, labels)

    # The chain rule, backward: each fold's pull on its residuals, against its own model.
    lefts, rights = [], []
    for fold, own, corner in zip(folds, rows, corners, strict=True):
        lefts.append(own.T @ (corner @ pull[fold]))
        rights.append(own.T @ residuals[fold] - coefficients)
    by_entry = np.hstack(lefts, dtype=np.float32) @ np.hstack(rights, dtype=np.float32).T
    gradient = weights * [np.vecdot(by_entry, gram).sum(dtype=np.float64) for gram in grams]
    return Fit(
        weights,
        coefficients,
        targets - residuals,
        float(logs @ logs) / 2 - support,
        gradient + logs,
    )
