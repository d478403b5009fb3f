"""RAVDESS (Livingstone and Russo, PLoS ONE 13(5), 2018)."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import avp
from avp_plugins.readers.naming import Named, NamedCorpus, sound_and_picture

EMOTIONS = ("neutral", "calm", "happy", "sad", "angry", "fearful", "disgust", "surprised")
NAME = re.compile(r"0([123])-(0[12]-0[1-8]-0[12]-0[12]-0[12]-\d\d)")
SILENT = "2"


@dataclass(frozen=True)
class Ravdess(NamedCorpus):
    """RAVDESS, from names such as 03-01-06-01-02-01-12.wav: one clip for each performance."""

    name: ClassVar[str] = "ravdess"
    pattern: ClassVar[re.Pattern[str]] = NAME

    def clips(self, folder: Path, files: Named, notes: list[str]) -> list[avp.Clip]:
        tracks = {
            name[2]: str(file)
            for file in avp.find_files(folder, (".csv", ".csv.gz"))
            if (name := NAME.fullmatch(file.name.partition(".")[0]))
        }
        # Each performance ships three times: with picture and sound, silent, and as sound alone.
        copies: dict[str, list[Path]] = {}
        voiced = {name[2] for _, name in files if name[1] != SILENT}
        for file, name in sorted(files, key=lambda found: (found[1][2], found[1][1])):
            if name[2] in voiced:
                copies.setdefault(name[2], []).append(file)
        if silent := len({name[2] for _, name in files} - voiced):
            notes.append(f"{silent} performances have only their silent video, and are left out.")
        return [_clip(key, found, tracks.get(key)) for key, found in copies.items()]


def _clip(performance: str, files: list[Path], landmarks: str | None) -> avp.Clip:
    channel, emotion, intensity, statement, repetition, actor = map(int, performance.split("-"))
    return avp.Clip(
        f"01-{performance}",
        *sound_and_picture(files),
        landmarks=landmarks,
        label=EMOTIONS[emotion - 1],
        subject=f"{actor:02}",
        meta={
            "channel": ("speech", "song")[channel - 1],
            "intensity": ("normal", "strong")[intensity - 1],
            "statement": ("kids", "dogs")[statement - 1],
            "repetition": str(repetition),
            "gender": ("female", "male")[actor % 2],
        },
    )
