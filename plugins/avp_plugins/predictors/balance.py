"""Make every class count the same, as UAR does."""

import numpy as np

import avp


def balanced_weights(labels: avp.Ints) -> avp.Floats:
    """A weight for each row, with a mean of 1 and the same sum in every class."""
    counts = np.bincount(labels)
    return (len(labels) / (np.count_nonzero(counts) * counts[labels])).astype(np.float32)


def balanced_sample(labels: avp.Ints, most: int, rng: np.random.Generator) -> avp.Ints:
    """The sorted positions of at most ``most`` rows, taken from each class in turn."""
    if len(labels) <= most:
        return np.arange(len(labels))
    order = rng.permutation(len(labels))
    order = order[np.argsort(labels[order], kind="stable")]
    turn = np.arange(len(order)) - avp.offsets_of(np.bincount(labels))[labels[order]]
    return np.sort(order[np.argsort(turn, kind="stable")[: max(most, int(labels.max()) + 1)]])
