"""Fit a method to all of a corpus, and to its folds, whose held-out scores calibrate it."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from avp.arrays import Floats, Ints
from avp.contracts.evaluation import Protocol
from avp.dataset import UNLABELLED, Dataset
from avp.errors import InputError
from avp.experiment import Plan
from avp.extraction import Features
from avp.folds import Fold, Folds
from avp.model import Model
from avp.progress import Progress
from avp.registry import installed
from avp.trial import Trial
from avp.views import Samples
from avp.workers import Workers

_FOLDS = 5
_NO_CLIPS = np.zeros(0, dtype=np.int64)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The scores of labelled clips, each from a model that did not have its label."""

    labels: Ints
    scores: Floats
    frame_means: Floats | None
    """Each clip's mean frame score, if the strategy scores frames."""


@dataclass(frozen=True, eq=False)
class Fitter:
    """One run's corpus and features, to which its method is fitted in several ways."""

    plan: Plan
    features: Features
    workers: Workers
    progress: Progress

    def folds(self) -> Folds | None:
        """The run's own folds, else the best that a small corpus allows, if it allows any."""
        dataset = self.plan.dataset
        dataset.check_classes()
        for clips, protocol in self._ways_to_split():
            with contextlib.suppress(InputError):
                folds = Folds(clips, protocol, self.plan.config, semi_supervised=False)
                # A class that some fold cannot learn would make the figure meaningless.
                learnable = np.bincount(dataset.labels[dataset.labels != UNLABELLED]) > 1
                if clips is not dataset or all(
                    np.isin(np.flatnonzero(learnable), dataset.labels[split.train]).all()
                    for split in folds.splits
                ):
                    return folds
        return None

    def cross_validate(self, folds: Folds, *, in_pool: bool) -> HeldOut:
        """Score each fold's clips one by one with no subject, or else as members of the pool."""
        parts = [folds.fold(0, number) for number in range(len(folds.splits))]
        trials = (self._trial(fold, in_pool) for fold in parts)
        self.progress.start("Cross-validating", len(parts))
        done = {}
        for number, held_out in self.workers.map(_hold_out, trials, len(parts)):
            done[number] = held_out
            self.progress.advance()
        return _pooled([done[number] for number in range(len(parts))])

    def fit(self) -> tuple[Model, Samples, Ints]:
        """The model of every clip, its pool as it saw it, and the pool's places in the dataset."""
        labels, rng = self.plan.dataset.labels, np.random.default_rng(self.plan.config.seed)
        order = rng.permutation(len(labels))
        known = labels[order] != UNLABELLED
        seed = int(rng.integers(2**31))
        fold = Fold("all", seed, order[known], order[~known], _NO_CLIPS, _NO_CLIPS)
        self.progress.start("Training", 1)
        ((_, (model, pool)),) = self.workers.map(Trial.fit, [self._trial(fold, False)], 1)
        self.progress.advance()
        return model, pool, fold.pool

    def _trial(self, fold: Fold, in_pool: bool) -> Trial:
        data = self.plan.dataset
        if in_pool:
            spare = np.concatenate([np.flatnonzero(data.labels == UNLABELLED), fold.test])
            fold = dataclasses.replace(
                fold, pool=np.random.default_rng(fold.seed).permutation(spare)
            )
        method, packs = self.plan.assembly.method, self.features.packs
        return Trial(method, packs, data.classes, data.labels, data.subjects, fold, 0, in_pool)

    def _ways_to_split(self) -> Iterator[tuple[Dataset, Protocol]]:
        dataset, kfold = self.plan.dataset, installed().get("protocol", "kfold")
        for own in self.plan.assembly.components:
            if isinstance(own, Protocol) and not own.transductive:
                yield dataset, own
        nameless = tuple(dataclasses.replace(clip, subject=None) for clip in dataset.clips)
        for clips in (dataset, dataclasses.replace(dataset, clips=nameless)):
            groups = len(np.unique(clips.subjects[clips.labels != UNLABELLED]))
            yield clips, kfold(max(min(groups, _FOLDS), 2))


def _hold_out(trial: Trial) -> HeldOut:
    fold = trial.fold
    model, pool = trial.fit()
    if trial.transductive:
        tested = np.isin(fold.pool, fold.test)
        return HeldOut(trial.labels[fold.pool[tested]], model.score_pool(pool).clips[tested], None)
    del pool
    scores = model.score(trial.samples(fold.test, alone=True))
    means = None if scores.frames is None else scores.frames.means(scores.frames.values)
    return HeldOut(trial.labels[fold.test], scores.clips, means)


def _pooled(parts: Sequence[HeldOut]) -> HeldOut:
    means = [part.frame_means for part in parts if part.frame_means is not None]
    return HeldOut(
        np.concatenate([part.labels for part in parts]),
        np.concatenate([part.scores for part in parts]),
        np.concatenate(means) if len(means) == len(parts) else None,
    )
