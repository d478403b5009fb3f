"""Recordings sorted into a folder for each class."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import avp
from avp_plugins.protocols.splits import TESTING, TRAINING, VALIDATION
from avp_plugins.readers.naming import sound_and_picture, subject_in

SPLITS = frozenset([*TRAINING, *VALIDATION, *TESTING])
UNLABELLED = frozenset(["unlabelled", "unlabeled"])


@dataclass(frozen=True)
class Folders(avp.Reader):
    """A folder for each class. A recording outside them, or on its own, is unlabelled."""

    name: ClassVar[str] = "folders"
    priority: ClassVar[int] = -10

    subject_pattern: str | None = avp.setting(
        None, "A regular expression that finds the subject in a file's path within the corpus."
    )

    @classmethod
    def recognises(cls, path: Path) -> bool:
        if path.is_dir():
            return bool(avp.find_files(path, avp.MEDIA_SUFFIXES, most=2000))
        return path.suffix.lower() in avp.MEDIA_SUFFIXES

    def read(self, location: str) -> avp.Corpus:
        path = Path(location).absolute()
        folder = path if path.is_dir() else path.parent
        copies: dict[Path, list[Path]] = {}
        for file in avp.find_files(path, avp.MEDIA_SUFFIXES) if path.is_dir() else [path]:
            copies.setdefault(file.relative_to(folder).with_suffix(""), []).append(file)
        tops = {name.parts[0].lower() for name in copies if len(name.parts) > 1}
        splits = SPLITS if tops <= SPLITS | UNLABELLED else ()
        clips, unused = [], list[str]()
        for name, files in copies.items():
            audio, video = sound_and_picture(files)
            unused += [file.name for file in files if str(file) not in (audio, video)]
            identity = Path(audio or video or files[0]).relative_to(folder).as_posix()
            levels = list(name.parts[:-1])
            fold = levels.pop(0).lower() if levels and levels[0].lower() in splits else None
            label = levels[0] if levels and levels[0].lower() not in UNLABELLED else None
            subject = subject_in(identity, self.subject_pattern) if self.subject_pattern else None
            clips.append(avp.Clip(identity, audio, video, label=label, subject=subject, fold=fold))
        notes = []
        if tops - UNLABELLED and not self.subject_pattern:
            notes.append(
                "Each folder is read as a class, with no subjects. "
                "--set folders.subject_pattern=REGEX takes them from the paths."
            )
        if unused:
            notes.append(f"Left out as copies in another format: {avp.listing(unused, 4)}.")
        return avp.Corpus(
            path.name if path.is_dir() else path.stem, tuple(clips), notes=tuple(notes)
        )
