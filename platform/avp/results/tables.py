"""A table of results, before any format is chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from avp.store import Run

_HEADINGS = {"uar": "UAR", "f1": "F1", "auc": "AUC"}


@dataclass(frozen=True)
class Table:
    """Cells are plain text. Each format escapes them in its own way."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    """How many leading columns say what a row is. The rest hold numbers."""
    settings: int = 0
    """How many of those, at their end, a narrow terminal may move to a line under the row."""
    notes: Sequence[str] = ()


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
