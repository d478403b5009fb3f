"""The ways to split a corpus into training and test clips."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

import avp
from avp_plugins.protocols.assignment import assign_folds

TRAINING = ("train", "training")
VALIDATION = ("dev", "devel", "development", "val", "valid", "validation")
TESTING = ("test", "testing")


@dataclass(frozen=True)
class KFold(avp.Protocol):
    """Folds that share no subject and have similar classes; stratified if there are no subjects."""

    name = "kfold"
    folds: int = avp.setting(5, "The number of folds; also --folds.", ge=2)

    def split(self, clips: Sequence[avp.Clip], seed: int) -> list[avp.Split]:
        groups = _shuffled_groups(clips, seed)
        if (count := groups.max() + 1) < self.folds:
            what = "clips" if count == len(clips) else "subjects"
            advice = f"Use --folds {count}." if count > 1 else "Remove the subject column."
            raise avp.InputError(f"{self.folds} folds need as many {what}, not {count}. {advice}")
        dealt = assign_folds(groups, _labels(clips), self.folds)
        return [_holding_out(str(fold + 1), dealt == fold) for fold in range(self.folds)]


@dataclass(frozen=True)
class LeaveOneSubjectOut(avp.Protocol):
    """Leave one subject out: a fold for each subject."""

    name = "loso"

    def split(self, clips: Sequence[avp.Clip], seed: int) -> list[avp.Split]:
        return _by_value(_column(clips, "subject", self.name))


@dataclass(frozen=True)
class Given(avp.Protocol):
    """The folds of the manifest's fold column; beside one named train, only test, else dev."""

    name = "given"

    def split(self, clips: Sequence[avp.Clip], seed: int) -> list[avp.Split]:
        folds = _column(clips, "fold", self.name)
        lower = np.char.lower(folds)
        for names in (TESTING, VALIDATION) if np.isin(lower, TRAINING).any() else ():
            if (tested := np.isin(lower, names)).any():
                return [_holding_out(str(folds[tested][0]), tested)]
        return _by_value(folds)


@dataclass(frozen=True)
class Holdout(avp.Protocol):
    """One split that shares no subject."""

    name = "holdout"
    share: float = avp.setting(0.2, "About this share of the clips is tested.", gt=0, le=0.9)

    def split(self, clips: Sequence[avp.Clip], seed: int) -> list[avp.Split]:
        groups = _shuffled_groups(clips, seed)
        parts = min(int(groups.max()) + 1, 20)
        if parts < 2:
            raise avp.InputError("A hold-out needs at least two subjects.")
        dealt = assign_folds(groups, _labels(clips), parts)
        # Parts are taken at even steps, since neighbours may hold the same class.
        taken = min(max(round(self.share * parts), 1), parts - 1)
        return [_holding_out("test", np.isin(dealt, np.arange(taken) * parts // taken))]


@dataclass(frozen=True)
class Transductive(avp.Protocol):
    """The co-training paper's setting: the clips whose labels are hidden are both pool and test."""

    name = "transductive"
    transductive = True

    def split(self, clips: Sequence[avp.Clip], seed: int) -> list[avp.Split]:
        return [_holding_out("pool", np.zeros(len(clips), dtype=bool))]


def _holding_out(name: str, test: avp.Bools) -> avp.Split:
    return avp.Split(name, np.flatnonzero(~test), np.flatnonzero(test))


def _by_value(values: np.typing.NDArray[np.str_]) -> list[avp.Split]:
    names = sorted(set(values.tolist()), key=lambda name: (len(name), name))
    return [_holding_out(name, values == name) for name in names]


def _column(clips: Sequence[avp.Clip], column: str, protocol: str) -> np.typing.NDArray[np.str_]:
    if lacking := [clip.id for clip in clips if getattr(clip, column) is None]:
        raise avp.InputError(
            f"The protocol '{protocol}' needs a {column} for every labelled clip, but "
            f"{len(lacking)} have none, such as '{lacking[0]}'. Add it, or use --protocol kfold."
        )
    return np.array([getattr(clip, column) for clip in clips])


def _labels(clips: Sequence[avp.Clip]) -> avp.Ints:
    return np.unique([str(clip.label) for clip in clips], return_inverse=True)[1]


def _shuffled_groups(clips: Sequence[avp.Clip], seed: int) -> avp.Ints:
    codes = avp.subject_codes([clip.subject for clip in clips])
    return np.random.default_rng(seed).permutation(int(codes.max()) + 1)[codes]
