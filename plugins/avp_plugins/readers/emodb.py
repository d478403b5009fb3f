"""The Berlin Database of Emotional Speech (Burkhardt et al., Interspeech 2005)."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import avp
from avp_plugins.readers.naming import Named, NamedCorpus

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
class EmoDB(NamedCorpus):
    """EmoDB, from file names such as 03a01Fa.wav."""

    name: ClassVar[str] = "emodb"
    pattern: ClassVar[re.Pattern[str]] = NAME

    def clips(self, folder: Path, files: Named, notes: list[str]) -> list[avp.Clip]:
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
        return list(clips.values())
