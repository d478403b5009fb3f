"""Printing: results to stdout, progress and warnings to stderr. Users' text stays text."""

from __future__ import annotations

import contextlib
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from avp.progress import Progress

if TYPE_CHECKING:
    import rich.progress
    from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: object) -> str:
    """Text with its control characters spelt out, so that a terminal obeys none of them."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], str(text))


def console(*, stderr: bool = False) -> Console:
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str = "") -> None:
    sys.stdout.write(f"{plain(text)}\n")


def warn(message: str, *, label: str = "Note") -> None:
    sys.stderr.write(f"{label}: {plain(message)}\n")


def print_json(value: Any) -> None:
    sys.stdout.write(json.dumps(value, indent=2, allow_nan=False) + "\n")


def print_table(
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    title: str | None = None,
    right: Sequence[int] = (),
) -> None:
    """Print a table. The columns in ``right`` hold numbers: aligned right and never wrapped."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, header in enumerate(headers):
        number = index in right
        table.add_column(
            plain(header), justify="right" if number else "left", no_wrap=number, overflow="fold"
        )
    for row in rows:
        table.add_row(*(plain("" if cell is None else cell) for cell in row))
    if title:
        console().print(plain(title), style="bold")
    console().print(table)


class _TerminalProgress(Progress):
    def __init__(self) -> None:
        self._bar: rich.progress.Progress | None = None

    def start(self, stage: str, total: int) -> None:
        self.stop()
        if sys.stderr.isatty():
            import rich.progress

            self._bar = rich.progress.Progress(
                rich.progress.TextColumn("{task.description}", markup=False),
                rich.progress.BarColumn(),
                rich.progress.MofNCompleteColumn(),
                rich.progress.TimeRemainingColumn(),
                console=console(stderr=True),
                transient=True,
                refresh_per_second=4,
            )
            self._task = self._bar.add_task(plain(stage), total=total)
            self._bar.start()

    def advance(self, steps: int = 1) -> None:
        if self._bar:
            self._bar.advance(self._task, steps)

    def warn(self, message: str) -> None:
        warn(message)

    def stop(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


@contextlib.contextmanager
def showing_progress() -> Iterator[Progress]:
    """Progress bars, if stderr is a terminal, and warnings."""
    progress = _TerminalProgress()
    try:
        yield progress
    finally:
        progress.stop()
