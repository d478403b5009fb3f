"""Classify clips from one view with any scikit-learn classifier, with calibrated probabilities."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np

import avp
from avp_plugins.fusions.frames import MOST_FRAMES, join, thin
from avp_plugins.predictors.balance import balanced_weights
from avp_plugins.protocols.assignment import inner_folds

# With fewer labelled clips than this in some class, the temperature stays at 1.
CALIBRATION_CLIPS = 3
_LEAST_PROBABILITY = 1e-6


@dataclass(frozen=True, eq=False)
class ViewClassifier(avp.State):
    """A clip's score is the mean log probability of its rows. A clip with no rows abstains."""

    estimator: Any
    """``None`` if some class had no rows to learn from; the view then abstains on every clip."""
    classes: int
    temperature: float = 1.0

    @classmethod
    def fit(
        cls,
        predictor: avp.Predictor,
        view: avp.View,
        labels: avp.Ints,
        seed: int,
        temperature: float = 1.0,
    ) -> "ViewClassifier":
        estimator, classes = predictor.classifier(seed), int(labels.max()) + 1
        rows = usable_rows(view)
        if not np.bincount(labels, weights=rows.counts).all():
            return cls(None, classes)
        return cls(fit_balanced(estimator, rows.values, labels[rows.owners]), classes, temperature)

    def scores(self, view: avp.View) -> tuple[avp.Floats, avp.Bools]:
        """Calibrated ``(clips, classes)`` scores, 0 where it abstains, and where it votes."""
        scores, votes = np.zeros((len(view), self.classes)), np.zeros(len(view), dtype=bool)
        for clips, block in view.blocks() if self.estimator is not None else ():
            rows = block.keep_rows(block.present)
            scores[clips] = rows.means(log_probabilities(self.estimator, rows.values))
            votes[clips] = rows.counts > 0
        return scores / self.temperature, votes


def held_out_temperature(
    predictor: avp.Predictor, view: avp.View, labels: avp.Ints, subjects: avp.Ints, seed: int
) -> float:
    """The temperature that calibrates the classifier under cross-validation of these clips."""
    if np.bincount(labels).min() < CALIBRATION_CLIPS:
        return 1.0
    rows = usable_rows(view)
    scores, votes = np.zeros((len(view), labels.max() + 1)), np.zeros(len(view), dtype=bool)
    for held in inner_folds(subjects, labels):
        inner = ViewClassifier.fit(predictor, rows.take(np.flatnonzero(~held)), labels[~held], seed)
        scores[held], votes[held] = inner.scores(rows.take(np.flatnonzero(held)))
    return avp.fit_temperature(scores[votes], labels[votes])


def usable_rows(view: avp.View) -> avp.View:
    """The view without its gaps, thinned to about ``MOST_FRAMES`` rows."""
    step = len(view.values) // MOST_FRAMES + 1
    if step == 1:
        return view.keep_rows(view.present)
    return join([thin(block.keep_rows(block.present), step) for _, block in view.blocks()])


def fit_balanced(estimator: Any, rows: avp.Floats, labels: avp.Ints) -> Any:
    """Fit a classifier, weighting the classes equally if it takes weights and has none."""
    takes_weights = "sample_weight" in inspect.signature(estimator.fit).parameters
    if takes_weights and getattr(estimator, "class_weight", None) is None:
        estimator.fit(rows, labels, sample_weight=balanced_weights(labels))
    else:
        estimator.fit(rows, labels)
    return estimator


def log_probabilities(estimator: Any, rows: avp.Floats) -> avp.Floats:
    """``(rows, classes)`` scores, from whichever method the classifier has."""
    classes = len(estimator.classes_)
    if not len(rows):
        return np.empty((0, classes), dtype=np.float32)
    if isinstance(estimator, avp.State) and hasattr(estimator, "predict_log_proba"):
        scores = estimator.predict_log_proba(rows)
    elif hasattr(estimator, "predict_proba"):
        scores = np.log(np.maximum(estimator.predict_proba(rows), _LEAST_PROBABILITY))
    elif hasattr(estimator, "decision_function"):
        margins = estimator.decision_function(rows)
        scores = np.outer(margins, [-0.5, 0.5]) if margins.ndim == 1 else margins
    else:
        scores = np.eye(classes)[estimator.predict(rows)]
    return np.asarray(scores, dtype=np.float32)
