"""Fit tables to a terminal's width without cutting any number or name short.

rich's tables shorten cells that do not fit, and take seconds over a few thousand runs.
"""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from avp.results.tables import Table, printable

_GAP = "  "
_NARROWEST_LABEL = 16

Rows = Sequence[Sequence[str]]


def plain_text(tables: Sequence[Table], width: int, bold: Callable[[str], str] = str) -> str:
    """The tables, with blank lines between them."""
    return "\n\n".join("\n".join(_lines(table, max(width, 40), bold)) for table in tables)


def _lines(table: Table, width: int, bold: Callable[[str], str]) -> Iterator[str]:
    yield from map(bold, _wrap(printable(table.title), width) if table.title else [])
    if table.rows:
        yield from _body(table, width)
    for note in table.notes:
        yield from _wrap(printable(note), width)


def _body(table: Table, width: int) -> Iterator[str]:
    rows = [[printable(cell) for cell in row] for row in (table.headers, *table.rows)]
    widths = [max(map(_size, column)) for column in zip(*rows, strict=True)]
    labels, numbers = list(range(table.labels)), list(range(table.labels, len(widths)))

    def span(columns: Sequence[int]) -> int:
        return sum(widths[at] + len(_GAP) for at in columns) - len(_GAP)

    # First settings move under their rows, then long labels wrap, then numbers go in panels.
    under = [""] * len(rows)
    if table.settings and span(labels + numbers) > width:
        labels, moved = labels[: -table.settings], labels[-table.settings :]
        under[1:] = [
            " ".join([f"{rows[0][at]}={row[at]}" for at in moved if row[at]]) for row in rows[1:]
        ]
    for at in numbers:
        widths[at] = min(widths[at], max(12, *(_size(row[at]) for row in rows[1:])), width // 2)
    while span(labels + numbers[:1]) > width or (
        span(labels + numbers) > width and max(widths[at] for at in labels) > _NARROWEST_LABEL
    ):
        widths[max(labels, key=widths.__getitem__)] -= 1
    panels: list[list[int]] = [[]]
    for at in numbers:
        if span([*labels, *panels[-1], at]) > width:
            panels.append([])
        panels[-1].append(at)
    indent = " " * (min(widths[0] + len(_GAP), 8) if len(labels) > 1 else 2)
    for index, panel in enumerate(panels):
        layout = [(at, widths[at], at in panel) for at in labels + panel]
        if index:
            yield ""
        yield from _row(rows[0], layout)
        yield "─" * span(labels + panel)
        for row, extra in zip(rows[1:], under[1:], strict=True):
            yield from _row(row, layout)
            if extra and not index:
                yield from [indent + line for line in _wrap(extra, width - len(indent))]


def _row(row: Sequence[str], layout: Sequence[tuple[int, int, bool]]) -> list[str]:
    wrapped = [_wrap(row[at], width) for at, width, _ in layout]
    lines = []
    for cells in zip_longest(*wrapped, fillvalue=""):
        padded = [
            " " * (width - _size(cell)) + cell if right else cell + " " * (width - _size(cell))
            for cell, (_, width, right) in zip(cells, layout, strict=True)
        ]
        lines.append(_GAP.join(padded).rstrip())
    return lines


def _size(text: str) -> int:
    # Below U+0300 every printable character takes one cell.
    return len(text) if text.isascii() or max(text) < "\u0300" else cell_len(text)


def _wrap(text: str, width: int) -> list[str]:
    if _size(text) <= width:
        return [text]
    lines = textwrap.wrap(text, width, break_on_hyphens=False)
    return [
        p for line in lines for p in ([line] if _size(line) <= width else chop_cells(line, width))
    ]
