"""The shares of the classes in an unlabelled pool: estimate them, and hold soft labels to them."""

import numpy as np

import avp
from avp_plugins.fusions.kernel_tuning import one_hot

_SINKHORN_ROUNDS = 10
_LEAST_OF_EQUAL = 0.15


def estimate_shares(labelled: avp.Floats, labels: avp.Ints, pool: avp.Floats) -> avp.Floats:
    """From the held-out scores of the labelled clips and of the pool.

    The pool's mean score is the mixture of the classes' mean scores, so its distance from their
    even mixture, in units of the classes' separation, is the shares' distance from equal. A few
    labels measure that badly, so it is shrunk toward equal shares by the part of it that their
    noise explains (the positive-part James-Stein estimate).
    """
    clips, classes = labelled.shape
    counts, equal = np.bincount(labels), np.full(classes, 1 / classes)
    if counts.min() < 2:
        return equal
    weights, targets = 1 / (classes * counts[labels]), one_hot(labels, classes)
    even = weights @ labelled
    shift, centred = _level(pool.mean(axis=0) - even), _level(labelled - even)
    separation = weights @ (centred * targets).sum(axis=1) / (1 - 1 / classes)
    noise = weights**2 @ np.square(centred - separation * targets).sum(axis=1) * clips / (clips - 2)
    if separation <= 0 or shift @ shift <= noise:
        return equal
    shares = equal + (1 - noise / (shift @ shift)) * shift / separation
    floored: avp.Floats = np.maximum(shares, _LEAST_OF_EQUAL / classes)
    return floored / float(floored.sum())


def hold_to_shares(probabilities: avp.Floats, shares: avp.Floats) -> avp.Floats:
    """Rescale the classes until the rows, each summing to 1, average ``shares`` (Sinkhorn)."""
    scales = np.ones(len(shares))
    for _ in range(_SINKHORN_ROUNDS):
        scales = shares / (
            1 / (probabilities @ scales) @ probabilities / len(probabilities) + 1e-12
        )
    result: avp.Floats = probabilities * scales / (probabilities @ scales)[:, None]
    return result


def _level(scores: avp.Floats) -> avp.Floats:
    result: avp.Floats = scores - scores.mean(axis=-1, keepdims=True)
    return result
