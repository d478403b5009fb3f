"""From a protocol's splits to each trial's labelled clips, pool and test clips."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from avp.arrays import Ints
from avp.config import Config
from avp.contracts.evaluation import Protocol, Split
from avp.dataset import UNLABELLED, Dataset
from avp.errors import AvpError, InputError, listing
from avp.hashing import digest


@dataclass(frozen=True, eq=False)
class Fold:
    """One trial's clips, as shuffled positions in the dataset."""

    name: str
    seed: int
    labelled: Ints
    pool: Ints
    test: Ints
    companions: Ints
    """The test subjects' unlabelled clips, which only per-subject normalisation looks at."""


class Folds:
    """A run's splits, which every repeat keeps, and its label budget, which each draws anew."""

    def __init__(
        self, dataset: Dataset, protocol: Protocol | None, config: Config, semi_supervised: bool
    ) -> None:
        """With no ``protocol``, train on the training corpus and test on the test corpus."""
        dataset.check_classes()
        self._dataset, self._config = dataset, config
        self.transductive = protocol is not None and protocol.transductive
        self.splits = _split(dataset, protocol, config.seed)
        self._unlabelled = np.flatnonzero(dataset.labels == UNLABELLED)
        needs_pool = self.transductive or (semi_supervised and not len(self._unlabelled))
        self._keeps_a_third = needs_pool and config.label_budget is None
        self.hash = digest([(s.name, s.train.tolist(), s.test.tolist()) for s in self.splits])
        for split in self.splits:
            self._check(split)
        dependence = self._dependence()
        self.subject_independent = dependence is None
        self.notes = [note for note in (dependence, self._budget_note()) if note]

    def fold(self, repeat: int, number: int) -> Fold:
        split = self.splits[number]
        rng = np.random.default_rng([self._config.seed, repeat, number])
        seed = int(rng.integers(2**31))
        ranked = _class_by_class(rng.permutation(split.train), self._dataset.labels, rng)
        labelled, hidden = np.split(ranked, [self._budget(split)])
        spare, companions = self._share_unlabelled(split)
        pool = rng.permutation(np.concatenate([hidden, spare]))
        labelled = rng.permutation(labelled)
        # The test clips are drawn last, so that not even their number affects the training.
        test = pool[np.isin(pool, hidden)] if self.transductive else rng.permutation(split.test)
        return Fold(split.name, seed, labelled, pool, test, companions)

    def _budget(self, split: Split) -> int:
        if self._keeps_a_third:
            return max(math.ceil(len(split.train) / 3), len(self._taught(split)))
        return self._config.label_budget or len(split.train)

    def _taught(self, split: Split) -> Ints:
        return np.flatnonzero(np.bincount(self._dataset.labels[split.train]))

    def _share_unlabelled(self, split: Split) -> tuple[Ints, Ints]:
        """The unlabelled clips that may join the pool, and those of the test subjects."""
        dataset, clips = self._dataset, self._unlabelled
        if self.transductive:
            return clips, clips[:0]
        theirs = np.isin(dataset.subjects[clips], dataset.subjects[split.test])
        held_out = clips >= dataset.training
        if self._config.protocol == "given":
            tested = {dataset.clips[index].fold for index in split.test}
            held_out |= np.array([dataset.clips[i].fold in tested for i in clips], dtype=bool)
        companions = clips[theirs] if self._config.normalize == "subject" else clips[:0]
        return clips[~theirs & ~held_out], companions

    def _check(self, split: Split) -> None:
        taught, budget = self._taught(split), self._budget(split)
        if len(taught) < 2:
            raise InputError(
                f"Fold {split.name} leaves fewer than two classes to train on. "
                "Each class needs clips from more subjects or folds."
            )
        if budget < len(taught):
            least = max(len(self._taught(other)) for other in self.splits)
            raise InputError(
                f"A label budget of {budget} cannot cover every class. The minimum is {least}."
            )
        if self.transductive and budget >= len(split.train):
            raise InputError(
                f"A label budget of {budget} leaves none of the {len(split.train)} labelled clips "
                "to test."
            )
        if not self.transductive and not len(split.test):
            raise InputError(f"Fold {split.name} has no labelled clip to test.")

    def _dependence(self) -> str | None:
        """Why the result is not subject-independent, if it is not."""
        dataset = self._dataset
        if self.transductive:
            return "Transductive: the test clips are the unlabelled pool, and share its subjects."
        if any(clip.subject is None for clip in dataset.clips if clip.label is not None):
            return "Not subject-independent: some clips have no subject."
        shared = {
            dataset.clips[index].subject
            for split in self.splits
            for index in split.test[
                np.isin(dataset.subjects[split.test], dataset.subjects[split.train])
            ]
        }
        if shared:
            names = listing(sorted(map(str, shared)), 4)
            return f"Not subject-independent: both sides of a fold have subjects named {names}."
        return None

    def _budget_note(self) -> str | None:
        if self._keeps_a_third:
            return "With no --label-budget, a third of each training fold keeps its labels."
        fewest = min(len(split.train) for split in self.splits)
        if (self._config.label_budget or 0) > fewest:
            return f"The label budget exceeds the {fewest} labels of the smallest training fold."
        return None


def _split(dataset: Dataset, protocol: Protocol | None, seed: int) -> Sequence[Split]:
    labelled = np.flatnonzero(dataset.labels != UNLABELLED)
    if protocol is None:
        trains = labelled < dataset.training
        return [Split("test", labelled[trains], labelled[~trains])]
    splits = protocol.split([dataset.clips[index] for index in labelled], seed)
    tested = np.concatenate([split.test for split in splits])
    if (
        len(set(tested.tolist())) < len(tested)
        or len({split.name for split in splits}) < len(splits)
        or any(np.isin(split.test, split.train).any() for split in splits)
    ):
        raise AvpError(
            f"The protocol '{protocol.name}' must give its folds distinct names, test no clip "
            "twice, and train on no test clip."
        )
    return [Split(s.name, labelled[np.sort(s.train)], labelled[np.sort(s.test)]) for s in splits]


def _class_by_class(clips: Ints, labels: Ints, rng: np.random.Generator) -> Ints:
    """One clip of each class in turn, so that every prefix is as balanced as it can be."""
    own = labels[clips]
    turn = np.empty(len(clips), dtype=np.int64)
    present = np.flatnonzero(np.bincount(own))
    for place, label in enumerate(rng.permutation(present)):
        members = np.flatnonzero(own == label)
        turn[members] = np.arange(len(members)) * len(present) + place
    return clips[np.argsort(turn)]
