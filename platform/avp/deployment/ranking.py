"""Which unlabelled clips are most worth labelling next."""

import numpy as np

from avp.arrays import Floats, Ints
from avp.views import Samples

_MOST_SPREAD = 500
_MOST_CANDIDATES = 3000


def rank_pool(shares: Floats, pool: Samples) -> Ints:
    """Positions in the pool, the most useful first.

    A clip's doubt is the probability that its label is wrong. Doubt alone would pick many clips
    that are alike, so each pick is the one that resembles the most doubt that no earlier pick
    stands for: greedy facility location.
    """
    doubt = 1 - shares.max(axis=1)
    by_doubt = np.argsort(-doubt, kind="stable")
    candidates = by_doubt[:_MOST_CANDIDATES]
    picks = candidates[_cover(_likeness(pool.take(candidates)), doubt[candidates])]
    return np.concatenate([picks, by_doubt[~np.isin(by_doubt, picks)]])


def _likeness(samples: Samples) -> Floats:
    """``(clips, clips)``: from 0 to 1, by the cosine between clips' mean rows in each view."""
    likeness = np.zeros((len(samples), len(samples)))
    for view in samples.views.values():
        present = view.keep_rows(view.present)
        means = present.means(present.values)
        means -= means.mean(axis=0)
        means /= np.linalg.norm(means, axis=1, keepdims=True) + 1e-12
        likeness += means @ means.T
    return np.maximum(likeness / len(samples.views), 0) ** 2


def _cover(likeness: Floats, weights: Floats) -> Ints:
    covered, picks = np.zeros(len(weights)), list[int]()
    gains = likeness @ weights
    while len(picks) < min(len(weights), _MOST_SPREAD):
        # A gain can only fall, so the old ones are bounds and only the leader needs a fresh one.
        best = int(gains.argmax())
        gains[best] = np.maximum(likeness[best] - covered, 0) @ weights
        if gains[best] >= gains.max():
            covered, gains[best] = np.maximum(covered, likeness[best]), -1
            picks.append(best)
    return np.array(picks, dtype=np.int64)
