"""How readers name clips and subjects, and pair the files of one recording."""

import re
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import avp


def clip_id(name: str, start: float | None = None, end: float | None = None) -> str:
    """The id of a clip that was given none: its file within the corpus, and its span."""
    if not start and end is None:
        return name
    first, last = (f"{time:.6f}".rstrip("0").rstrip(".") for time in (start or 0, end or 0))
    return f"{name}@{first}-{'' if end is None else last}"


def subject_in(name: str, pattern: str) -> str:
    """What a regular expression, or its first group, finds in a file's path within the corpus."""
    try:
        found = re.search(pattern, name)
    except re.error as error:
        raise avp.InputError(f"'{pattern}' is not a regular expression: {error}.") from None
    if not found or not found[min(found.re.groups, 1)]:
        raise avp.BadFileError(name, f"the pattern '{pattern}' finds no subject in its path")
    return found[min(found.re.groups, 1)]


def sound_and_picture(files: Iterable[Path]) -> tuple[str | None, str | None]:
    """The best audio file and video file among copies of one recording: lossless comes first."""
    ranks = {suffix: rank for rank, suffix in enumerate(avp.MEDIA_SUFFIXES)}
    media = sorted(
        (f for f in files if f.suffix.lower() in ranks), key=lambda f: ranks[f.suffix.lower()]
    )
    audio = next((str(file) for file in media if not avp.is_video(file)), None)
    return audio, next((str(file) for file in media if avp.is_video(file)), None)


Named = list[tuple[Path, re.Match[str]]]
"""Recordings, each with the parts of its name."""


@dataclass(frozen=True)
class NamedCorpus(avp.Reader):
    """A corpus whose file names say all there is to know about each recording."""

    priority: ClassVar[int] = 30
    pattern: ClassVar[re.Pattern[str]]

    @classmethod
    def recognises(cls, path: Path) -> bool:
        files = avp.find_files(path, avp.MEDIA_SUFFIXES, most=2000) if path.is_dir() else []
        return 2 * sum(bool(cls.pattern.fullmatch(file.stem)) for file in files) > len(files)

    def read(self, location: str) -> avp.Corpus:
        folder = Path(location).absolute()
        found = {
            f: self.pattern.fullmatch(f.stem) for f in avp.find_files(folder, avp.MEDIA_SUFFIXES)
        }
        notes = []
        if others := [file.name for file, name in found.items() if not name]:
            notes.append(f"Left out as not named like {self.name}'s: {avp.listing(others, 3)}.")
        clips = self.clips(folder, [(file, name) for file, name in found.items() if name], notes)
        return avp.Corpus(folder.name, tuple(clips), notes=tuple(notes))

    @abstractmethod
    def clips(self, folder: Path, files: Named, notes: list[str]) -> Iterable[avp.Clip]:
        """The clips of these recordings. Whatever is left out goes in ``notes``."""
