"""Open delimited text, workbooks, ARFF and Parquet as tables."""

from __future__ import annotations

import contextlib
import csv
import itertools
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TextIO

from avp.errors import BadFileError, require
from avp.tables.headers import HEADER_LINES, named_row, trimmed, unnamed_header
from avp.tables.table import Table, split_lines
from avp.textfiles import blaming, open_text

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", *WORKBOOKS)
SEPARATORS = "\t;|,"
MAX_LINE = 4 * 2**20
MAX_ROWS = 20_000_000


@contextlib.contextmanager
def open_table(path: str | Path, known: Collection[str] = ()) -> Iterator[Table]:
    """Open a table. Its header is the row that has the most of the ``known`` column keys."""
    name = str(path)
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix in WORKBOOKS:
        from avp.tables.workbooks import open_workbook

        yield open_workbook(name, known)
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


def _delimited(path: str, lines: Iterator[str], known: Collection[str]) -> Table:
    head = list(itertools.islice(lines, HEADER_LINES))
    if any("\0" in line for line in head):
        raise BadFileError(path, "it is not a text table")

    def cells(line: str, separator: str) -> list[str]:
        try:
            return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True))
        except csv.Error:  # With the wrong separator, a wide table is one overlong cell.
            return [line]

    # Separators are tried rarest first: a comma also occurs inside names and numbers.
    filled = [line for line in head if line.strip()]
    common = [s for s in SEPARATORS if 2 * sum(s in line for line in filled) > len(filled)]
    present = common + [s for s in SEPARATORS if s not in common and any(s in f for f in filled)]
    for separator in [*present, ","]:
        place = named_row((cells(line, separator) for line in head), known, len(present) == 0)
        if place is not None:
            header = cells(head[place], separator)
            break
    else:
        spaced = filled and re.fullmatch(r"[-+\d.eE ]+", filled[-1].strip())  # As NumPy saves.
        separator = [*common, " " if spaced else ","][0]
        place, header = unnamed_header(path, [cells(line, separator) for line in head])
    rest = itertools.chain(head[place + 1 :], lines)
    rows = split_lines(path, rest, separator, place + 1)
    return Table(path, trimmed(header), rows, separator, rest, place + 1)


def _parquet(path: str) -> Table:
    from avp.tables.workbooks import cell_text

    arrow = require("pyarrow", extra="parquet")
    try:
        with blaming(path):
            table = require("pyarrow.parquet", extra="parquet").ParquetFile(path).read()
            table.validate(full=True)
    except arrow.ArrowException as error:
        raise BadFileError(path, f"it is not a readable Parquet file ({error})") from None
    # Python's durations stop at microseconds.
    fields = [
        f.with_type(arrow.duration("us")) if "duration" in str(f.type) else f for f in table.schema
    ]
    table = table.cast(arrow.schema(fields), safe=False)
    batches = (zip(*b.to_pydict().values(), strict=True) for b in table.to_batches(1024))
    rows = ([cell_text(cell) for cell in row] for row in itertools.chain.from_iterable(batches))
    return Table(path, table.column_names, enumerate(rows, 2))


def _arff(path: str, lines: Iterator[str]) -> Table:
    header = []
    for count, line in enumerate(lines, 1):
        if attribute := re.match(r"""\s*@attribute\s+('[^']*'|"[^"]*"|\S+)""", line, re.IGNORECASE):
            header.append(attribute[1].strip("'\""))
        elif line.strip().lower() == "@data" and header:
            data = ("\n" if text.startswith("%") else text for text in lines)
            return Table(path, header, split_lines(path, data, ",", count), ",", data, count)
    raise BadFileError(path, "it is not ARFF: it has no @attribute lines followed by @data")
