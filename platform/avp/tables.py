"""The one reader of tables: delimited text, workbooks, ARFF and Parquet, as users save them."""

from __future__ import annotations

import contextlib
import csv
import datetime
import itertools
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from avp.errors import BadFileError, require
from avp.numerals import decimal_mark, parse_number, parse_seconds
from avp.spreadsheet import unguard
from avp.textfiles import blaming, open_text

if TYPE_CHECKING:
    from avp.arrays import Floats

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", *WORKBOOKS)
SEPARATORS = "\t;|,"
HEADER_LINES = 40
MAX_LINE = 4 * 2**20
MAX_ROWS = 20_000_000
MAX_WORKBOOK_BYTES = 100 * 2**20
BLOCK_CELLS = 2**18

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
        for (line, _), times in zip(rows, self.parse(rows, columns, parse_seconds), strict=True):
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
        self,
        rows: Sequence[Row],
        columns: Sequence[int],
        parser: Callable[[str, str | None], float] = parse_number,
    ) -> list[list[float]]:
        """The numbers in some columns of some rows, with NaN for missing cells."""
        mark = self.mark(cells[column] for _, cells in rows for column in columns)
        values = []
        for line, cells in rows:
            row = []
            for column in columns:
                try:
                    row.append(parser(cells[column], mark))
                except ValueError as error:
                    name = self.header[column] or column + 1
                    raise self.error(line, f"in the column '{name}', {error}") from None
            values.append(row)
        return values

    def numbers(
        self, columns: Sequence[int], parser: Callable[[str, str | None], float] = parse_number
    ) -> Iterator[Floats]:
        """Blocks of ``(rows, columns)`` float64, so that unwanted columns never pile up."""
        import numpy as np

        size = max(BLOCK_CELLS // len(self.header), 16)
        if self._lines is None:
            tidy = self._tidy(self._rows, pad=True)
            while rows := list(itertools.islice(tidy, size)):
                yield np.array(self.parse(rows, columns, parser))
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
                split = _split(self.path, lines, self._separator, first)
                rows = list(self._tidy(split, pad=False))
                block = np.array(self.parse(rows, columns, parser)).reshape(-1, len(columns))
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


@contextlib.contextmanager
def open_table(path: str | Path, known: Collection[str] = ()) -> Iterator[Table]:
    """Open a table. Its header is the row that has the most of the ``known`` column keys."""
    name = str(path)
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix in WORKBOOKS:
        yield _workbook(name, known)
    elif suffix == ".parquet":
        yield _parquet(name)
    else:
        with open_text(name) as file:
            lines = _lines(name, file)
            yield _arff(name, lines) if suffix == ".arff" else _delimited(name, lines, known)


def _lines(path: str, file: TextIO) -> Iterator[str]:
    for count, line in enumerate(iter(lambda: file.readline(MAX_LINE), "")):
        if len(line) == MAX_LINE:
            raise BadFileError(path, f"line {count + 1} is over the limit of 4 MB")
        if count == MAX_ROWS:
            raise BadFileError(path, f"it has more than the limit of {MAX_ROWS:,} lines")
        yield line


def _split(path: str, lines: Iterable[str], separator: str, skipped: int) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = skipped + 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith("\n"):
                raise csv.Error("a quotation mark is never closed")
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise BadFileError(path, f"line {line}: {error}") from None


def _delimited(path: str, lines: Iterator[str], known: Collection[str]) -> Table:
    head = list(itertools.islice(lines, HEADER_LINES))
    if any("\0" in line for line in head):
        raise BadFileError(path, "it is not a text table")

    def cells(line: str, separator: str) -> list[str]:
        return next(_split(path, [line.rstrip("\n")], separator, 0))[1]

    # Separators are tried rarest first: a comma also occurs inside names and numbers.
    filled = [line for line in head if line.strip()]
    common = [s for s in SEPARATORS if 2 * sum(s in line for line in filled) > len(filled)]
    present = common + [s for s in SEPARATORS if s not in common and any(s in f for f in filled)]
    for separator in [*present, ","]:
        place = _named_row((cells(line, separator) for line in head), known, len(present) == 0)
        if place is not None:
            header = cells(head[place], separator)
            break
    else:
        separator = [*common, ","][0]
        place, header = _unnamed_header(path, [cells(line, separator) for line in head])
    rest = itertools.chain(head[place + 1 :], lines)
    rows = _split(path, rest, separator, place + 1)
    return Table(path, _names(header), rows, separator, rest, place + 1)


def _names(cells: Iterable[str]) -> list[str]:
    return [unguard(cell.strip()) for cell in cells]


def _named_row(rows: Iterable[list[str]], known: Collection[str], narrow: bool) -> int | None:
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


def _unnamed_header(path: str, rows: Sequence[list[str]]) -> tuple[int, list[str]]:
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
            return place - 1, [""] * len(row)
    return max(filled, key=lambda entry: sum(map(bool, entry[1])))


def _workbook(path: str, known: Collection[str]) -> Table:
    import python_calamine

    with blaming(path):
        if Path(path).stat().st_size > MAX_WORKBOOK_BYTES:
            raise BadFileError(path, "it is over the limit of 100 MB for a workbook; use CSV")
    tables: list[tuple[str, Table]] = []
    fallback: list[tuple[str, Table]] = []
    try:
        with python_calamine.CalamineWorkbook.from_path(path) as book:
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name)
                if not sheet.height:
                    continue
                rows = ([_cell_text(cell) for cell in row] for row in sheet.iter_rows())
                head = list(itertools.islice(rows, HEADER_LINES))
                place = _named_row(head, known, sheet.width == 1)
                at, header = _unnamed_header(path, head) if place is None else (place, head[place])
                rest = enumerate(itertools.chain(head[at + 1 :], rows), at + 2)
                found = fallback if place is None else tables
                found.append((name, Table(path, _names(header), rest)))
    except python_calamine.CalamineError as error:
        raise BadFileError(path, f"it is not a readable workbook ({error})") from None
    if len(tables) > 1:
        names = " and ".join(f"'{name}'" for name, _ in tables[:2])
        raise BadFileError(path, f"the sheets {names} both hold such a table; save one alone")
    if not tables + fallback:
        raise BadFileError(path, "it is empty")
    return (tables + fallback)[0][1]


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.timedelta):
        return repr(cell.total_seconds())
    return "" if cell is None else str(cell)


