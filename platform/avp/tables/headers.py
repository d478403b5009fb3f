"""Find a table's header among the titles and notes above it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence

from avp.errors import BadFileError
from avp.spreadsheet import unguard
from avp.tables.table import column_key

HEADER_LINES = 40


def trimmed(cells: Iterable[str]) -> list[str]:
    return [unguard(cell.strip()) for cell in cells]


def named_row(rows: Iterable[list[str]], known: Collection[str], narrow: bool) -> int | None:
    """The first row with two known names, else the first with one that is not a mere title."""
    found = None
    for place, row in enumerate(rows if known else ()):
        names = [cell.strip() for cell in row if cell.strip()]
        hits = 0
        for name in names:
            hits += column_key(name) in known
            if hits == 2:
                return place
        if hits and found is None and (len(names) > 1 or narrow):
            found = place
    return found


def unnamed_header(path: str, rows: Sequence[list[str]]) -> tuple[int, list[str]]:
    """The row above the first row of numbers, or blank names if the numbers come first."""
    filled = [(i, row) for i, row in enumerate(rows) if any(cell.strip() for cell in row)]
    if not filled:
        raise BadFileError(path, "it is empty")
    for order, (place, row) in enumerate(filled):
        numbers = [cell for cell in row if re.fullmatch(r"\s*[-+]?[\d.,]+([eE].?\d+)?\s*", cell)]
        if 2 * len(numbers) >= len(row) or (len(numbers) > 1 and order):
            if len(numbers) > 1 and numbers == [str(n) for n in range(len(numbers))]:
                return place, row  # pandas numbers the columns that have no names
            if order and 2 * sum(map(bool, filled[order - 1][1])) >= len(row):
                return filled[order - 1]
            return place - 1, [""] * (len(row) - (not row[-1].strip()))
    return max(filled, key=lambda entry: sum(map(bool, entry[1])))
