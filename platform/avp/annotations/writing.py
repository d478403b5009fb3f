"""Write a model's events as a Praat TextGrid, an ELAN file, Audacity labels or a table."""

import mimetypes
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from avp.annotations.events import Event
from avp.errors import BadFileError
from avp.spreadsheet import write_csv

# XML cannot hold most of these, and the rest would start a new line or field of a list.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


class Labelling(NamedTuple):
    """Events in order, which do not overlap, and what the formats say about their recording."""

    events: Sequence[Event]
    confidences: Sequence[float]
    tier: str
    seconds: float
    recording: Path
    link: str
    """The recording as the written file should name it."""


Writer = Callable[[Path, Labelling], None]


def writer_for(path: Path) -> Writer:
    """The writer of the format that a file's name asks for."""
    writers = {".textgrid": _textgrid, ".eaf": _elan, ".txt": _audacity, ".csv": _table}
    if path.suffix.lower() not in writers:
        raise BadFileError(path, "the name must end in .TextGrid, .eaf, .txt (Audacity) or .csv")
    return writers[path.suffix.lower()]


def _one_line(events: Sequence[Event]) -> list[tuple[float, float, str]]:
    return [(event.start, event.end, _CONTROL.sub(" ", event.label)) for event in events]


def _textgrid(path: Path, found: Labelling) -> None:
    from praatio import textgrid

    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier(found.tier, _one_line(found.events), 0, found.seconds))
    grid.save(str(path), format="long_textgrid", includeBlankSpaces=True)


def _elan(path: Path, found: Labelling) -> None:
    from pympi.Elan import Eaf

    document = Eaf(author="avp")
    document.remove_tier("default")
    document.add_tier(found.tier)
    kind = mimetypes.guess_type(found.recording.name)[0] or "unknown"
    relative = None if Path(found.link).is_absolute() else _CONTROL.sub(" ", f"./{found.link}")
    document.add_linked_file(found.recording.absolute().as_uri(), relative, kind)
    for start, end, label in _one_line(found.events):
        document.add_annotation(found.tier, round(1000 * start), round(1000 * end), label)
    document.to_file(str(path))


def _audacity(path: Path, found: Labelling) -> None:
    lines = (f"{start:.6f}\t{end:.6f}\t{label}\n" for start, end, label in _one_line(found.events))
    path.write_text("".join(lines), encoding="utf-8")


def _table(path: Path, found: Labelling) -> None:
    """It is a manifest too, whose labels count as true only once a person has changed them."""
    header = ["file", "start", "end", "label", "confidence", "label_source", "model_label"]
    rows = (
        [found.link, e.start, e.end, e.label, round(confidence, 4), "model", e.label]
        for e, confidence in zip(found.events, found.confidences, strict=True)
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, header, rows)
