"""Pair two systems' answers clip by clip, and split their difference among the subjects."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avp.errors import InputError
from avp.records import ClipRecord, Prediction, TrialRecord
from avp.results.statistics import Values

Codes = NDArray[np.intp]


class Answers(NamedTuple):
    """What one system said in one repeat, in the order of the clips."""

    clips: Codes
    predicted: Codes
    scores: Values

    def only(self, clips: Codes) -> "Answers":
        kept = np.isin(self.clips, clips)
        return Answers(self.clips[kept], self.predicted[kept], self.scores[kept])


class Paired(NamedTuple):
    parts: Values
    """Each unit's part of the difference, averaged over repeats. They sum to the difference."""
    shares: Values
    same_clips: bool
    """False if some tested clips were left out because only one of the systems scored them."""


def answers(trials: Sequence[TrialRecord], part: str | None = None) -> list[Answers]:
    """For each repeat, the answers of the run itself or of a ``part`` such as its control."""
    repeats: dict[int, list[Prediction]] = defaultdict(list)
    for trial in trials:
        repeats[trial.repeat].extend(trial.predictions)
    return [
        Answers(
            np.array([row.clip for row in rows]),
            np.array([row.parts[part] if part else row.predicted for row in rows]),
            np.array([row.scores for row in rows]),
        )
        for rows in (sorted(rows, key=lambda row: row.clip) for rows in repeats.values())
    ]


@dataclass(frozen=True, eq=False)
class Design:
    """The true class of each clip, and the unit that it is resampled with."""

    classes: Sequence[str]
    truth: Codes
    units: Codes
    unit: str
    """``subjects``, or ``clips`` where the data name no subjects."""

    @classmethod
    def of(cls, clips: Sequence[ClipRecord], classes: Sequence[str]) -> "Design":
        position: dict[str | None, int] = {name: at for at, name in enumerate(classes)}
        codes: dict[str | int, int] = {}
        units = [codes.setdefault(clip.subject or at, len(codes)) for at, clip in enumerate(clips)]
        truth = [position.get(clip.label, -1) for clip in clips]
        unit = "subjects" if any(clip.subject for clip in clips) else "clips"
        return cls(classes, np.array(truth), np.array(units), unit)

    def pair(self, ours: Sequence[Answers], theirs: Sequence[Answers], metric: str) -> Paired:
        """Ours less theirs. Repeats are averaged first: they add no new subjects."""
        same = all(np.array_equal(ours[0].clips, other.clips) for other in (*ours, *theirs))
        if not same:
            pairs = list(zip(ours, theirs, strict=False))
            same = len(ours) == len(theirs) and all(
                np.array_equal(a.clips, b.clips) for a, b in pairs
            )
            ours, theirs = [a.only(b.clips) for a, b in pairs], [b.only(a.clips) for a, b in pairs]
        if not all(len(one.clips) for one in ours):
            raise InputError("The two runs tested no clip in common, so they cannot be paired.")
        (our_parts, our_shares), (their_parts, their_shares) = (
            np.mean([self._split(one, metric) for one in system], axis=0)
            for system in (ours, theirs)
        )
        return Paired(our_parts - their_parts, (our_shares + their_shares) / 2, same)

    def _split(self, said: Answers, metric: str) -> tuple[Values, Values]:
        """Each unit's part of one repeat's metric, and its share of the metric's weight."""
        truth, predicted = self.truth[said.clips], said.predicted
        hit = (truth == predicted).astype(float)
        kind, _, name = metric.partition(".")
        chosen = [self.classes.index(name)] if name else np.unique(truth).tolist()
        if kind == "accuracy":
            terms = [(hit / len(hit), np.full(len(hit), 1 / len(hit)))]
        elif kind in ("uar", "recall"):
            terms = [_recall(truth == at, hit) for at in chosen]
        elif kind == "f1":
            terms = [_f1(truth == at, predicted == at) for at in chosen]
        else:
            terms = [_auc(truth == at, said.scores[:, at]) for at in chosen]
        units, size = self.units[said.clips], int(self.units.max()) + 1
        parts, shares = (np.bincount(units, term, size) for term in np.mean(terms, axis=0))
        return parts.astype(float), shares.astype(float)


def _recall(actual: NDArray[np.bool_], hit: Values) -> tuple[Values, Values]:
    share = actual / max(int(actual.sum()), 1)
    return hit * share, share


def _f1(actual: NDArray[np.bool_], claimed: NDArray[np.bool_]) -> tuple[Values, Values]:
    """F1 is a ratio, so a clip's part is its first-order influence plus its share of the whole."""
    weight = actual.astype(float) + claimed
    hits, total = 2.0 * (actual & claimed), max(float(weight.sum()), 1.0)
    value = hits.sum() / total
    share = actual / max(int(actual.sum()), 1)
    # False alarms count too, so clips of other classes need a share however the system did.
    share = (share + 1 / len(actual)) / (share.sum() + 1)
    return (hits - value * weight) / total + value * share, share


def _auc(actual: NDArray[np.bool_], score: Values) -> tuple[Values, Values]:
    """DeLong's placements: how much of the other side each clip is rightly ranked against."""

    def above(values: Values, others: Values) -> Values:
        ranked = np.sort(others)
        below = np.searchsorted(ranked, values, "left") + np.searchsorted(ranked, values, "right")
        return below / (2 * max(len(others), 1))

    placement = np.empty(len(score))
    placement[actual] = above(score[actual], score[~actual])
    placement[~actual] = 1 - above(score[~actual], score[actual])
    share = 0.5 / np.where(actual, actual.sum(), (~actual).sum())
    value = placement @ share
    return (2 * placement - value) * share, share
