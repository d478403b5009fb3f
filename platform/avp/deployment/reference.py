"""The reference events of one recording, in a model's classes."""

import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath

from avp.annotations import Event, read_events
from avp.errors import BadFileError, listing
from avp.filetypes import MEDIA_SUFFIXES


def read_reference(
    path: str | Path,
    tier: str | None,
    recording: Path,
    seconds: float,
    classes: Sequence[str],
    label_map: Mapping[str, str],
) -> tuple[list[Event], list[str]]:
    """The events within the recording's ``seconds``, and notes on what was left out."""
    events = read_events(path, tier)
    named = {_stem(event.recording) for event in events} - {""}
    notes = []
    if len(named) > 1 or _stem(recording.name) in named:
        events = [e for e in events if _stem(e.recording) in ("", _stem(recording.name))]
        if not events:
            raise BadFileError(
                path, f"it covers {listing(sorted(named), 4)}, but not {recording.stem}"
            )
    elif named:
        notes.append(f"The reference names the recording {named.pop()}, not {recording.stem}.")
    events = [event._replace(label=label_map.get(event.label, event.label)) for event in events]
    known = [event for event in events if event.label in classes]
    if others := sorted({event.label for event in events} - {*classes, ""}):
        if not known:
            raise BadFileError(
                path,
                f"its labels ({listing(others)}) are none of the model's ({listing(classes)}). "
                "Rename them with --map",
            )
        notes.append(f"The model has no class for these reference labels: {listing(others)}.")
    inside = [
        event._replace(start=max(event.start, 0.0), end=min(event.end, seconds))
        for event in known
        if event.start < seconds and event.end > 0
    ]
    if len(inside) < len(known):
        notes.append(f"{len(known) - len(inside)} reference events lie outside the recording.")
    return inside, notes


def _stem(name: str) -> str:
    file = PureWindowsPath(unicodedata.normalize("NFC", name))  # It splits at either slash.
    return file.stem if file.suffix.lower() in MEDIA_SUFFIXES else file.name
