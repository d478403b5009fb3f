"""The one way in which scores become probabilities: a softmax with a fitted temperature."""

import numpy as np

from avp.arrays import Floats, Ints

_HALVINGS = 30
_LOG_RANGE = 10.0


def probabilities(scores: Floats, temperature: float = 1.0) -> Floats:
    """The softmax of ``(clips, classes)`` scores."""
    powers = np.exp((scores - scores.max(axis=1, keepdims=True)) / temperature, dtype=np.float64)
    result: Floats = powers / powers.sum(axis=1, keepdims=True)
    return result


def fit_temperature(scores: Floats, labels: Ints) -> float:
    """The temperature with the least class-balanced log loss on held-out ``scores``.

    As in Platt scaling, the targets stop short of 0 and 1 by one imagined error, so that a few
    clips, all of them right, do not give certainty.
    """
    clips, classes = scores.shape
    centred = np.maximum(scores - scores.max(axis=1, keepdims=True), -1e6).astype(np.float64)
    possible = centred > -1e6
    usable = possible[np.arange(clips), labels]
    centred, possible, labels = centred[usable], possible[usable], labels[usable]
    if not len(labels) or not (spread := -centred[possible].mean()) > 0:
        return 1.0
    doubt = possible / possible.sum(axis=1, keepdims=True)
    targets = (np.eye(classes)[labels] * clips + 2 * doubt) / (clips + 2)
    weights = 1 / np.bincount(labels)[labels]
    # The loss is convex in the inverse temperature, so its slope has one root.
    low, high = -_LOG_RANGE, _LOG_RANGE
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        excess = probabilities(centred, spread * np.exp(middle)) - targets
        too_sure = weights @ (excess * centred).sum(axis=1) > 0
        low, high = (middle, high) if too_sure else (low, middle)
    return float(spread * np.exp(low))
