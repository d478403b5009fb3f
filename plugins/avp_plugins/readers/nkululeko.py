"""Nkululeko's databases: CSV files with file, start, end, emotion and speaker columns."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import avp
from avp_plugins.readers.manifest import Manifest

_SPLIT = re.compile(r"(.+)_(train|dev|test)\.csv", re.IGNORECASE)


@dataclass(frozen=True)
class Nkululeko(Manifest):
    """A folder with Nkululeko's NAME_train.csv, NAME_dev.csv and NAME_test.csv, or one of them."""

    name: ClassVar[str] = "nkululeko"
    priority: ClassVar[int] = 35

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return path.is_dir() and bool(_splits(path))

    def read(self, location: str) -> avp.Corpus:
        folder = Path(location)
        if not folder.is_dir():
            return super().read(location)
        splits = _splits(folder)
        names = sorted({match[1] for match in splits})
        if len(names) != 1:
            found = f"the databases {avp.listing(names)}" if names else "no NAME_train.csv"
            raise avp.BadFileError(folder, f"it holds {found}; name the table to read")
        clips: list[avp.Clip] = []
        notes: list[str] = []
        for match in splits:
            part, split = super().read(str(folder / match[0])), match[2].lower()
            fold = split if len(splits) > 1 else None
            clips += [replace(clip, fold=fold) for clip in part.clips]
            notes += part.notes
        return avp.Corpus(names[0], tuple(clips), notes=tuple(notes))


def _splits(folder: Path) -> list[re.Match[str]]:
    return [m for file in sorted(folder.glob("*_*.*")) if (m := _SPLIT.fullmatch(file.name))]
