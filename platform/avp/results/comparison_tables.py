"""Lay a comparison out as tables for people, or as flat records for programs."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from avp.errors import listing
from avp.results.blocks import TITLED, Block, Difference, differing
from avp.results.comparison import Comparison
from avp.results.pivot import pivot_records, pivot_table
from avp.results.selection import FIELDS, metric_names
from avp.results.tables import Table, heading, measured, run_name, setting_text, with_legend

_LONGEST_SETTING = 30


def comparison_tables(comparison: Comparison, *, page: bool = False) -> list[Table]:
    """A table for each block, numbered if there are several. A ``page`` shows more metrics."""
    tables = []
    for block in comparison.blocks:
        title = f"{block.number}. {block.title}" if len(comparison.blocks) > 1 else block.title
        if comparison.pivot:
            tables.append(pivot_table(block, title, comparison.pivot, comparison.metric))
        else:
            tables.append(_table(block, title, comparison, page))
    return [with_legend(table, 0 if page else _LONGEST_SETTING) for table in tables]


def comparison_records(comparison: Comparison, *, every_setting: bool) -> list[dict[str, Any]]:
    """A flat record for each run, all with the same keys, and with numbers in full."""
    if comparison.pivot:
        return pivot_records(comparison.blocks, comparison.pivot, comparison.metric)
    runs = comparison.runs
    held = dict.fromkeys(key for run in runs for key in run.settings)
    keys = held if every_setting else [key for key in (*TITLED, *differing(runs)) if key in held]
    metrics = comparison.metrics or metric_names(runs)
    records = []
    for block in comparison.blocks:
        for run in block.runs:
            record = {name: getattr(run, name) for name in FIELDS}
            record.update(block=block.number, kept_apart=block.apart)
            record.update({key: run.settings.get(key) for key in keys if key not in record})
            for name in metrics:
                record[name], record[f"{name}.sd"] = run.metrics.get(name), run.spread.get(name)
            if comparison.differences:
                record.update(_flat(comparison.differences.get(run.id)))
            records.append(record)
    return records


def _flat(difference: Difference | None) -> dict[str, Any]:
    flat = difference._asdict() if difference else dict.fromkeys(Difference._fields)
    for kind in ("", "_uncorrected"):
        flat[f"low{kind}"], flat[f"high{kind}"] = flat.pop(f"interval{kind}") or (None, None)
    return flat


def _table(block: Block, title: str, comparison: Comparison, page: bool) -> Table:
    tests = {run.id: test for run in block.runs if (test := comparison.differences.get(run.id))}
    metrics = comparison.metrics or (["uar"] if tests and not page else _suitable_metrics(block))
    keys = [
        key
        for key in differing(block.runs)
        if any(run.settings.get(key) != run.name for run in block.runs)
    ]
    headers = ["run", "name", *keys, *map(heading, metrics)]
    rows = [
        [
            str(run.id),
            run_name(run),
            *[setting_text(run.settings.get(key)) for key in keys],
            *[measured(run, metric) for metric in metrics],
        ]
        for run in block.runs
    ]
    notes = [block.apart] if block.apart else []
    if any(run.spread for run in block.runs):
        counts = sorted({run.repeats for run in block.runs if run.spread})
        notes.append(f"Mean ± standard deviation over {' or '.join(map(str, counts))} repeats.")
    if block.runs[0].transductive and "label_budget" in keys:
        notes.append("The clips tested are those left unlabelled, so they differ by budget.")
    if tests:
        headers += ["diff" if len(metrics) == 1 else f"{heading(comparison.metric)} diff"]
        headers += ["95% interval", "p"]
        references = block.references
        for row, run in zip(rows, block.runs, strict=True):
            row += _test_cells(tests.get(run.id), run.id in references)
        notes += _test_notes(block, list(tests.values()), len(comparison.differences))
    if comparison.tested:
        done = {*tests, *block.references}
        if untested := [run.id for run in block.runs if run.metrics and run.id not in done]:
            notes.append(f"Not tested, for want of a comparable baseline: {listing(untested)}.")
    return Table(title, headers, rows, 2 + len(keys), len(keys), notes, name_column=1)


def _suitable_metrics(block: Block) -> list[str]:
    finished = [run for run in block.runs if run.metrics]
    if any(run.has_control for run in finished):
        return ["uar", "control.uar", "accuracy"]
    if finished and finished[0].settings.get("test_data"):
        # Two classes across corpora is the first paper's Table 1, so it takes that shape.
        by_class = [name for name in finished[0].metrics if name.startswith("f1.")]
        if len(by_class) == 2:
            return [*by_class, "accuracy", "uar"]
    return ["uar", "accuracy", "f1"]


def _test_cells(test: Difference | None, is_baseline: bool) -> list[str]:
    if test is None:
        return ["", "baseline" if is_baseline else "", ""]
    interval = "unbounded"
    if ends := test.interval or test.interval_uncorrected:
        interval = "[{:+.3f}, {:+.3f}]".format(*ends) + ("" if test.interval else "*")
    return [f"{test.difference:+.3f}", interval, "<.001" if test.p < 0.001 else f"{test.p:.3f}"]


def against(block: Block) -> str:
    """What the runs of a block are tested against."""
    references = list(block.references.values())
    if len(references) > 1:
        return f"{references[0].name} with the same {listing(differing(references), 3)}"
    return f"run {references[0].id}, {references[0].name}" if references else "its own control"


def _test_notes(block: Block, tests: Sequence[Difference], family: int) -> list[str]:
    first = tests[0]
    units = listing(Counter(sorted(test.units for test in tests)), 3)
    notes = [
        f"diff: {heading(first.metric)} less that of {against(block)}. The paired test resamples "
        f"{units} {first.unit} after averaging repeats."
    ]
    if first.unit == "clips":
        notes.append(
            "The data name no subjects, so clips are resampled. If one person gave several clips, "
            "the interval is too narrow."
        )
    if family > 1:
        notes.append(f"Corrected for {family} comparisons: p by Holm, intervals by Bonferroni.")
    if any(test.interval_uncorrected and not test.interval for test in tests):
        notes.append(f"* Not corrected: too few {first.unit} to bound {family} intervals at once.")
    if not all(test.interval_uncorrected for test in tests):
        notes.append(f"Unbounded: too few {first.unit} to rule out any difference.")
    if not all(test.same_clips for test in tests):
        notes.append("Where two runs tested different clips, diff uses those that both tested.")
    return notes
