"""Deal subjects into folds, for the protocols and for tuning inside a training fold."""

import numpy as np

import avp


def assign_folds(groups: avp.Ints, labels: avp.Ints, folds: int) -> avp.Ints:
    """A fold for each clip that keeps groups whole and spreads every class evenly.

    Groups are numbered from 0, and their order breaks ties: shuffle it for another split.
    """
    counts = np.zeros((groups.max() + 1, labels.max() + 1))
    np.add.at(counts, (groups, labels), 1)
    if len(counts) == len(groups):
        dealt = np.empty(len(groups), dtype=np.int64)
        dealt[np.lexsort((groups, labels))] = np.arange(len(groups)) % folds
        return dealt
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    filled = np.zeros((folds, shares.shape[1]))
    fold_of = np.empty(len(counts), dtype=np.int64)
    # Large groups go first, as they are the hardest to fit in; each joins the fold that has the
    # least of its classes. Sizes are compared coarsely, to leave the order a say.
    size = np.round(np.log2(np.maximum(shares.sum(axis=1), 1e-12) / shares.sum(axis=1).max()))
    for group in np.argsort(-size, kind="stable"):
        fold_of[group] = np.argmin(filled @ shares[group] + 1e-9 * filled.sum(axis=1))
        filled[fold_of[group]] += shares[group]
    return fold_of[groups]


def inner_folds(subjects: avp.Ints, labels: avp.Ints, folds: int = 3) -> list[avp.Bools]:
    """Masks of held-out clips, such that the rest always has every class.

    They keep subjects whole if that is possible. There are none if a class has one clip.
    """
    for groups in (np.unique(subjects, return_inverse=True)[1], np.arange(len(labels))):
        dealt = assign_folds(groups, labels, folds)
        masks = [dealt == fold for fold in range(folds) if (dealt == fold).any()]
        if all(np.bincount(labels[~mask], minlength=labels.max() + 1).all() for mask in masks):
            return masks
    return []
