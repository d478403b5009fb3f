"""The metrics of one repeat, over its pooled folds."""

import itertools
from collections.abc import Sequence

import numpy as np

from avp.arrays import Ints
from avp.contracts.evaluation import Metric, Outcome
from avp.records import Prediction
from avp.registry import installed

_VIEW = "view."


def confusion_matrix(truth: Ints, predicted: Ints, classes: int) -> Ints:
    """Counts, with a row for each true class and a column for each predicted one."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def mean_recall(truth: Ints, predicted: Ints) -> float:
    """Unweighted average recall (UAR), over the classes that occur in ``truth``."""
    counts = np.bincount(truth)
    hits = np.bincount(truth, weights=truth == predicted)
    return float(np.mean(hits[counts > 0] / counts[counts > 0]))


def evaluate(
    predictions: Sequence[Prediction], labels: Ints, classes: Sequence[str]
) -> dict[str, float]:
    """Every installed metric, and the UAR and accuracy of the control and of each view."""
    ordered = sorted(predictions, key=lambda prediction: prediction.clip)
    truth = labels[[prediction.clip for prediction in ordered]]
    predicted = np.array([prediction.predicted for prediction in ordered])
    scores = np.array([prediction.scores for prediction in ordered])
    outcome = Outcome(classes, truth, scores, confusion_matrix(truth, predicted, len(classes)))
    values: dict[str, float] = {}
    for metric in installed_metrics():
        values |= {key: float(v) for key, v in metric.measure(outcome).items() if np.isfinite(v)}

    names = [name for name in ordered[0].parts if all(name in p.parts for p in ordered)]
    parts = {name: np.array([p.parts[name] for p in ordered]) for name in names}
    for name, part in parts.items():
        values[f"{name}.uar"] = mean_recall(truth, part)
        values[f"{name}.accuracy"] = float(np.mean(truth == part))
    views = {n.removeprefix(_VIEW): part for n, part in parts.items() if n.startswith(_VIEW)}
    for first, second in itertools.combinations(sorted(views), 2):
        values[f"disagreement.{first}.{second}"] = float(np.mean(views[first] != views[second]))
    return values


def installed_metrics() -> list[Metric]:
    registry = installed()
    return [registry.get("metric", name)() for name in registry.names("metric")]
