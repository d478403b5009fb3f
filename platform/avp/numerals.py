"""Numbers and times as people and spreadsheets write them."""

import math
import re
from collections.abc import Iterable

MISSING = frozenset(["", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>", "-"])

_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '’])\d{3}(\1\d{3})*(?!\1)([.,]\d+)?")  # noqa: RUF001
_CLOCK = re.compile(r"(?:(\d+) days?,? ?)?(?:(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d+)?))?")
_SECONDS = re.compile(r"\s*(s|secs?|seconds?)$", re.IGNORECASE)
_TYPESET = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": " "})


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark shown by the first of these numbers that can be read only one way."""
    for cell in cells:
        place = max(cell.rfind("."), cell.rfind(","))
        if place >= 0 and cell.count(cell[place]) == 1 and not _EITHER.fullmatch(cell):
            return cell[place]
    return None


def parse_number(text: str, mark: str | None = ".") -> float:
    """The value of a cell, or NaN if it is missing. ``mark`` settles what ``1,234`` means."""
    if text.lower() in MISSING:
        return math.nan
    plain = text.translate(_TYPESET)
    if _EITHER.fullmatch(plain):
        if mark is None and "," in plain:
            raise ValueError(f"'{text}' could be a fraction or thousands; write a decimal point")
        if (mark or ".") not in plain:
            plain = re.sub("[.,]", "", plain)
    elif grouped := _GROUPED.fullmatch(plain):
        plain = plain.replace(grouped[1], "")
    try:
        return float(plain.replace(",", "."))
    except ValueError:
        raise ValueError(f"'{text}' is not a number") from None


def parse_seconds(text: str, mark: str | None = ".") -> float:
    """A time as seconds, ``[h:]mm:ss`` or pandas' ``0 days 00:00:01``; NaN if it is missing."""
    if text and (clock := _CLOCK.fullmatch(text)):
        days, hours, minutes, seconds = (float(p.replace(",", ".")) for p in clock.groups("0"))
        return round(((days * 24 + hours) * 60 + minutes) * 60 + seconds, 9)
    try:
        return parse_number(_SECONDS.sub("", text), mark)
    except ValueError as error:
        raise ValueError(str(error).replace("a number", "a time in seconds")) from None
