"""Read annotation files: Praat TextGrid, ELAN, Audacity labels, RTTM and tables of events."""

import math
from pathlib import Path

from avp.annotations.elan import read_elan
from avp.annotations.events import Annotation, Event, Link
from avp.annotations.lists import is_audacity, read_audacity, read_event_table, read_rttm
from avp.annotations.textgrid import read_textgrid
from avp.errors import BadFileError, InputError, unknown
from avp.tables import TABLE_SUFFIXES

__all__ = [
    "ANNOTATION_SUFFIXES",
    "Annotation",
    "Event",
    "Link",
    "is_annotation",
    "read_annotation",
    "read_events",
]

_PARSERS = {
    ".textgrid": read_textgrid,
    ".eaf": read_elan,
    ".rttm": read_rttm,
    ".txt": read_audacity,
}
ANNOTATION_SUFFIXES = tuple(_PARSERS)


def is_annotation(path: Path) -> bool:
    """Whether a file is in one of the annotation formats; a ``.txt`` must look like labels."""
    suffix = path.suffix.lower()
    return is_audacity(str(path)) if suffix == ".txt" else suffix in _PARSERS


def read_annotation(path: str | Path) -> Annotation:
    """Everything in a file, points too, with the events of each tier in the file's order."""
    name = str(path)
    parser = _PARSERS.get(Path(name).suffix.lower())
    if parser is None and not name.lower().endswith(TABLE_SUFFIXES):
        raise BadFileError(
            name, "annotations are read from .TextGrid, .eaf, .rttm, .txt and tables"
        )
    annotation = (parser or read_event_table)(name)
    for event in annotation.events:
        if not -math.inf < event.start <= event.end < math.inf:
            span = f"from {event.start:g} to {event.end:g} s"
            raise BadFileError(name, f"the event '{event.label}' runs {span}, which is no span")
    return annotation


def read_events(path: str | Path, tier: str | None = None) -> list[Event]:
    """The events that have a length, by time, from one tier or all of them."""
    events, tiers, _ = read_annotation(path)
    if tier is not None and tier not in tiers:
        raise InputError(f"{path}: {unknown('tier', tier, tiers)}")
    return sorted(e for e in events if e.end > e.start and tier in (None, e.tier))
