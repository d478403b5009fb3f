"""An open table, whatever its format."""

from __future__ import annotations

import csv
import itertools
import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from avp.errors import BadFileError
from avp.numerals import decimal_mark, parse_number, parse_seconds
from avp.spreadsheet import unguard

if TYPE_CHECKING:
    from avp.arrays import Floats


BLOCK_CELLS = 2**18
_END = "\uffff"

Row = tuple[int, list[str]]
"""A line number and the cells on it."""


def column_key(name: str) -> str:
    """A column's name without letter case, a unit of seconds, or the way its words are joined."""
    return re.sub(r"[\s-]+", "_", re.sub(r"\s*[(\[](s|sec|seconds)[)\]]$", "", name.lower()))


@dataclass
class Table:
    """An open table. Its rows can be read once, as text or as numbers."""

    path: str
    header: list[str]
    """The names as typed; all empty if the table has no header."""
    _rows: Iterator[Row]
    _separator: str = ""
    _lines: Iterator[str] | None = None
    _line: int = 0

    def __post_init__(self) -> None:
        self._named = {name: index for index, name in reversed(list(enumerate(self.header)))}

    def find(self, *names: str) -> int | None:
        """The column of the first of ``names`` that the table has. Exact spelling wins."""
        for name in names:
            if name in self._named:
                return self._named[name]
            for index, typed in enumerate(self.header):
                if column_key(typed) == name:
                    return index
        return None

    def error(self, line: int, cause: str) -> BadFileError:
        return BadFileError(self.path, f"line {line}: {cause}")

    def rows(self) -> Iterator[Row]:
        """The rows that are not blank, trimmed, each as wide as the header."""
        return self._tidy(self._rows, pad=True)

    def all_rows(self, most: int) -> list[Row]:
        """Every row, unless there are more than ``most``."""
        rows = list(itertools.islice(self.rows(), most + 1))
        if len(rows) > most:
            raise BadFileError(self.path, f"it has more than the limit of {most:,} rows")
        return rows

    def spans(
        self, rows: Sequence[Row], start: int | None, end: int | None
    ) -> list[tuple[float | None, float | None]]:
        """Each row's start and end in seconds, checked; ``None`` for an open one."""
        columns = [column for column in (start, end) if column is not None]
        spans = []
        for (line, _), times in zip(rows, self.parse(rows, columns, columns), strict=True):
            first = None if start is None or math.isnan(times[0]) else times[0]
            last = None if end is None or math.isnan(times[-1]) else times[-1]
            if not 0 <= (first or 0) < (math.inf if last is None else last) or last == math.inf:
                cause = f"a span must run forwards from 0 or later, not from {first} to {last}"
                raise self.error(line, cause)
            spans.append((first, last))
        return spans

    def mark(self, cells: Iterable[str]) -> str | None:
        """The decimal mark of these cells of the table, if anything shows it."""
        cells = list(cells)
        by_custom = self._separator == ";" and any("," in cell for cell in cells)
        return decimal_mark(cells) or ("," if by_custom else None)

    def parse(
        self, rows: Sequence[Row], columns: Sequence[int], times: Collection[int] = ()
    ) -> list[list[float]]:
        """The numbers in some columns, with NaN for missing cells. ``times`` may be clock times."""
        mark = self.mark(cells[column] for _, cells in rows for column in columns)

        def careful(line: int, cell: str, column: int) -> float:
            try:
                return (parse_seconds if column in times else parse_number)(cell, mark)
            except ValueError as error:
                name = self.header[column] or column + 1
                raise self.error(line, f"in the column '{name}', {error}") from None

        def parse_row(line: int, cells: list[str]) -> list[float]:
            if mark != ",":
                try:
                    return [float(cells[column]) for column in columns]
                except ValueError:
                    pass
            return [careful(line, cells[column], column) for column in columns]

        return [parse_row(*row) for row in rows]

    def numbers(self, columns: Sequence[int], times: Collection[int] = ()) -> Iterator[Floats]:
        """Blocks of ``(rows, columns)`` float64, so that unwanted columns never pile up."""
        import numpy as np

        size = max(BLOCK_CELLS // len(self.header), 16)
        if self._lines is None:
            tidy = self._tidy(self._rows, pad=True)
            while rows := list(itertools.islice(tidy, size)):
                yield np.array(self.parse(rows, columns, times))
            return
        commas = len(self.header) - 1
        while lines := list(itertools.islice(self._lines, size)):
            first, self._line = self._line, self._line + len(lines)
            try:
                if any(line.count(self._separator) != commas or line == "\n" for line in lines):
                    raise ValueError("ragged")
                block = np.loadtxt(
                    lines, delimiter=self._separator, usecols=columns, comments=None, ndmin=2
                )
            except ValueError:
                split = split_lines(self.path, lines, self._separator, first)
                rows = list(self._tidy(split, pad=False))
                block = np.array(self.parse(rows, columns, times)).reshape(-1, len(columns))
            yield block

    def _tidy(self, rows: Iterable[Row], *, pad: bool) -> Iterator[Row]:
        width = len(self.header)
        for line, raw in rows:
            cells = [unguard(c) if c[:1] == "'" else c for c in map(str.strip, raw)]
            if not any(cells) or cells == self.header:
                continue
            if len(cells) != width:
                if any(cells[width:]) or (len(cells) < width and not pad):
                    cause = f"it has {len(cells)} cells where the table has {width} columns"
                    raise self.error(line, cause)
                cells = (cells + [""] * width)[:width]
            yield line, cells


def split_lines(path: str, lines: Iterable[str], separator: str, skipped: int) -> Iterator[Row]:
    # A last line of its own is swallowed only by a quotation that runs to the end of the file.
    ended = itertools.chain(lines, ["\n", _END])
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    line = skipped + 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith(_END):
                if cells == [_END]:
                    return
                raise csv.Error("a quotation mark is never closed")
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise BadFileError(path, f"line {line}: {error}") from None
