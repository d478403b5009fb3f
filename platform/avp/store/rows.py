"""Turn the runner's records into rows of the tables."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from avp.records import ClipRecord, RunRecord, TrialRecord

Row = dict[str, Any]
Values = tuple[Any, ...]
"""A row as the driver takes it: in the order of its table's columns, with JSON as text."""

_json = json.JSONEncoder(separators=(",", ":")).encode


def storable(text: str | None) -> str | None:
    """Spells out what no database takes as text: NUL, and a file name's undecodable bytes."""
    return text and text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


def run_row(record: RunRecord) -> Row:
    return {
        "name": storable(record.name),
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


def clip_rows(corpus_id: int, clips: Sequence[ClipRecord]) -> list[Values]:
    return [
        (corpus_id, at, *map(storable, clip[:4]), clip.start, clip.end)
        for at, clip in enumerate(clips)
    ]


def setting_rows(run_id: int, settings: Mapping[str, Any]) -> list[Values]:
    return [
        (
            run_id,
            storable(key),
            storable(value) if value is None or isinstance(value, str) else _json(value),
            float(value) if type(value) in (int, float) else None,
        )
        for key, value in settings.items()
    ]


def prediction_rows(trial_id: int, trial: TrialRecord, classes: Sequence[str]) -> list[Values]:
    names = [storable(name) for name in classes]
    return [
        (trial_id, clip, names[said], scores[said], _json(scores), _json(parts) if parts else "{}")
        for clip, said, scores, parts in trial.predictions
    ]


def trace_rows(trial_id: int, trial: TrialRecord) -> list[Values]:
    return [
        (trial_id, at, storable(name), float(step), storable(key), float(value))
        for at, (name, step, key, value) in enumerate(trial.traces)
        if math.isfinite(value)
    ]


def frame_rows(trial_id: int, trial: TrialRecord) -> list[Values]:
    """Frames are only drawn, so five digits will do; and JSON has no word for a missing score."""
    rows: list[Values] = []
    for clip, times, scores in trial.frames:
        kept = [at for at, frame in enumerate(scores) if all(map(math.isfinite, frame))]
        short = [[float(f"{score:.5g}") for score in scores[at]] for at in kept]
        rows.append((trial_id, clip, _json([round(times[at], 4) for at in kept]), _json(short)))
    return rows


def metric_rows(run_id: int, repeats: Sequence[Mapping[str, float]]) -> list[Values]:
    return [
        (run_id, repeat, storable(name), float(value))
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
