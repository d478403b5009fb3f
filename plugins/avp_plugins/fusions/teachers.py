"""The linear learners, one for each view, that label the pool in soft co-training."""

import math

import numpy as np

import avp
from avp_plugins.fusions.kernel_ridge import Ridge, Tables, blocks_of
from avp_plugins.fusions.kernel_tuning import evidence, one_hot
from avp_plugins.predictors.balance import balanced_weights
from avp_plugins.transforms.scale import moments, subject_trust

_PENALTY, _LABELS_ONLY_PENALTY = 0.2, 0.05
_LANDMARKS = 512
# Prior log odds that subjects differ in manner rather than in their mix of classes.
_CENTRING_ODDS = 1.0
# Dirichlet concentrations of a subject's mix of classes, were the mixes to differ.
_CONCENTRATIONS = (0.1, 0.3, 1.0)


class Teacher:
    """Ridge regression on the direction of each clip from its group's centre, in one view."""

    def __init__(self, table: avp.Floats, groups: avp.Ints) -> None:
        """Groups are numbered from 0. The table's first rows are the labelled clips."""
        means = moments(avp.View.per_clip(table), groups)[0]
        overall = np.bincount(groups) @ means / len(groups)
        centres = overall + subject_trust(groups)[:, None] * (means - overall)
        self._table, self._groups, self._centres = table, groups, centres.astype(np.float32)

    def from_labels(self, labels: avp.Ints, classes: int) -> avp.Floats:
        """Every clip's scores from the labels alone; a labelled clip's are held out."""
        targets, known = one_hot(labels, classes), slice(0, len(labels))
        ridge = Ridge(
            lambda a, b: self._directions(a, known) @ self._directions(b, known).T,
            balanced_weights(labels),
            _LABELS_ONLY_PENALTY,
            _LANDMARKS,
        )
        slopes = self._directions(ridge.landmarks).T @ ridge.coefficients(targets).astype(
            np.float32
        )
        scores = np.concatenate([self._directions(b) @ slopes for b in blocks_of(len(self._table))])
        scores[known] = ridge.held_out(targets)
        return scores

    def of_centres(self, clips: int) -> "Teacher":
        """A teacher that sees, of each of the first clips, only its group's centre."""
        return Teacher(self._centres[self._groups[:clips]], np.zeros(clips, dtype=np.int64))

    def with_pool(self, importance: avp.Floats) -> Ridge:
        return Ridge(
            lambda a, b: self._directions(a) @ self._directions(b).T,
            importance,
            _PENALTY,
            _LANDMARKS,
        )

    def _directions(self, clips: slice | avp.Ints, among: slice = slice(None)) -> avp.Floats:
        rows = self._table[among][clips] - self._centres[self._groups[among][clips]]
        rows /= np.sqrt(np.vecdot(rows, rows))[:, None] + 1e-12
        return rows


def choose_teachers(
    tables: Tables, subjects: avp.Ints, labels: avp.Ints, classes: int
) -> tuple[list[Teacher], list[avp.Floats], float]:
    """The teachers, their scores from the labels alone, and how likely centring is to be right.

    Every view can tell who is speaking, so views that teach each other drift toward sorting the
    pool by subject. Taking out each subject's mean stops that, but also takes out the classes if
    subjects differ in them. The labelled clips decide: are they better predicted by what centring
    keeps, or by what it removes? The teachers centre if that probability is above a half.
    """
    known, groups = len(labels), np.unique(subjects, return_inverse=True)[1]

    def taught(teachers: list[Teacher]) -> tuple[list[Teacher], list[avp.Floats]]:
        return teachers, [teacher.from_labels(labels, classes) for teacher in teachers]

    def support(scores: list[avp.Floats]) -> float:
        return evidence(np.sum(scores, axis=0)[:known], labels)[0]

    probability = 0.0
    if np.bincount(labels).min() > 1 and 0 < groups.max() < len(groups) - 1:
        teachers, scores = taught([Teacher(table, groups) for table in tables.values()])
        removed = taught([teacher.of_centres(known) for teacher in teachers])[1]
        against = support(removed) + _uneven_mix_odds(groups[:known], labels)
        probability = (1 + math.tanh((_CENTRING_ODDS + support(scores) - against) / 2)) / 2
        if probability > 0.5:
            return teachers, scores, probability
    return *taught(
        [Teacher(table, np.zeros_like(groups)) for table in tables.values()]
    ), probability


def _uneven_mix_odds(groups: avp.Ints, labels: avp.Ints) -> float:
    """The log Bayes factor for each subject's having its own mix of classes."""
    counts = np.zeros((groups.max() + 1, labels.max() + 1))
    np.add.at(counts, (groups, labels), 1)
    shares, log_gamma = counts.sum(axis=0) / len(labels), np.vectorize(math.lgamma)
    odds = []
    for concentration in _CONCENTRATIONS:
        prior = concentration * len(shares) * shares
        own_mix = (log_gamma(prior + counts) - log_gamma(prior)).sum() - np.sum(
            log_gamma(prior.sum() + counts.sum(axis=1)) - math.lgamma(prior.sum())
        )
        odds.append(own_mix - counts.sum(axis=0) @ np.log(shares))
    return float(np.logaddexp.reduce(odds) - np.log(len(odds)))
