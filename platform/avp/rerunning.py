"""Repeat a stored run, and say what came out differently."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from avp.config import Config
from avp.progress import SILENT, Progress
from avp.results.details import Details, show
from avp.results.selection import RunName
from avp.runner import run_configs
from avp.store import RunSummary

Changes = Mapping[str, tuple[Any, Any]]
"""By name, the value before and the value now."""


@dataclass(frozen=True)
class Rerun:
    """A stored run beside its repetition."""

    before: RunSummary
    after: RunSummary
    data: Changes
    """The hashes of the data and of the folds."""
    versions: Changes
    settings: Changes
    """Defaults that have changed since."""
    metrics: Changes
    changed_predictions: int
    """Clips, counted in each repeat, that got another answer or were scored only once."""
    largest_score_change: float

    @property
    def same_results(self) -> bool:
        """Whether every score and metric is the same to the last bit."""
        return not (self.metrics or self.changed_predictions or self.largest_score_change)

    def to_json(self) -> dict[str, Any]:
        """The new run's object, with the differences added."""
        found = {key: value for key, value in vars(self).items() if key not in ("before", "after")}
        return {
            **self.after.to_json(),
            "rerun_of": self.before.id,
            "same_data": not self.data,
            "same_versions": not self.versions,
            "same_results": self.same_results,
            "differences": found,
        }


def rerun(
    run: RunName,
    *,
    db: str | Path | None = None,
    jobs: int | None = None,
    progress: Progress = SILENT,
) -> Rerun:
    """Run a stored run's configuration again, as a new run in the same database."""
    before = show(run, db=db)
    config = Config.from_dict(before.run.config)
    (after,) = run_configs([config], db=db, jobs=jobs, progress=progress)
    return _contrast(before, show(after.id, db=db))


def _contrast(before: Details, after: Details) -> Rerun:
    old, new = before.run, after.run
    was, now = _answers(before), _answers(after)
    both = was.keys() & now.keys()
    return Rerun(
        old,
        new,
        data=_changes(*({"data": r.data_hash, "folds": r.folds_hash} for r in (old, new))),
        versions=_changes(*({**r.versions, **r.components} for r in (old, new))),
        settings=_changes(old.settings, new.settings),
        metrics=_changes(old.metrics, new.metrics),
        changed_predictions=len(was.keys() ^ now.keys())
        + sum(was[key][0] != now[key][0] for key in both),
        largest_score_change=max(
            (
                abs(score - now[key][1].get(name, 0.0))
                for key in both
                for name, score in was[key][1].items()
            ),
            default=0.0,
        ),
    )


def _answers(details: Details) -> dict[tuple[int, str], tuple[str, dict[str, float]]]:
    """By repeat and clip id, which stay the same when a corpus gains or loses clips."""
    classes = details.run.classes
    return {
        (trial.repeat, details.clips[clip].id): (
            classes[predicted],
            dict(zip(classes, scores, strict=True)),
        )
        for trial in details.trials
        for clip, predicted, scores, _ in trial.predictions
    }


def _changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> Changes:
    pairs = {key: (old.get(key), new.get(key)) for key in {**old, **new}}
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}
