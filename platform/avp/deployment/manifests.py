"""Write a corpus as a manifest, with the labels that a model gave beside those that people did."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from avp.clips import Clip
from avp.outputs import path_from, writing
from avp.spreadsheet import write_csv
from avp.tables import column_key

_MEDIA = ("audio", "video", "landmarks")
_FIELDS = ("id", *_MEDIA, "start", "end", "subject", "fold")
_ADDED = ("label", "label_source", "confidence", "rank", "model_label")


class Guess(NamedTuple):
    """A model's label for a clip that had none."""

    label: str
    confidence: float
    """The calibrated probability of that label."""
    rank: int
    """1 for the clip most worth labelling next."""
    control: str | None = None
    """The label from the same learner without the unlabelled clips, if it is semi-supervised."""


def write_manifest(path: Path, clips: Sequence[Clip], guesses: Mapping[str, Guess]) -> None:
    """A row for each clip. ``guesses`` are by id."""
    fields = [f for f in _FIELDS if any(getattr(clip, f) is not None for clip in clips)]
    views = list(dict.fromkeys(view for clip in clips for view in clip.features))
    names = list(dict.fromkeys(name for clip in clips for name in clip.meta))
    source = next((name for name in names if column_key(name) == "label_source"), None)
    # An earlier round's columns are replaced, but the user's own of the same name are kept.
    earlier = any(column_key(name) == "model_label" for name in names)
    stale = _ADDED[1:] if earlier else ("label_source",)
    extras = [name for name in names if column_key(name) not in stale]
    kept = [f"input_{n}" if column_key(n) in (*_FIELDS, *_ADDED) else n for n in extras]

    def cell(value: object, is_path: bool) -> object:
        return path_from(path, str(value)) if is_path and value else value

    def row(clip: Clip) -> list[object]:
        return [
            *(cell(getattr(clip, field), field in _MEDIA) for field in fields),
            *_verdict(clip, guesses.get(clip.id), clip.meta.get(source or "", "")),
            *(cell(clip.features.get(view), True) for view in views),
            *(clip.meta.get(name) for name in extras),
        ]

    header = [*fields, *_ADDED, *(f"features.{view}" for view in views), *kept]
    with writing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(file, header, map(row, clips))


def _verdict(clip: Clip, guess: Guess | None, source: str) -> list[object]:
    if clip.label is not None:
        return [clip.label, "given" if source.lower() in ("", "model") else source, 1, None, None]
    if guess is None:
        return [None] * len(_ADDED)
    return [guess.label, "model", round(guess.confidence, 4), guess.rank, guess.label]
