"""The clips of one run: read, selected, and put in an order that no file's row order affects."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from avp.arrays import Ints
from avp.clips import Clip, Corpus
from avp.config import Config
from avp.contracts.reading import Reader
from avp.errors import BadFileError, InputError, listing, unknown
from avp.hashing import digest, file_hash
from avp.pooling import match_labels, pool
from avp.sources import find_reader, read_sources, select_clips

UNLABELLED = -1
MOST_CLASSES = 1000
_TEST_PREFIX = "test/"


@dataclass(frozen=True, eq=False)
class Dataset:
    """The training corpus and, after it, any test corpus."""

    clips: tuple[Clip, ...]
    training: int
    """How many of the clips come from the training corpus."""
    name: str
    test_name: str | None
    synthetic: bool
    notes: tuple[str, ...]

    @functools.cached_property
    def classes(self) -> list[str]:
        return sorted({clip.label for clip in self.clips if clip.label is not None})

    @functools.cached_property
    def labels(self) -> Ints:
        """Positions in ``classes``, or ``UNLABELLED``."""
        codes: dict[str | None, int] = {name: code for code, name in enumerate(self.classes)}
        return np.array([codes.get(clip.label, UNLABELLED) for clip in self.clips])

    @functools.cached_property
    def subjects(self) -> Ints:
        return subject_codes([clip.subject for clip in self.clips])

    @functools.cached_property
    def hash(self) -> str:
        """Of all that a result may depend on, and not of where the files are."""
        return digest(self.training, [_identity(clip) for clip in self.clips])

    def keeping(self, clips: Sequence[Clip]) -> Dataset:
        """The same without the clips that had bad files."""
        if len(clips) == len(self.clips):
            return self
        training = {clip.id for clip in self.clips[: self.training]}
        count = sum(clip.id in training for clip in clips)
        return replace(self, clips=tuple(clips), training=count)

    def check_classes(self) -> None:
        """Raise ``InputError`` unless there are two classes to learn and none that cannot be."""
        taught = sorted({c.label for c in self.clips[: self.training] if c.label is not None})
        if len(taught) < 2:
            found = f"only the class '{taught[0]}'" if taught else "no labelled clip"
            raise InputError(f"{self.name} has {found}. At least two classes are needed.")
        if len(taught) > MOST_CLASSES:
            raise InputError(
                f"{self.name} has {len(taught):,} different labels, and the limit is "
                f"{MOST_CLASSES:,} classes. Is its label column the right one?"
            )
        if untaught := sorted(set(self.classes) - set(taught)):
            raise InputError(
                f"{self.test_name} has classes that {self.name} lacks: {listing(untaught)}. "
                f"Rename them with --map, or choose from {listing(taught)} with --classes."
            )


def subject_codes(subjects: Sequence[object]) -> Ints:
    """A number for each subject, by first appearance. Each ``None`` gets one of its own."""
    codes: dict[object, int] = {}
    names = (object() if subject is None else subject for subject in subjects)
    return np.array([codes.setdefault(name, len(codes)) for name in names], dtype=np.int64)


def locate(sources: Sequence[str]) -> tuple[tuple[str, ...], list[type[Reader]]]:
    """The sources, written so that they mean the same from any folder, and their readers."""
    located, readers = [], []
    for source in sources:
        reader, location = find_reader(source)
        prefix = source.removesuffix(location) if source.endswith(location) else ""
        located.append(
            f"{prefix}{Path(location).expanduser().absolute()}" if reader.needs_path else source
        )
        readers.append(reader)
    return tuple(located), readers


def load_dataset(config: Config) -> Dataset:
    """Read and select the clips of ``config.data`` and ``config.test_data``."""
    corpora = read_sources(config.data + config.test_data, config.settings)
    corpora = match_labels(corpora, [*config.classes, *config.label_map])
    _check_map(config, corpora)
    train = _select(corpora[: len(config.data)], config)
    test = _select(corpora[len(config.data) :], config) if config.test_data else None
    clips, notes = sorted(train.clips, key=lambda clip: clip.id), list(train.notes)
    if test:
        tested = sorted(test.clips, key=lambda clip: clip.id)
        if {clip.id for clip in clips} & {clip.id for clip in tested}:
            tested = [replace(clip, id=_TEST_PREFIX + clip.id) for clip in tested]
        clips += tested
        notes += test.notes
    return Dataset(
        clips=tuple(clips),
        training=len(train.clips),
        name=train.name,
        test_name=test.name if test else None,
        synthetic=any(corpus.synthetic for corpus in corpora),
        notes=tuple(dict.fromkeys(notes)),
    )


def _select(corpora: Sequence[Corpus], config: Config) -> Corpus:
    return select_clips(pool(corpora), config.classes, config.label_map, config.filters)


def _check_map(config: Config, corpora: Sequence[Corpus]) -> None:
    labels = {c.label for corpus in corpora for c in corpus.clips if c.label is not None}
    for label in config.label_map.keys() - labels:
        raise unknown("label to map", label, labels)


def _identity(clip: Clip) -> list[object]:
    media = [_content(path) for path in (clip.audio, clip.video, clip.landmarks)]
    features = {name: _content(path) for name, path in clip.features.items()}
    return [clip.id, clip.label, clip.subject, clip.start, clip.end, media, features]


def _content(path: str | None) -> str | None:
    try:
        return file_hash(path) if path else None
    except BadFileError:
        return None  # No view of this run reads it.
