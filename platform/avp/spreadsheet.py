"""Write text that a spreadsheet shows as it is, and never runs as a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")


def _needs_guard(text: str) -> bool:
    # Text that only looks guarded gets another quote, which is what makes `unguard` exact.
    bare = text.lstrip("'")
    return bool(_FORMULA.match(bare)) and not _NUMBER.fullmatch(bare)


def guard(text: str) -> str:
    """``text``, behind a ``'`` if a spreadsheet would run it. Plain numbers stay as they are."""
    return f"'{text}" if _needs_guard(text) else text


def unguard(text: str) -> str:
    """The exact inverse of ``guard``."""
    return text[1:] if text.startswith("'") and _needs_guard(text) else text


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table with every text cell guarded, to a file opened with ``newline=""``."""
    writer = csv.writer(file)
    writer.writerow(map(guard, header))
    for row in rows:
        writer.writerow(guard(cell) if isinstance(cell, str) else cell for cell in row)
