"""A table of results, before any format is chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from avp.store import Run

_HEADINGS = {"uar": "UAR", "f1": "F1", "auc": "AUC"}
_LONGEST_LEGEND = 8


@dataclass(frozen=True)
class Table:
    """Cells are plain text. Each format escapes them in its own way."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    """How many leading columns say what a row is. The rest hold numbers."""
    settings: int = 0
    """How many of those, at their end, a narrow terminal may move out of the table."""
    notes: Sequence[str] = ()
    name_column: int = 0
    legend: Mapping[str, str] = field(default_factory=dict)
    """By name, the settings that the first notes spell out."""

    @property
    def setting_columns(self) -> range:
        return range(self.labels - self.settings, self.labels)


def with_legend(table: Table, longer_than: int = 0) -> Table:
    """Move the settings that follow from a row's name into a note for each name."""
    name = table.name_column
    named = {row[name]: row for row in table.rows}
    moved = [
        at
        for at in (table.setting_columns if len(named) <= _LONGEST_LEGEND else ())
        if all(row[at] == named[row[name]][at] for row in table.rows)
        and any(len(row[at]) > longer_than for row in named.values())
    ]
    if not moved:
        return table
    legend = dict(table.legend)
    for key, row in named.items():
        if spelt := spell_settings(table.headers, row, moved):
            legend[key] = f"{legend[key]}; {spelt}" if key in legend else spelt
    headers, *rows = (
        [cell for at, cell in enumerate(row) if at not in moved]
        for row in (table.headers, *table.rows)
    )
    return replace(
        table,
        headers=headers,
        rows=rows,
        labels=table.labels - len(moved),
        settings=table.settings - len(moved),
        notes=[
            *(f"{key}: {text}." for key, text in legend.items()),
            *table.notes[len(table.legend) :],
        ],
        legend=legend,
    )


def spell_settings(headers: Sequence[str], row: Sequence[str], columns: Sequence[int]) -> str:
    # A space after each comma lets a long list break between its items.
    return "; ".join([f"{headers[at]}={row[at].replace(',', ', ')}" for at in columns if row[at]])


def printable(text: str) -> str:
    """Text on one line, with line breaks and control characters spelt out."""
    if text.isprintable():
        return text
    return "".join(one if one.isprintable() else repr(one)[1:-1] for one in text)


def heading(metric: str) -> str:
    """``f1.laughter`` as ``F1 laughter``."""
    kind, _, rest = metric.partition(".")
    if kind == "control":
        return f"control {heading(rest)}"
    return f"{_HEADINGS[kind]} {rest}".strip() if kind in _HEADINGS else metric


def measured(run: Run, metric: str) -> str:
    """The mean over repeats, and their spread if there are several."""
    if metric in run.spread:
        return f"{run.metrics[metric]:.3f} ±{run.spread[metric]:.3f}"
    return f"{run.metrics[metric]:.3f}" if metric in run.metrics else ""


def setting_text(value: Any) -> str:
    if value is None:
        return ""
    return str(value).lower() if isinstance(value, bool) else str(value)


def run_name(run: Run) -> str:
    return run.name if run.status == "finished" else f"{run.name} ({run.status})"
