"""Weighted multi-view co-training: Table 3 of Mahdhaoui and Chetouani, "Emotional speech
classification based on multi view characterization".

Each round, the views' classifiers vote on the pool (step A), the clips whose margin is above
their class's mean are adopted (B), and each view is weighted by its support for them (C).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import avp
from avp_plugins.fusions.decision import calibrated_classifiers
from avp_plugins.fusions.frames import join
from avp_plugins.fusions.view_classifier import ViewClassifier

TABLE_2 = {
    "mfcc-16": "gmm",
    "pitch-energy-6": "gmm",
    "pitch-35": "knn",
    "energy-35": "knn",
    "pitch-energy-70": "svm",
    "bark-96": "gmm",
    "bark-tl": "mlp",
    "bark-sl": "gmm",
    "bark-mv": "mlp",
}


class Round(NamedTuple):
    """The outcome of steps A to C, with a row for each clip of the pool."""

    probabilities: avp.Floats
    margins: avp.Floats
    thresholds: avp.Floats
    """The mean margin of each class; NaN for one that no clip was given."""
    adopted: avp.Bools
    weights: avp.Floats


def vote(opinions: avp.Floats, weights: avp.Floats) -> avp.Floats:
    """Step A3: the weighted mean of ``(views, clips, classes)`` probabilities.

    A view abstains on a clip by giving 0 to every class.
    """
    support = np.tensordot(weights, opinions, axes=1) + 1e-12
    result: avp.Floats = support / support.sum(axis=1, keepdims=True)
    return result


def play_round(opinions: avp.Floats, weights: avp.Floats) -> Round:
    probabilities = vote(opinions, weights)
    labels, margins = probabilities.argmax(axis=1), probabilities.max(axis=1)
    thresholds = np.full(probabilities.shape[1], np.nan)
    adopted = np.zeros(len(labels), dtype=bool)
    for label in np.unique(labels):
        own = labels == label
        thresholds[label] = margins[own].mean()
        # "Above the mean" alone would never take a last clip or a tie, so the best go too.
        adopted |= own & ((margins > thresholds[label]) | (margins == margins[own].max()))
    support = opinions[:, adopted, labels[adopted]].sum(axis=1)
    new_weights = support / support.sum() if support.any() else weights
    return Round(probabilities, margins, thresholds, adopted, new_weights)


@dataclass(frozen=True)
class CoTraining(avp.Fusion):
    """The views' weighted vote labels the pool, a confident part in each round."""

    name = "co-training"
    views = tuple(TABLE_2)
    semi_supervised = True
    rounds: int = avp.setting(50, "The last round allowed, which adopts all that is left.", ge=1)

    def default_predictor(self, view: str) -> str:
        return TABLE_2.get(view, "gmm" if view in ("mfcc", "face", "face-68") else "svm")

    def fit(self, training: avp.Training) -> "CoTrained":
        names, pool = list(training.labelled.views), training.pool
        control = committee = Committee(
            calibrated_classifiers(training), np.full(len(names), 1 / len(names))
        )
        verdicts = np.zeros((len(pool), training.classes))
        waiting = np.ones(len(pool), dtype=bool)
        training.trace.log("view_weights", 0, dict(zip(names, control.weights, strict=True)))
        for number in range(1, self.rounds + 1):
            if not len(left := np.flatnonzero(waiting)):
                break
            outcome = play_round(committee.opinions(pool.take(left)), committee.weights)
            taken = outcome.adopted | (number == self.rounds)
            verdicts[left[taken]], waiting[left[taken]] = outcome.probabilities[taken], False
            training.trace.adopt(number, left[taken], verdicts[left[taken]].argmax(axis=1))
            training.trace.log(
                "view_weights", number, dict(zip(names, outcome.weights, strict=True))
            )
            adopted = np.flatnonzero(~waiting)
            retrained = _retrain(training, control, adopted, verdicts[adopted].argmax(axis=1))
            committee = Committee(retrained, outcome.weights)
        return CoTrained(committee, control, verdicts)


@dataclass(frozen=True)
class SelfTraining(CoTraining):
    """The loop of co-training on one view, which teaches itself."""

    name = "self-training"
    views = ("mfcc-16",)

    def check_views(self, views: Sequence[str]) -> None:
        if len(views) != 1:
            raise avp.InputError(
                f"Self-training takes one view, not {', '.join(views)}. Choose it with --views."
            )


@dataclass(frozen=True, eq=False)
class Committee(avp.State):
    classifiers: Mapping[str, ViewClassifier]
    weights: avp.Floats

    def opinions(self, samples: avp.Samples) -> avp.Floats:
        """Step A2: ``h_k(x, j)`` as ``(views, clips, classes)``."""
        verdicts = (c.scores(samples.views[name]) for name, c in self.classifiers.items())
        return np.array([avp.probabilities(scores) * votes[:, None] for scores, votes in verdicts])


@dataclass(frozen=True, eq=False)
class CoTrained(avp.FittedFusion):
    committee: Committee
    control: Committee
    """The same classifiers, before any adoption."""
    verdicts: avp.Floats
    """The probabilities with which each clip of the pool was adopted."""

    def score(self, samples: avp.Samples) -> avp.Scores:
        final = vote(self.committee.opinions(samples), self.committee.weights)
        return self._beside_control(final, samples)

    def score_pool(self, pool: avp.Samples) -> avp.Scores:
        return self._beside_control(self.verdicts, pool)

    def _beside_control(self, probabilities: avp.Floats, samples: avp.Samples) -> avp.Scores:
        # As in Table 2, each view's own accuracy is that of its labels-only classifier.
        opinions = self.control.opinions(samples)
        views = zip(self.control.classifiers, np.log(opinions + 1e-12), strict=True)
        parts = {f"view.{name}": scores for name, scores in views}
        parts["control"] = np.log(vote(opinions, self.control.weights))
        return avp.Scores(np.log(probabilities), parts=parts)


def _retrain(
    training: avp.Training, control: Committee, adopted: avp.Ints, given: avp.Ints
) -> dict[str, ViewClassifier]:
    """Step A1. Each view keeps the temperature that the true labels gave it."""
    labels = np.concatenate([training.labels, given])

    def fit(name: str) -> ViewClassifier:
        view = join([training.labelled.views[name], training.pool.views[name].take(adopted)])
        temperature = control.classifiers[name].temperature
        return ViewClassifier.fit(
            training.predictors[name], view, labels, training.seed, temperature
        )

    names = list(control.classifiers)
    return dict(zip(names, avp.spread(fit, names), strict=True))
