"""Turn the runner's records into rows of the tables."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from avp.records import ClipRecord, RunRecord, TrialRecord
from avp.store import schema

Row = dict[str, Any]


def run_row(record: RunRecord) -> Row:
    return {
        "name": record.name,
        "key": record.key,
        "data_hash": record.data_hash,
        "folds_hash": record.folds_hash,
        "synthetic": record.synthetic,
        "subject_independent": record.subject_independent,
        "transductive": record.transductive,
        "planned_trials": record.trials,
        "items": 0,
        "repeats": 0,
        "classes": list(record.classes),
        "notes": list(record.notes),
        "flat_settings": dict(record.settings),
        "means": {},
        "spreads": {},
        "config": dict(record.config),
        "versions": dict(record.versions),
        "components": dict(record.components),
        "skipped": dict(record.skipped),
    }


def clip_rows(corpus_id: int, clips: Sequence[ClipRecord]) -> list[Row]:
    names = schema.clips.c.keys()
    return [dict(zip(names, (corpus_id, at, *clip), strict=True)) for at, clip in enumerate(clips)]


def setting_rows(run_id: int, settings: Mapping[str, Any]) -> list[Row]:
    return [
        {
            "run_id": run_id,
            "key": key,
            "value": value if value is None or isinstance(value, str) else json.dumps(value),
            "number": float(value) if type(value) in (int, float) else None,
        }
        for key, value in settings.items()
    ]


def prediction_rows(trial_id: int, trial: TrialRecord, classes: Sequence[str]) -> list[Row]:
    return [
        {
            "trial_id": trial_id,
            "clip": clip,
            "predicted": classes[predicted],
            "confidence": scores[predicted],
            "scores": scores,
            "parts": parts,
        }
        for clip, predicted, scores, parts in trial.predictions
    ]


def trace_rows(trial_id: int, trial: TrialRecord) -> list[Row]:
    return [
        {"trial_id": trial_id, "point": at, **point._asdict()}
        for at, point in enumerate(trial.traces)
        if math.isfinite(point.value)
    ]


def frame_rows(trial_id: int, trial: TrialRecord) -> list[Row]:
    """Frames are only drawn, so five digits will do; and JSON has no word for a missing score."""
    rows = []
    for clip, times, scores in trial.frames:
        kept = [at for at, frame in enumerate(scores) if all(map(math.isfinite, frame))]
        rows.append(
            {
                "trial_id": trial_id,
                "clip": clip,
                "times": [round(times[at], 4) for at in kept],
                "scores": [[float(f"{score:.5g}") for score in scores[at]] for at in kept],
            }
        )
    return rows


def metric_rows(run_id: int, repeats: Sequence[Mapping[str, float]]) -> list[Row]:
    return [
        {"run_id": run_id, "repeat": repeat, "name": name, "value": float(value)}
        for repeat, metrics in enumerate(repeats)
        for name, value in metrics.items()
        if math.isfinite(value)
    ]


def means_and_spreads(
    pairs: Iterable[tuple[str, float]],
) -> tuple[dict[str, float], dict[str, float]]:
    """By name, the mean, and the sample standard deviation of names with several values."""
    by_name = defaultdict(list)
    for name, value in pairs:
        by_name[name].append(value)
    means = {name: math.fsum(values) / len(values) for name, values in by_name.items()}
    spreads = {
        name: math.sqrt(math.fsum((v - means[name]) ** 2 for v in values) / (len(values) - 1))
        for name, values in by_name.items()
        if len(values) > 1
    }
    return means, spreads
