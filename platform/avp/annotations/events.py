"""What every annotation format is reduced to."""

from typing import NamedTuple


class Event(NamedTuple):
    """A marked stretch of a recording, in seconds. A point has ``start == end``."""

    start: float
    end: float
    label: str
    tier: str = ""
    participant: str = ""
    recording: str = ""
    """The recording's name, in formats that cover several."""


class Link(NamedTuple):
    """A recording that an annotation file names."""

    paths: tuple[str, ...]
    """Where it may be: relative to the annotation file, or as on the annotator's computer."""
    offset: float = 0.0
    """How much later each event comes in this recording than in the first."""


class Annotation(NamedTuple):
    """The content of one file. Times are on the clock of its first linked recording, if any."""

    events: list[Event]
    tiers: list[str]
    links: tuple[Link, ...] = ()
