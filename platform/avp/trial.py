"""A trial: one repeat of one fold, as a pure function of a small description."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from avp.arrays import Floats, Ints
from avp.calibration import probabilities
from avp.contracts.learning import Scores, Trace
from avp.dataset import UNLABELLED, subject_codes
from avp.errors import AvpError
from avp.folds import Fold
from avp.model import Method, Model
from avp.packs import DamagedPackError, Pack
from avp.records import FrameScores, Prediction, TracePoint, TrialRecord
from avp.views import Samples, View

_ERRORS_KEPT = 3
_FRAMES_KEPT = 400


@dataclass(frozen=True, eq=False)
class Trial:
    """All that a worker needs. ``labels`` of pool and test clips serve only to keep count."""

    method: Method
    packs: Mapping[str, Path]
    classes: Sequence[str]
    labels: Ints
    subjects: Ints
    fold: Fold
    repeat: int
    transductive: bool

    def samples(self, clips: Ints, *, alone: bool = False) -> Samples:
        """These clips, with subject codes that say nothing of their place in the corpus."""
        codes = np.arange(len(clips)) if alone else subject_codes(self.subjects[clips].tolist())
        try:
            return Samples({n: Pack(p).view().take(clips) for n, p in self.packs.items()}, codes)
        except DamagedPackError as error:
            raise AvpError(
                f"The cached features in {error} cannot be read. Was the cache cleared, or do the "
                "cluster's workers not share its folder?"
            ) from error

    def fit(self, trace: Trace | None = None) -> tuple[Model, Samples]:
        """The fold's model, and its pool as the strategy saw it."""
        fold = self.fold
        clips, labels = np.concatenate([fold.labelled, fold.pool]), self.labels[fold.labelled]
        return self.method.fit(self.samples(clips), labels, len(self.classes), fold.seed, trace)


def run_trial(trial: Trial) -> TrialRecord:
    began, fold = time.perf_counter(), trial.fold
    seen = np.flatnonzero(np.bincount(trial.labels[fold.labelled]))
    trace = _CountingTrace(trial.classes, seen, trial.labels[fold.pool])
    model, pool = trial.fit(trace)
    if trial.transductive:
        scored, scores = fold.pool, model.score_pool(pool)
    else:
        del pool
        scored = np.concatenate([fold.test, fold.companions])
        scores = model.score(trial.samples(scored))
    rows = np.flatnonzero(np.isin(scored, fold.test))
    rows = rows[np.argsort(scored[rows])]
    shares = probabilities(scores.clips)
    return TrialRecord(
        repeat=trial.repeat,
        fold=fold.name,
        seed=fold.seed,
        seconds=time.perf_counter() - began,
        predictions=_predictions(scores, shares, scored, rows),
        traces=trace.points,
        frames=[] if trial.repeat else _worst(scores.frames, shares, trial.labels, scored, rows),
    )


class _CountingTrace(Trace):
    def __init__(self, classes: Sequence[str], seen: Ints, truth: Ints) -> None:
        self.points: list[TracePoint] = []
        self.__classes, self.__seen, self.__truth = classes, seen, truth

    def log(self, name: str, step: float, values: Mapping[str, float]) -> None:
        self.points += [TracePoint(name, float(step), k, float(v)) for k, v in values.items()]

    def adopt(self, step: int, clips: Ints, labels: Ints) -> None:
        given, truth = self.__seen[labels], self.__truth[clips]
        curves = {"adopted": given}
        if (self.__truth != UNLABELLED).any():
            curves["adopted_right"] = given[given == truth]
        for name, chosen in curves.items():
            counts = np.bincount(chosen, minlength=len(self.__classes)).tolist()
            self.log(name, step, dict(zip(self.__classes, counts, strict=True)))


def _predictions(scores: Scores, shares: Floats, scored: Ints, rows: Ints) -> list[Prediction]:
    parts = {name: part[rows].argmax(axis=1).tolist() for name, part in scores.parts.items()}
    predicted = scores.clips[rows].argmax(axis=1).tolist()
    return [
        Prediction(clip, predicted[i], row, {name: part[i] for name, part in parts.items()})
        for i, (clip, row) in enumerate(
            zip(scored[rows].tolist(), shares[rows].tolist(), strict=True)
        )
    ]


def _worst(
    frames: View | None, shares: Floats, labels: Ints, scored: Ints, rows: Ints
) -> list[FrameScores]:
    """The frame scores of the most confident errors."""
    if frames is None or frames.times is None:
        return []
    wrong = rows[shares[rows].argmax(axis=1) != labels[scored[rows]]]
    worst = []
    for row in wrong[np.argsort(-shares[wrong].max(axis=1), kind="stable")][:_ERRORS_KEPT]:
        values, times = frames.clip(int(row))
        assert times is not None
        kept = slice(None, None, len(values) // _FRAMES_KEPT + 1)
        rounded = (np.round(a[kept].astype(float), 3).tolist() for a in (times, values))
        worst.append(FrameScores(int(scored[row]), *rounded))
    return worst
