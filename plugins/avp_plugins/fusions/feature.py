"""Feature-level fusion, the baseline of the prediction paper (its section 5)."""

from dataclasses import dataclass, replace
from typing import Any

import avp
from avp_plugins.fusions.frames import Clock, majority, require_rows, score_frames, training_frames
from avp_plugins.fusions.view_classifier import fit_balanced, log_probabilities


@dataclass(frozen=True)
class FeatureFusion(avp.Fusion):
    """One classifier on the views side by side, frame by frame, and a majority vote."""

    name = "feature"

    def default_predictor(self, view: str) -> str:
        return "mlp"

    def fit(self, training: avp.Training) -> "FrameClassifier":
        predictor, *others = training.predictors.values()
        if any(other != predictor for other in others):
            raise avp.InputError("Feature-level fusion has one classifier: name it for all views.")
        clock = Clock.of(training.labelled)
        frames = training_frames(training.labelled, clock.synchronise)
        labels = require_rows(frames, training.labels)
        estimator = fit_balanced(predictor.classifier(training.seed), frames.values, labels)
        return FrameClassifier(clock, estimator)


@dataclass(frozen=True, eq=False)
class FrameClassifier(avp.FittedFusion):
    clock: Clock
    estimator: Any

    def score(self, samples: avp.Samples) -> avp.Scores:
        return score_frames(samples, self._frame_scores, majority)

    def _frame_scores(self, samples: avp.Samples) -> avp.View:
        frames = self.clock.synchronise(samples)
        return replace(frames, values=log_probabilities(self.estimator, frames.values))
