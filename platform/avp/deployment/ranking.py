"""Which unlabelled clips are most worth labelling next.

Doubt alone would pick many clips that are alike, and odd ones that teach nothing about the rest.
So the clips are taken as a Gaussian process with a linear kernel, and each pick is the one whose
label would remove the most variance from the doubtful clips, given the labels and the picks before
it: greedy A-optimal design.
"""

from collections.abc import Callable

import numpy as np

from avp.arrays import Floats, Ints
from avp.views import Samples

_MOST_PICKS = 500
_MOST_CANDIDATES = 2000
_MOST_KNOWN = 1000
# A label's variance about the linear model, against the kernel's 1.
_NOISE = 0.3


def rank_pool(doubt: Floats, pool: Ints, known: Ints, samples: Callable[[Ints], Samples]) -> Ints:
    """Positions in the pool, the most useful first.

    ``doubt`` is the probability that each pool clip's label is wrong. ``samples`` gives the
    transformed views of any clips of the ``pool`` or of the labelled ones, ``known``.
    """
    by_doubt = np.argsort(-doubt, kind="stable")
    candidates, known = by_doubt[:_MOST_CANDIDATES], known[:: len(known) // _MOST_KNOWN + 1]
    kernel = _likeness(samples(np.concatenate([known, pool[candidates]])))
    picks = candidates[pick_greedily(kernel, len(known), np.sqrt(doubt[candidates]))]
    return np.concatenate([picks, by_doubt[~np.isin(by_doubt, picks)]])


def pick_greedily(kernel: Floats, known: int, weights: Floats) -> Ints:
    """The order in which to label the clips after the first ``known``, whose ``weights`` are given.

    The posterior covariance is ``prior - told.T @ told``, and each pick adds a row to ``told``.
    """
    cross, noise = kernel[:known, known:], _NOISE * np.eye(known)
    prior = kernel[known:, known:] - cross.T @ np.linalg.solve(
        kernel[:known, :known] + noise, cross
    )
    variances, reach = np.diag(prior).copy(), np.square(prior) @ weights
    told = np.zeros((min(len(weights), _MOST_PICKS), len(weights)))
    picks: list[int] = []
    for number in range(len(told)):
        gains = reach / (variances + _NOISE)
        gains[picks] = -np.inf
        picks.append(best := int(gains.argmax()))
        before = told[:number]
        row = told[number] = (prior[best] - before[:, best] @ before) / np.sqrt(
            variances[best] + _NOISE
        )
        weighted = weights * row
        reach += row * (
            row * (weighted @ row) - 2 * (prior @ weighted - before @ weighted @ before)
        )
        variances -= np.square(row)
    return np.array(picks, dtype=np.int64)


def _likeness(samples: Samples) -> Floats:
    """``(clips, clips)``: the cosine between clips' mean rows, averaged over the views."""
    likeness = np.zeros((len(samples), len(samples)))
    for view in samples.views.values():
        present = view.keep_rows(view.present)
        means = present.means(present.values)
        means -= means.mean(axis=0)
        means /= np.linalg.norm(means, axis=1, keepdims=True) + 1e-12
        likeness += means @ means.T
    return likeness / len(samples.views)
