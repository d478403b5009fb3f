"""Annotations with an event on each line: Audacity labels, RTTM and tables."""

import re

from avp.annotations.events import Annotation, Event
from avp.errors import BadFileError
from avp.numerals import decimal_mark, parse_seconds
from avp.tables import open_table
from avp.textfiles import open_text, read_text

_TIME = r"(-?[\d.,:]+(?:[eE][-+]?\d+)?)"
_AUDACITY = re.compile(rf"\s*{_TIME}[\t ]+{_TIME}(?:[\t ](.*))?")
_RTTM_SOUNDS = ("NON-LEX", "NON-SPEECH")


def is_audacity(path: str) -> bool:
    try:
        with open_text(path) as file:
            lines = file.read(4096).strip().split("\n")
    except BadFileError:
        return False
    return any("\t" in line and _AUDACITY.fullmatch(line) for line in lines[:3])


def read_audacity(path: str) -> Annotation:
    """``start<tab>end<tab>label``. A line that starts with a backslash gives frequencies."""
    rows: list[tuple[int, str, str, str]] = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("\\"):
            if not (found := _AUDACITY.fullmatch(line)):
                cause = f"line {number} is not a start, an end and a label, separated by tabs"
                raise BadFileError(path, cause)
            rows.append((number, found[1], found[2], found[3] or ""))
    mark = decimal_mark(time for row in rows for time in row[1:3])
    events = [
        Event(_seconds(path, number, start, mark), _seconds(path, number, end, mark), label.strip())
        for number, start, end, label in rows
    ]
    return Annotation(events, [""])


def read_rttm(path: str) -> Annotation:
    """The type of each line is its tier. A turn is labelled by its speaker, a sound by its kind."""
    events = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        fields = ["" if field == "<NA>" else field for field in line.split()]
        if not fields or fields[0].startswith((";", "#")) or fields[0].upper() == "SPKR-INFO":
            continue
        if not 8 <= len(fields) <= 10:
            raise BadFileError(path, f"line {number} has {len(fields)} fields, not RTTM's 9 or 10")
        kind, recording, _, onset, length, word, subtype, speaker = fields[:8]
        start = _seconds(path, number, onset or "0", None)
        end = round(start + _seconds(path, number, length or "0", None), 9)
        if (kind := kind.upper()) == "SPEAKER":
            events.append(Event(start, end, speaker, kind, "", recording))
        else:
            label = subtype if kind in _RTTM_SOUNDS else word or subtype
            events.append(Event(start, end, label, kind, speaker, recording))
    return Annotation(events, list(dict.fromkeys(event.tier for event in events)))


def read_event_table(path: str) -> Annotation:
    """A table with ``start``, ``end`` and ``label``, and perhaps a tier, subject and recording."""
    texts = ("label", "class", "emotion"), ("tier",), ("subject", "speaker"), ("audio", "file")
    with open_table(path, ("start", "end", *texts[0])) as table:
        start, end = table.find("start"), table.find("end")
        if start is None or end is None:
            raise BadFileError(path, "a table of events needs the columns start, end and label")
        columns, rows = [table.find(*names) for names in texts], list(table.rows())
    spans = table.parse(rows, [start, end], [start, end])
    events = [
        Event(first, last, *("" if column is None else cells[column] for column in columns))
        for (_, cells), (first, last) in zip(rows, spans, strict=True)
    ]
    return Annotation(events, list(dict.fromkeys(event.tier for event in events)))


def _seconds(path: str, line: int, text: str, mark: str | None) -> float:
    try:
        # Neither format ever groups thousands.
        return parse_seconds(text, mark or ("," if "," in text else "."))
    except ValueError as error:
        raise BadFileError(path, f"line {line}: {error}") from None
