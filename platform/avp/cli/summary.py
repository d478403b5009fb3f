"""What ``avp run`` prints."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from avp.cli.terminal import print_table, say

if TYPE_CHECKING:
    from avp.store import RunSummary


def print_runs(summaries: Sequence[RunSummary]) -> None:
    """The results of the runs of one command, with their marks and notes."""
    rows = [
        [run.id, run.name, *(f"{run.metrics.get(m, 0):.3f}" for m in ("uar", "accuracy", "f1"))]
        for run in summaries
    ]
    print_table(["run", "name", "UAR", "accuracy", "F1"], rows, right=[0, 2, 3, 4])
    for line in dict.fromkeys(line for run in summaries for line in (*run.marks, *run.notes)):
        say(line)
