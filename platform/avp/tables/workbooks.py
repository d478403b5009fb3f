"""Open a spreadsheet's workbook as a table."""

import datetime
import re
import zipfile
from collections.abc import Collection
from pathlib import Path

from avp.errors import BadFileError
from avp.tables.headers import HEADER_LINES, named_row, trimmed, unnamed_header
from avp.tables.table import Table
from avp.textfiles import blaming

MAX_BYTES = 1000 * 2**20
MAX_CELLS = 30_000_000


def open_workbook(path: str, known: Collection[str]) -> Table:
    """The one sheet with a header of ``known`` columns, or else the first."""
    named, unnamed = {}, []
    for name, rows in _sheets(path).items():
        head = rows[:HEADER_LINES]
        place = named_row(head, known, len(rows[0]) == 1)
        at, header = unnamed_header(path, head) if place is None else (place, head[place])
        table = Table(path, trimmed(header), enumerate(rows[at + 1 :], at + 2))
        if place is None:
            unnamed.append(table)
        else:
            named[name] = table
    if len(named) > 1:
        names = " and ".join(f"'{name}'" for name in list(named)[:2])
        raise BadFileError(path, f"the sheets {names} both hold such a table; save one alone")
    if not named and not unnamed:
        raise BadFileError(path, "it is empty")
    return [*named.values(), *unnamed][0]


def cell_text(cell: object) -> str:
    """A typed cell as it would be saved in CSV."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.timedelta):
        return repr(cell.total_seconds())
    return "" if cell is None else str(cell)


def _sheets(path: str) -> dict[str, list[list[str]]]:
    import python_calamine

    sheets, merges = {}, not path.lower().endswith(".ods")
    try:
        with blaming(path):
            _check_size(path)
        with python_calamine.CalamineWorkbook.from_path(path) as book:
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
                rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
                # A label merged down several rows belongs to each of them.
                for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
                    for row in rows[top + 1 : bottom + 1]:
                        row[left : left + 1] = rows[top][left : left + 1]
                if any(cell.strip() for row in rows[:HEADER_LINES] for cell in row):
                    sheets[name] = rows
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise BadFileError(path, f"it is not a readable workbook ({error})") from None
    return sheets


def _check_size(path: str) -> None:
    """A sheet is loaded as a full grid, so one stray cell far away could take all the memory."""
    size, cells = Path(path).stat().st_size, 0
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            for name in (n for n in archive.namelist() if n.startswith("xl/worksheets/")):
                with archive.open(name) as sheet:
                    corner = re.search(
                        rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})', sheet.read(4096)
                    )
                if corner:
                    width = sum((c - 64) * 26**n for n, c in enumerate(reversed(corner[1])))
                    cells += width * int(corner[2])
    if size > MAX_BYTES or cells > MAX_CELLS:
        limits = f"{MAX_CELLS:,} cells or 1 GB unpacked"
        raise BadFileError(path, f"it is over a workbook's limit of {limits}; save it as CSV")
