"""A fusion strategy: its settings, how it learns, and what it learned."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import avp

_LEAST = 1e-3


@dataclass(frozen=True)
class WeightedVote(avp.Fusion):
    """A classifier for each view, weighted by how well it does on held-out subjects."""

    name = "weighted-vote"
    views = ("timbre", "face")
    sharpness: float = avp.setting(2.0, "0 weights the views equally; more favours the best.", ge=0)

    def default_predictor(self, view: str) -> str:
        return "forest"

    def fit(self, training: avp.Training) -> "Ballot":
        estimators, merits = {}, {}
        for name, view in training.labelled.views.items():
            table = summarise(view)
            estimators[name] = _fitted(training, name, table, training.labels)
            merits[name] = max(_gain_over_chance(training, name, table), _LEAST) ** self.sharpness
        weights = {name: merit / sum(merits.values()) for name, merit in merits.items()}
        training.trace.log("view_weights", 0, weights)
        return Ballot(estimators, weights)


@dataclass(frozen=True, eq=False)
class Ballot(avp.FittedFusion):
    """avp saves and loads these attributes; there is nothing more to write for ``avp train``."""

    estimators: dict[str, Any]
    weights: dict[str, float]

    def score(self, samples: avp.Samples) -> avp.Scores:
        alone = {
            name: np.log(estimator.predict_proba(summarise(samples.views[name])) + _LEAST)
            for name, estimator in self.estimators.items()
        }
        together = np.sum([self.weights[name] * alone[name] for name in alone], axis=0)
        # avp evaluates each part too, so the run shows what every view does alone.
        return avp.Scores(together, parts={f"view.{name}": s for name, s in alone.items()})


def summarise(view: avp.View) -> avp.Floats:
    """A row for each clip: the mean and deviation of its rows, less gaps such as a lost face."""
    rows = view.keep_rows(view.present)
    means = rows.means(rows.values)
    return np.hstack([means, np.sqrt(rows.means((rows.values - means[rows.owners]) ** 2))])


def _fitted(training: avp.Training, view: str, table: avp.Floats, labels: avp.Ints) -> Any:
    estimator = training.predictors[view].classifier(training.seed)
    if not hasattr(estimator, "predict_proba"):
        raise avp.InputError("weighted-vote needs a classifier that gives probabilities.")
    return estimator.fit(table, labels)


def _gain_over_chance(training: avp.Training, view: str, table: avp.Floats) -> float:
    """Train on one half of the subjects and test on the other, both ways round."""
    labels, half = training.labels, training.labelled.subjects % 2 == 0
    if any(len(set(labels[side])) < training.classes for side in (half, ~half)):
        return 0.0
    predicted = np.empty_like(labels)
    for side in (half, ~half):
        predicted[~side] = _fitted(training, view, table[side], labels[side]).predict(table[~side])
    return avp.mean_recall(labels, predicted) - 1 / training.classes
