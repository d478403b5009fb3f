"""One run in depth, worked out from its stored predictions."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from avp.records import ClipRecord, FrameScores, TrialRecord
from avp.results.selection import RunName, find_run
from avp.store import RunSummary, Store

Curve = list[tuple[float, float]]


class SubjectResult(NamedTuple):
    subject: str
    clips: int
    accuracy: float
    uar: float
    """Over the classes that the subject has."""
    class_mix: Mapping[str, int]
    """All of the subject's labelled clips, by class."""


class Mistake(NamedTuple):
    clip: ClipRecord
    predicted: str
    confidence: float
    frames: FrameScores | None


@dataclass(frozen=True)
class Details:
    """A run with all that it stored. An unfinished run gives what it has so far."""

    run: RunSummary
    clips: Sequence[ClipRecord]
    trials: Sequence[TrialRecord]
    repeats: Sequence[Mapping[str, float]]
    """The metrics of each repeat."""

    @classmethod
    def load(cls, store: Store, run: int) -> "Details":
        return cls(store.summary(run), store.clips(run), store.trials(run), store.repeats(run))

    @cached_property
    def confusion(self) -> list[list[int]]:
        """Counts summed over repeats: a row for each true class, a column for each predicted."""
        totals: Counter[tuple[str | None, str]] = Counter()
        for (_, label, predicted), count in self._counts.items():
            totals[label, predicted] += count
        return [[totals[label, said] for said in self.run.classes] for label in self.run.classes]

    @cached_property
    def subjects(self) -> list[SubjectResult]:
        """Each tested subject's results, over all repeats."""
        tested: dict[str, Counter[str | None]] = defaultdict(Counter)
        right: Counter[tuple[str, str | None]] = Counter()
        for (subject, label, predicted), count in self._counts.items():
            if subject:
                tested[subject][label] += count
                right[subject, label] += count * (label == predicted)
        clips = Counter(self.clips[at].subject for at in self._scored)
        mix = Counter((clip.subject, clip.label) for clip in self.clips)
        return [
            SubjectResult(
                subject,
                clips[subject],
                sum(right[subject, label] for label in counts) / counts.total(),
                sum(right[subject, label] / n for label, n in counts.items()) / len(counts),
                {label: mix[subject, label] for label in self.run.classes},
            )
            for subject, counts in sorted(tested.items())
        ]

    @cached_property
    def per_class(self) -> dict[str, dict[str, float | None]]:
        """Clips, precision over all repeats, and the logged means of recall and F1."""
        clips = Counter(self.clips[at].label for at in self._scored)
        claimed = [sum(column) for column in zip(*self.confusion, strict=True)]
        return {
            name: {
                "clips": clips[name],
                "precision": self.confusion[at][at] / claimed[at] if claimed[at] else None,
                "recall": self.run.metrics.get(f"recall.{name}"),
                "f1": self.run.metrics.get(f"f1.{name}"),
            }
            for at, name in enumerate(self.run.classes)
        }

    @cached_property
    def traces(self) -> dict[str, dict[str, Curve]]:
        """By plot and key, each step's mean over the trials that reached it."""
        values: dict[tuple[str, str], dict[float, list[float]]] = {}
        for trial in self.trials:
            for name, step, key, value in trial.traces:
                values.setdefault((name, key), {}).setdefault(step, []).append(value)
        plots: dict[str, dict[str, Curve]] = {}
        for (name, key), steps in values.items():
            curve = [(step, sum(found) / len(found)) for step, found in sorted(steps.items())]
            plots.setdefault(name, {})[key] = curve
        return plots

    def mistakes(self, most: int = 10) -> list[Mistake]:
        """The first repeat's wrong answers, most confident first."""
        found = []
        for trial in (trial for trial in self.trials if trial.repeat == self.trials[0].repeat):
            frames = {scores.clip: scores for scores in trial.frames if scores.times}
            for at, predicted, scores, _ in trial.predictions:
                clip, said = self.clips[at], self.run.classes[predicted]
                if clip.label != said:
                    found.append(Mistake(clip, said, scores[predicted], frames.get(at)))
        return sorted(found, key=lambda mistake: -mistake.confidence)[:most]

    def predictions(self) -> tuple[list[str], list[list[Any]]]:
        """A header, and a row for each clip in each repeat."""
        classes = self.run.classes
        every = [(trial, row) for trial in self.trials for row in trial.predictions]
        parts = list(dict.fromkeys(part for _, row in every for part in row.parts))
        header = ["run", "repeat", "fold", *ClipRecord._fields, "predicted"]
        header += [*(f"score.{name}" for name in classes), *(f"predicted.{p}" for p in parts)]
        context = [self.run.settings.get("normalize"), ", ".join(self.run.marks)]
        return [*header, "normalize", "marks"], [
            [
                *(self.run.id, trial.repeat, trial.fold, *self.clips[row.clip]),
                *(classes[row.predicted], *row.scores),
                *(classes[row.parts[part]] if part in row.parts else None for part in parts),
                *context,
            ]
            for trial, row in every
        ]

    def to_json(self, mistakes: int = 10) -> dict[str, Any]:
        return {
            **self.run.to_json(),
            "repeat_metrics": self.repeats,
            "per_class": self.per_class,
            "confusion": self.confusion,
            "subjects": [subject._asdict() for subject in self.subjects],
            "traces": self.traces,
            "errors": [
                {**clip._asdict(), "predicted": predicted, "confidence": confidence}
                for clip, predicted, confidence, _ in self.mistakes(mistakes)
            ],
        }

    @cached_property
    def _scored(self) -> set[int]:
        return {row.clip for trial in self.trials for row in trial.predictions}

    @cached_property
    def _counts(self) -> Counter[tuple[str | None, str | None, str]]:
        """How often each subject, true class and predicted class occur together."""
        clips, classes = self.clips, self.run.classes
        return Counter(
            (clips[row.clip].subject, clips[row.clip].label, classes[row.predicted])
            for trial in self.trials
            for row in trial.predictions
        )


def show(run: RunName, *, db: str | Path | None = None) -> Details:
    """Load one run by id, by name or as ``"last"``."""
    with Store.open(db) as store:
        return Details.load(store, find_run(run, store.names()))
