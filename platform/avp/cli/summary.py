"""Printing results: tables that fit the terminal, CSV, and what ``avp run`` ends with."""

from __future__ import annotations

import functools
import io
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import typer

from avp.cli.terminal import say

if TYPE_CHECKING:
    from avp.results.tables import Table
    from avp.store import RunSummary


def print_runs(summaries: Sequence[RunSummary]) -> None:
    """The results of the runs of one command, with their marks and notes."""
    from avp.results.blocks import make_blocks
    from avp.results.comparison import Comparison
    from avp.results.comparison_tables import comparison_tables
    from avp.results.detail_tables import views_table
    from avp.results.tables import Table

    tables = comparison_tables(Comparison(make_blocks(summaries)))
    notes = list(dict.fromkeys(note for run in summaries for note in run.notes))
    if len(summaries) == 1:
        (run,) = summaries
        tables += [views] if (views := views_table(run)).rows else []
        notes.insert(0, f"{run.items} clips were scored. 'avp show {run.id}' has the details.")
    if notes:
        tables.append(Table("", [], [], notes=notes))
    print_tables(tables)


def print_tables(tables: Sequence[Table], *, stderr: bool = False) -> None:
    from avp.results.plain_text import plain_text

    bold = functools.partial(typer.style, bold=True)
    text = plain_text(tables, shutil.get_terminal_size().columns, bold)
    # A pipe on Windows has a code page with no line-drawing characters, and few others.
    encoding = sys.stdout.encoding
    if not encoding.lower().startswith("utf"):
        text = text.replace("─", "-").encode(encoding, "backslashreplace").decode(encoding)
    typer.echo(text, err=stderr)


def print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from avp.spreadsheet import write_csv

    text = io.StringIO(newline="")
    write_csv(text, header, rows)
    if sys.stdout.isatty():
        say(text.getvalue().replace("\r\n", "\n").rstrip("\n"))
    else:
        typer.echo(text.getvalue().encode(), nl=False)
