"""The Berlin Database of Emotional Speech (Burkhardt et al., Interspeech 2005)."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import avp
from avp_plugins.readers.naming import mostly_named, named_files

# The letters are the initials of the German names.
EMOTIONS = {
    "W": "anger",
    "L": "boredom",
    "E": "disgust",
    "A": "fear",
    "F": "happiness",
    "T": "sadness",
    "N": "neutral",
}
MEN = ("03", "10", "11", "12", "15")
NAME = re.compile(r"(\d\d)([ab]\d\d)([WLEAFTN])[a-z]", re.IGNORECASE)


@dataclass(frozen=True)
class EmoDB(avp.Reader):
    """EmoDB, from file names such as 03a01Fa.wav."""

    name: ClassVar[str] = "emodb"
    priority: ClassVar[int] = 30

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return mostly_named(path, NAME)

    def read(self, location: str) -> avp.Corpus:
        folder = Path(location).absolute()
        files, notes = named_files(folder, NAME, "EmoDB")
        clips: dict[str, avp.Clip] = {}
        for file, name in files:
            speaker, sentence, emotion = name.groups()
            meta = {"sentence": sentence, "gender": "male" if speaker in MEN else "female"}
            clip = avp.Clip(
                file.relative_to(folder).as_posix(),
                audio=str(file),
                label=EMOTIONS[emotion.upper()],
                subject=speaker,
                meta=meta,
            )
            clips.setdefault(file.stem, clip)
        if copies := len(files) - len(clips):
            notes.append(f"{copies} files are further copies of a recording, and are left out.")
        return avp.Corpus(folder.name, tuple(clips.values()), notes=tuple(notes))
