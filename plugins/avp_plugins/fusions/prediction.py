"""Prediction competition: "Classifying laughter and speech using audio-visual feature prediction".

For each class, one regressor predicts the face from the audio and another the audio from the
face (equations 1 to 4). Their errors on a frame (5 to 8) are mixed with a weight w (9 and 10),
the class with the least error labels the frame (11 to 13), and the frames vote on the clip.

The paper's system has no memory. ``lags``, ``own_past`` and ``scoring`` give it one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

import avp
from avp_plugins.fusions.frames import (
    Clock,
    majority,
    require_rows,
    score_frames,
    thin,
    training_frames,
)
from avp_plugins.protocols.assignment import inner_folds

WEIGHTS = np.linspace(0, 1, 11).round(1)
_TO_VIDEO, _TO_AUDIO = 0, 1
_LEAST_VARIANCE = 1e-4
# Choosing w fits three more sets of predictors. Given many frames, they skip near-copies.
_TUNING_FRAMES, _MOST_THINNING = 12_000, 4


@dataclass(frozen=True)
class Prediction(avp.Fusion):
    """Each class predicts one view from the other, and the best prediction wins."""

    name = "prediction"
    regresses = True
    direction: Literal["both", "audio-to-video", "video-to-audio"] = avp.setting(
        "both", "both, audio-to-video or video-to-audio; audio is the first view."
    )
    w: float | Literal["auto"] = avp.setting(
        "auto", "The weight of the audio-to-video error; auto picks it in training.", ge=0, le=1
    )
    lags: tuple[float, ...] = avp.setting(
        (), "Also give the predictors the frames these many seconds earlier.", gt=0, le=10
    )
    own_past: bool = avp.setting(False, "Also predict each view from its own earlier frames.")
    scoring: Literal["error", "likelihood"] = avp.setting(
        "error", "Vote by squared error, or sum the residuals' Gaussian log-likelihood."
    )

    def __post_init__(self) -> None:
        if self.own_past and not self.lags:
            raise avp.InputError("prediction.own_past needs prediction.lags, such as 0.03,0.06.")

    def default_predictor(self, view: str) -> str:
        return "mlp"

    def check_views(self, views: Sequence[str]) -> None:
        if len(views) != 2:
            raise avp.InputError(
                f"Prediction fusion needs two views, such as audio and face, but has "
                f"{', '.join(views)}. For audio alone, try 'avp run speech' or --fusion feature."
            )

    def fit(self, training: avp.Training) -> "Competition":
        clock, lags = Clock.of(training.labelled), (0.0, *self.lags)
        if self.lags and not clock.view:
            raise avp.InputError("prediction.lags needs a view with frames.")
        frames = training_frames(training.labelled, lambda block: clock.synchronise(block, lags))
        labels = require_rows(frames, training.labels)
        w = {"audio-to-video": 1.0, "video-to-audio": 0.0}.get(self.direction, self.w)
        untrained = Competition(clock, lags, (), 0.5, self.scoring)
        if isinstance(w, str):
            w = self._choose_weight(training, frames, labels, untrained)
        return replace(untrained, mappings=self._learn(training, frames.values, labels, w), w=w)

    def _learn(
        self, training: avp.Training, rows: avp.Floats, labels: avp.Ints, w: float
    ) -> list["Mapping"]:
        """Equations 1 to 4, for every class, less any direction whose weight is 0."""
        (audio, heard), (video, seen) = training.labelled.views.items()
        width = 1 + len(self.lags)
        spans = {audio: (0, heard.dim), video: (width * heard.dim, seen.dim)}
        plans = []
        for side, weight, source, target in (
            (_TO_VIDEO, w, audio, video),
            (_TO_AUDIO, 1 - w, video, audio),
        ):
            (start, dim), (now, size) = spans[source], spans[target]
            inputs = [(start, start + width * dim)]
            inputs += [(now + size, now + width * size)] if self.own_past else []
            plans += [(side, target, span, (now, now + size)) for span in inputs if weight > 0]
        by_class = [rows[labels == label] for label in range(training.classes)]

        def learn(job: tuple[int, int]) -> Mapping:
            (side, target, inputs, outputs), label = plans[job[0]], job[1]
            seed = int(np.random.default_rng([training.seed, side, label]).integers(2**31))
            regressor = training.predictors[target].regressor(seed)
            mapping = Mapping(label, side, inputs, outputs, regressor)
            return mapping.fitted(by_class[label], self.scoring)

        return avp.spread(learn, list(np.ndindex(len(plans), training.classes)))

    def _choose_weight(
        self, training: avp.Training, frames: avp.View, labels: avp.Ints, untrained: "Competition"
    ) -> float:
        """Cross-validate by subject, as for Figure 1. One set of errors serves every weight."""
        usable = frames.counts > 0
        truth = training.labels[usable]
        folds = inner_folds(training.labelled.subjects[usable], truth)
        if not folds:
            return 0.5
        frames = frames.take(np.flatnonzero(usable))
        errors = np.empty((2, len(labels), training.classes), dtype=np.float32)
        thinned = thin(frames, min(len(labels) // _TUNING_FRAMES + 1, _MOST_THINNING))
        for clips in folds:
            held, kept = clips[frames.owners], ~clips[thinned.owners]
            mappings = self._learn(training, thinned.values[kept], truth[thinned.owners[kept]], 0.5)
            errors[:, held] = replace(untrained, mappings=mappings).errors(frames.values[held])
        curve = []
        for w in WEIGHTS.tolist():
            predicted = untrained.decide(replace(frames, values=-mix(errors, w))).argmax(axis=1)
            curve.append(avp.mean_recall(truth, predicted))
            accuracy = float(np.mean(truth == predicted))
            training.trace.log("weight_curve", w, {"uar": curve[-1], "accuracy": accuracy})
        # The curve is noisy, so its neighbours have a say, and ties go to the most even weight.
        smooth = np.convolve(np.pad(curve, 1, mode="edge"), [0.25, 0.5, 0.25], mode="valid")
        return float(WEIGHTS[np.argmax(smooth - 1e-9 * np.abs(WEIGHTS - 0.5))])


@dataclass(frozen=True, eq=False)
class Mapping(avp.State):
    """One class's regressor from some columns of the synchronised frames to others."""

    label: int
    side: int
    inputs: tuple[int, int]
    outputs: tuple[int, int]
    regressor: Any
    whitener: avp.Floats | None = None
    """For likelihood scoring: the matrix that makes the training residuals unit Gaussian."""

    def fitted(self, rows: avp.Floats, scoring: str) -> "Mapping":
        self.regressor.fit(rows[:, slice(*self.inputs)], rows[:, slice(*self.outputs)])
        if scoring == "error":
            return self
        residuals = self._residuals(rows).astype(np.float64)
        # A few imagined rows of the average variance keep the covariance invertible.
        dim, variance = residuals.shape[1], np.mean(residuals**2) + _LEAST_VARIANCE
        covariance = (residuals.T @ residuals + dim * variance * np.eye(dim)) / (len(rows) + dim)
        whitener = np.linalg.inv(np.linalg.cholesky(covariance)).T
        return replace(self, whitener=whitener.astype(np.float32))

    def error(self, rows: avp.Floats) -> avp.Floats:
        """Equations 5 to 8, or the negative log-likelihood that takes their place."""
        residuals = self._residuals(rows)
        if self.whitener is None:
            error: avp.Floats = np.einsum("ij,ij->i", residuals, residuals) / residuals.shape[1]
            return error
        white = residuals @ self.whitener
        surprise: avp.Floats = np.einsum("ij,ij->i", white, white) / 2
        return surprise - float(np.log(np.diag(self.whitener)).sum())

    def _residuals(self, rows: avp.Floats) -> avp.Floats:
        actual = rows[:, slice(*self.outputs)]
        predicted = self.regressor.predict(rows[:, slice(*self.inputs)])
        return np.asarray(actual - predicted.reshape(actual.shape), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Competition(avp.FittedFusion):
    clock: Clock
    lags: tuple[float, ...]
    mappings: Sequence[Mapping]
    w: float
    scoring: str

    def score(self, samples: avp.Samples) -> avp.Scores:
        return score_frames(samples, self._frame_scores, self.decide)

    def errors(self, rows: avp.Floats) -> avp.Floats:
        """``(2, frames, classes)``: the errors in predicting the video, then the audio."""
        classes = max(mapping.label for mapping in self.mappings) + 1
        errors = np.zeros((2, len(rows), classes), dtype=np.float32)
        for mapping in self.mappings if len(rows) else ():
            errors[mapping.side, :, mapping.label] += mapping.error(rows)
        return errors

    def decide(self, frames: avp.View) -> avp.Floats:
        """Equations 11 to 13 and the majority vote, or the mean log-likelihood of the frames."""
        return majority(frames) if self.scoring == "error" else frames.means(frames.values)

    def _frame_scores(self, samples: avp.Samples) -> avp.View:
        frames = self.clock.synchronise(samples, self.lags)
        return replace(frames, values=-mix(self.errors(frames.values), self.w))


def mix(errors: avp.Floats, w: float) -> avp.Floats:
    """Equations 9 and 10."""
    mixed: avp.Floats = w * errors[_TO_VIDEO] + (1 - w) * errors[_TO_AUDIO]
    return mixed