def _parquet(path: str) -> Table:
    arrow = require("pyarrow", extra="parquet")
    try:
        with blaming(path):
            table = require("pyarrow.parquet", extra="parquet").ParquetFile(path).read()
    except arrow.ArrowException as error:
        raise BadFileError(path, f"it is not a readable Parquet file ({error})") from None
    # Python's durations stop at microseconds.
    fields = [
        f.with_type(arrow.duration("us")) if "duration" in str(f.type) else f for f in table.schema
    ]
    table = table.cast(arrow.schema(fields), safe=False)
    batches = (zip(*b.to_pydict().values(), strict=True) for b in table.to_batches(1024))
    rows = ([_cell_text(cell) for cell in row] for row in itertools.chain.from_iterable(batches))
    return Table(path, table.column_names, enumerate(rows, 2))


def _arff(path: str, lines: Iterator[str]) -> Table:
    header = []
    for count, line in enumerate(lines, 1):
        if attribute := re.match(r"""\s*@attribute\s+('[^']*'|"[^"]*"|\S+)""", line, re.IGNORECASE):
            header.append(attribute[1].strip("'\""))
        elif line.strip().lower() == "@data" and header:
            data = ("\n" if text.startswith("%") else text for text in lines)
            return Table(path, header, _split(path, data, ",", count), ",", data, count)
    raise BadFileError(path, "it is not ARFF: it has no @attribute lines followed by @data")
