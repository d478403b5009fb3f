"""Classification metrics, from 0 to 1. Averages run over the classes that were tested."""

from dataclasses import dataclass

import numpy as np

import avp


@dataclass(frozen=True)
class Accuracy(avp.Metric):
    """The share of clips that are classified correctly."""

    name = "accuracy"

    def measure(self, outcome: avp.Outcome) -> dict[str, float]:
        return {"accuracy": np.trace(outcome.confusion) / outcome.confusion.sum()}


@dataclass(frozen=True)
class Uar(avp.Metric):
    """Unweighted average recall, and each class's recall."""

    name = "uar"

    def measure(self, outcome: avp.Outcome) -> dict[str, float]:
        hits, tested = np.diag(outcome.confusion), outcome.confusion.sum(axis=1)
        return _by_class("uar", "recall", hits / np.maximum(tested, 1), outcome)


@dataclass(frozen=True)
class F1(avp.Metric):
    """Each class's F1 and their mean. A class that is never predicted scores 0."""

    name = "f1"

    def measure(self, outcome: avp.Outcome) -> dict[str, float]:
        confusion = outcome.confusion
        involved = confusion.sum(axis=0) + confusion.sum(axis=1)
        return _by_class("f1", "f1", 2 * np.diag(confusion) / np.maximum(involved, 1), outcome)


@dataclass(frozen=True)
class Auc(avp.Metric):
    """The area under the ROC curve of each class against the rest, averaged. Ties count half."""

    name = "auc"

    def measure(self, outcome: avp.Outcome) -> dict[str, float]:
        tested = np.flatnonzero(outcome.confusion.sum(axis=1))
        if len(tested) < 2:
            return {}
        areas = [_area(outcome.scores[:, c], outcome.truth == c) for c in tested]
        return {"auc": float(np.mean(areas))}


def _area(scores: avp.Floats, positive: avp.Bools) -> float:
    negatives = np.sort(scores[~positive])
    below = np.searchsorted(negatives, scores[positive], side="left")
    not_above = np.searchsorted(negatives, scores[positive], side="right")
    return float(np.mean(below + not_above) / (2 * len(negatives)))


def _by_class(mean: str, each: str, values: avp.Floats, outcome: avp.Outcome) -> dict[str, float]:
    tested = np.flatnonzero(outcome.confusion.sum(axis=1))
    per_class = {f"{each}.{outcome.classes[c]}": float(values[c]) for c in tested.tolist()}
    return {mean: float(values[tested].mean()), **per_class}
