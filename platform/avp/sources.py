"""From what ``--data`` names to the selected clips."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from avp.clips import Clip, Corpus
from avp.contracts.reading import Reader
from avp.errors import BadFileError, InputError, listing, unknown
from avp.pooling import match_labels, match_subjects, pool
from avp.registry import installed
from avp.tables import column_key

MAX_CLIPS = 1_000_000
_FIELDS = ("id", "label", "subject", "fold")
_SYNONYMS = {"speaker": "subject", "emotion": "label", "class": "label"}


def find_reader(source: str) -> tuple[type[Reader], str]:
    """The reader of a source, and the location to give it."""
    registry = installed()
    names = registry.names("reader")
    prefix, colon, location = source.partition(":")
    if prefix in names:
        named: type[Reader] = registry.get("reader", prefix)
        if not named.needs_path:
            return named, location
        if colon:
            _existing(location, ())
            return named, location
    if len(prefix) > 1 and colon and prefix.isidentifier() and not Path(source).exists():
        registry.entry("reader", prefix)
    readers: list[type[Reader]] = [entry.value for entry in registry.entries("reader")]
    path = _existing(source, [reader.name for reader in readers if not reader.needs_path])
    for reader in sorted(readers, key=lambda reader: -reader.priority):
        if reader.needs_path and reader.recognises(path):
            return registry.get("reader", reader.name), source
    raise BadFileError(
        source,
        "it is not a manifest, an annotation file or a corpus folder that avp recognises. "
        f"To choose a reader, write READER:PATH with one of: {listing(names, 24)}",
    )


def load_corpus(
    sources: Sequence[str],
    *,
    settings: Mapping[str, Any] = {},
    classes: Sequence[str] = (),
    label_map: Mapping[str, str] = {},
    filters: Mapping[str, Sequence[str]] = {},
) -> Corpus:
    """Read and pool sources, then map labels, filter, and keep ``classes``, in that order.

    Unlabelled clips survive ``classes``. A mapped clip has ``meta["original_label"]``.
    """
    corpora = match_labels(read_sources(sources, settings), [*classes, *label_map])
    return select_clips(pool(corpora), classes, label_map, filters)


def read_sources(sources: Sequence[str], settings: Mapping[str, Any]) -> list[Corpus]:
    """Every clip of each source, with its label as typed and one name for each person."""
    if not sources:
        raise InputError("Name at least one source of data.")
    return match_subjects([_read(source, settings) for source in sources])


def select_clips(
    corpus: Corpus,
    classes: Sequence[str],
    label_map: Mapping[str, str],
    filters: Mapping[str, Sequence[str]],
) -> Corpus:
    check_size(corpus.name, len(corpus.clips))
    clips, notes = _mapped(corpus.clips, label_map), list(corpus.notes)
    for column, values in filters.items():
        clips = _filtered(clips, column, values, notes)
    labels = {clip.label for clip in clips if clip.label is not None}
    for name in classes:
        if name not in labels:
            raise InputError(f"In {corpus.name}: {unknown('class', name, labels)}")
    chosen = set(classes) or labels
    clips = [clip for clip in clips if clip.label is None or clip.label in chosen]
    spellings = {label.casefold() for label in chosen}
    counts = Counter(label.casefold() for label in labels if label.casefold() in spellings)
    if alike := sorted(label for label in labels if counts[label.casefold()] > 1):
        notes.append(f"The labels {listing(alike)} differ only in letter case; --map merges them.")
    return replace(corpus, clips=tuple(clips), notes=tuple(notes))


def check_size(source: object, clips: int) -> None:
    """Refuse a source once it has given too many clips. Readers call it as they go."""
    if clips > MAX_CLIPS:
        raise BadFileError(source, f"it has more than the limit of {MAX_CLIPS:,} clips")


def _existing(location: str, names: Iterable[str]) -> Path:
    path = Path(location).expanduser()
    if not location or not path.exists():
        import difflib

        beside = [p.name for p in path.parent.iterdir()] if path.parent.is_dir() else []
        nearest = difflib.get_close_matches(path.name, [*beside[:5000], *names], n=1)
        hint = f". Did you mean '{nearest[0]}'?" if nearest else ""
        raise BadFileError(location, f"no such file or folder{hint}")
    return path.resolve() if ".." in path.parts else path.absolute()


def _read(source: str, settings: Mapping[str, Any]) -> Corpus:
    reader, location = find_reader(source)
    if reader.needs_path:
        location = str(_existing(location, ()))
    corpus = reader.from_settings(settings).read(location)
    if not corpus.clips:
        raise BadFileError(source, " ".join(["it has no clips.", *corpus.notes]).rstrip("."))
    counts = Counter(clip.id for clip in corpus.clips)
    if len(counts) < len(corpus.clips):
        repeated = listing((f"'{name}'" for name, count in counts.items() if count > 1), 3)
        raise BadFileError(source, f"a clip's id must be unique, but these repeat: {repeated}")
    _refuse_shared_features(corpus.clips)
    return corpus


def _refuse_shared_features(clips: Sequence[Clip]) -> None:
    """Spans of a file with no clock would all get the same features."""
    spans: dict[str, set[tuple[float | None, float | None]]] = {}
    for clip in clips:
        for path in clip.features.values():
            spans.setdefault(path, set()).add((clip.start, clip.end))
    for path in (path for path, found in spans.items() if len(found) > 1):
        from avp.precomputed import has_clock

        if Path(path).is_file() and not has_clock(path):
            raise BadFileError(path, "several spans use it, but it has no timestamps to cut it by")


def _mapped(clips: Sequence[Clip], label_map: Mapping[str, str]) -> Sequence[Clip]:
    return [
        replace(c, label=label_map[c.label] or None, meta={**c.meta, "original_label": c.label})
        if c.label is not None and c.label in label_map
        else c
        for c in clips
    ]


def _filtered(
    clips: Sequence[Clip], column: str, values: Sequence[str], notes: list[str]
) -> list[Clip]:
    columns = {column_key(name): name for name in {name for clip in clips for name in clip.meta}}
    key = column_key(column)
    if key in columns and key not in _FIELDS:
        cells = [clip.meta.get(columns[key], "") for clip in clips]
    elif (field := _SYNONYMS.get(key, key)) in _FIELDS:
        cells = [getattr(clip, field) or "" for clip in clips]
    else:
        raise unknown("column", column, [*_FIELDS, *columns.values()])
    present, wanted = set(cells), set(values)
    for value in (value for value in values if value not in present):
        error = unknown(f"value of {column}:", value, present)
        if not wanted & present:
            raise error
        notes.append(f"No clip has {column}={value}.")
    return [clip for clip, cell in zip(clips, cells, strict=True) if cell in wanted]
