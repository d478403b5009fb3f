"""Fit tables to a terminal's width without cutting any number or name short.

rich's tables shorten cells that do not fit, and take seconds over a few thousand runs.
"""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from avp.results.tables import Table, printable, spell_settings, with_legend

_GAP = "  "
_INDENT = " " * 5
_NARROWEST_LABEL = 16

Rows = Sequence[Sequence[str]]


def plain_text(tables: Sequence[Table], width: int, bold: Callable[[str], str] = str) -> str:
    """The tables, with blank lines between them."""
    return "\n\n".join("\n".join(_lines(table, max(width, 40), bold)) for table in tables)


def _lines(table: Table, width: int, bold: Callable[[str], str]) -> Iterator[str]:
    title = printable(table.title)
    # A long title breaks before its marks, so that they stay in one piece.
    for part in [title] if _size(title) <= width else re.split(r" (?=\([^(]*$)", title):
        yield from map(bold, _wrap(part, width) if part else [])
    if table.rows:
        rows, widths = _measured(table, width)
        if table.settings and _span(widths) > width and (short := with_legend(table)) is not table:
            table = short
            rows, widths = _measured(table, width)
        yield from _body(table, rows, widths, width)
    for note in table.notes:
        yield from _wrap(printable(note), width)


def _measured(table: Table, width: int) -> tuple[Rows, list[int]]:
    rows = [[printable(cell) for cell in row] for row in (table.headers, *table.rows)]
    widths = []
    for at, (header, *cells) in enumerate(zip(*rows, strict=True)):
        head = _size(header) if at < table.labels else min(_size(header), _NARROWEST_LABEL)
        widest = max(head, *map(_size, cells))
        widths.append(widest if at < table.labels else min(widest, width // 2))
    return rows, widths


def _span(widths: Sequence[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _body(table: Table, rows: Rows, widths: list[int], width: int) -> Iterator[str]:
    labels, numbers = list(range(table.labels)), list(range(table.labels, len(widths)))

    def span(columns: Sequence[int]) -> int:
        return _span([widths[at] for at in columns])

    # First settings move under their rows, then long labels wrap, then the numbers go in panels.
    moved = []
    for at in sorted(table.setting_columns, key=lambda at: -widths[at]):
        if span(labels + numbers) > width:
            labels.remove(at)
            moved.append(at)
    while span(labels + numbers[:1]) > width or (
        span(labels + numbers) > width and max(widths[at] for at in labels) > _NARROWEST_LABEL
    ):
        widths[max(labels, key=widths.__getitem__)] -= 1
    panels: list[list[int]] = [[]]
    for at in numbers:
        if span([*labels, *panels[-1], at]) > width:
            panels.append([])
        panels[-1].append(at)
    for index, panel in enumerate(panels):
        layout = [(at, widths[at], at in panel) for at in labels + panel]
        if index:
            yield ""
        yield from _row(rows[0], layout)
        yield "─" * span(labels + panel)
        for row in rows[1:]:
            yield from _row(row, layout)
            if moved and (spelt := spell_settings(rows[0], row, moved)):
                yield from [_INDENT + line for line in _wrap(spelt, width - len(_INDENT))]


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
