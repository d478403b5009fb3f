"""The tables that describe one run, for ``avp run``, ``avp show`` and the report."""

from collections.abc import Mapping
from typing import Any

from avp.results.details import Curve, Details
from avp.results.tables import Table, heading, measured, setting_text
from avp.store import Run, RunSummary

TRACES = {
    "weight_curve": ("Weight curve on held-out training clips", "w"),
    "view_weights": ("View weights", "round"),
    "adopted": ("Clips adopted", "round"),
    "adopted_right": ("Clips adopted with the right label", "round"),
}
"""The title and the step's name for each built-in plot. A plugin's plot goes by its own name."""
_MOST_STEPS = 12


def run_title(run: Run) -> str:
    marks = f" ({', '.join(run.marks)})" if run.marks else ""
    return f"Run {run.id}: {run.name}{marks}"


def overview(run: RunSummary) -> Table:
    """The overall metrics, and all that a reader should know about them."""
    kinds = ("f1.", "recall.", "view.", "disagreement.")
    rows = [[heading(m), measured(run, m)] for m in run.metrics if not m.startswith(kinds)]
    data = f"{run.settings.get('data')}"
    if run.settings.get("test_data"):
        data = f"{run.settings['test_data']} after training on {data}"
    if run.status == "finished":
        repeats = f"mean ± standard deviation over {run.repeats} repeats" if run.spread else "once"
        state = f"Scored {run.items} clips of {data}, {repeats}"
    else:
        state = (
            f"{run.status.capitalize()}: {run.finished_trials} of {run.planned_trials} trials done"
        )
    notes = [f"{state}; normalize {run.settings.get('normalize')}.", *filter(None, [run.message])]
    if run.status not in ("finished", "running"):
        notes.append("Give the same 'avp run' command with --resume to finish it.")
    return Table(run_title(run), ["metric", "value"], rows, notes=[*notes, *run.notes])


def views_table(run: Run) -> Table:
    """Each view's own result, as in Table 2 of the co-training paper."""
    names = [name.removeprefix("view.") for name in run.metrics if name.startswith("view.")]
    rows = [
        [
            view,
            setting_text(run.settings.get(f"predictor.{view}")),
            measured(run, f"view.{view}.accuracy"),
            measured(run, f"view.{view}.uar"),
        ]
        for view in dict.fromkeys(name.rpartition(".")[0] for name in names)
    ]
    pairs = [value for name, value in run.metrics.items() if name.startswith("disagreement.")]
    notes = (
        [f"On average, two views disagree on {sum(pairs) / len(pairs):.0%} of clips."]
        if pairs
        else []
    )
    return Table("Each view alone", ["view", "predictor", "accuracy", "UAR"], rows, 2, notes=notes)


def class_table(details: Details) -> Table:
    rows = [
        [
            name,
            str(found["clips"]),
            "" if found["precision"] is None else f"{found['precision']:.3f}",
            measured(details.run, f"recall.{name}"),
            measured(details.run, f"f1.{name}"),
        ]
        for name, found in details.per_class.items()
        if details.trials
    ]
    return Table("Classes", ["class", "clips", "precision", "recall", "F1"], rows)


def confusion_table(details: Details) -> Table:
    classes = details.run.classes
    rows = [[name, *map(str, row)] for name, row in zip(classes, details.confusion, strict=True)]
    title = "Confusion: true class by row, predicted by column"
    notes = ["Counts are summed over repeats."] if details.run.repeats > 1 else []
    return Table(title, ["", *classes], rows if details.trials else [], notes=notes)


def subject_table(details: Details) -> Table:
    # Per-subject normalisation does harm where a subject's classes are unbalanced.
    mix = details.run.classes if details.run.settings.get("normalize") == "subject" else []
    rows = [
        [
            *(one.subject, str(one.clips), f"{one.accuracy:.3f}", f"{one.uar:.3f}"),
            *(str(one.class_mix[name]) for name in mix),
        ]
        for one in details.subjects
    ]
    note = "The class columns give each subject's class mix, which its normalisation depends on."
    headers = ["subject", "clips", "accuracy", "UAR", *mix]
    return Table("Subjects", headers, rows, notes=[note] if mix else [])


def trace_table(name: str, curves: Mapping[str, Curve]) -> Table:
    title, step_name = TRACES.get(name, (name, "step"))
    values = [dict(curve) for curve in curves.values()]
    steps = sorted({step for curve in values for step in curve})
    notes = []
    if len(steps) > _MOST_STEPS:
        notes.append(f"{_MOST_STEPS} of {len(steps)} steps; --format json has them all.")
        steps = [steps[at * (len(steps) - 1) // (_MOST_STEPS - 1)] for at in range(_MOST_STEPS)]
    rows = [
        [f"{step:g}", *(f"{curve[step]:.3f}" if step in curve else "" for curve in values)]
        for step in steps
    ]
    return Table(f"{title}, mean over trials", [step_name, *curves], rows, notes=notes)


def mistake_table(details: Details, most: int) -> Table:
    rows = [
        [clip.id, clip.subject or "", clip.label or "", predicted, f"{confidence:.3f}"]
        for clip, predicted, confidence, _ in details.mistakes(most)
    ]
    headers = ["clip", "subject", "label", "predicted", "confidence"]
    return Table("Most confident errors of the first repeat", headers, rows, 4)


def provenance_tables(run: RunSummary) -> list[Table]:
    provenance = {
        "started": f"{run.started_at:%Y-%m-%d %H:%M:%S} UTC",
        "ended": run.ended_at and f"{run.ended_at:%Y-%m-%d %H:%M:%S} UTC",
        "recipe": run.recipe,
        "sweep": ", ".join(run.sweep_keys) or None,
        "batch": run.batch,
        "data hash": run.data_hash,
        "folds hash": run.folds_hash,
    }
    return [
        _pairs("Settings", "setting", run.settings),
        _pairs("Provenance", "what", {**provenance, **run.versions, **run.components}),
        _pairs("Clips left out", "clip", run.skipped),
    ]


def _pairs(title: str, header: str, values: Mapping[str, Any]) -> Table:
    rows = [[key, setting_text(value)] for key, value in values.items() if value is not None]
    return Table(title, [header, "value"], rows, labels=2)


def detail_tables(details: Details, mistakes: int) -> list[Table]:
    """All that ``avp show`` prints."""
    tables = [
        *(views_table(details.run), class_table(details), confusion_table(details)),
        subject_table(details),
        *(trace_table(name, curves) for name, curves in details.traces.items()),
        mistake_table(details, mistakes),
        *provenance_tables(details.run),
    ]
    return [overview(details.run), *(table for table in tables if table.rows)]
