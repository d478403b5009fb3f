"""CREMA-D (Cao et al., IEEE Transactions on Affective Computing 5(4), 2014)."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import avp
from avp_plugins.readers.naming import Named, NamedCorpus, sound_and_picture

EMOTIONS = {
    "ANG": "anger",
    "DIS": "disgust",
    "FEA": "fear",
    "HAP": "happy",
    "NEU": "neutral",
    "SAD": "sad",
}
LEVELS = {"LO": "low", "MD": "medium", "HI": "high"}
# One of the published files ends in X, not XX.
NAME = re.compile(rf"(\d{{4}})_([A-Z]{{3}})_({'|'.join(EMOTIONS)})_(LO|MD|HI|XX?)")


@dataclass(frozen=True)
class CremaD(NamedCorpus):
    """CREMA-D, from names such as 1001_DFA_ANG_XX.wav, labelled with the acted emotion."""

    name: ClassVar[str] = "cremad"
    pattern: ClassVar[re.Pattern[str]] = NAME

    def clips(self, folder: Path, files: Named, notes: list[str]) -> list[avp.Clip]:
        actors = _demographics(folder / "VideoDemographics.csv")
        copies: dict[tuple[str, ...], list[Path]] = {}
        for file, name in files:
            copies.setdefault(name.groups(), []).append(file)
        clips = []
        for (actor, sentence, emotion, level), found in sorted(copies.items()):
            meta = {"sentence": sentence, "intensity": LEVELS.get(level, "unspecified")}
            clip = avp.Clip(
                found[0].stem,
                *sound_and_picture(found),
                label=EMOTIONS[emotion],
                subject=actor,
                meta=meta | actors.get(actor, {}),
            )
            clips.append(clip)
        return clips


def _demographics(path: Path) -> dict[str, dict[str, str]]:
    if not path.is_file():
        return {}
    with avp.open_table(path, ("actorid", "age", "sex")) as table:
        names = [name.lower() for name in table.header[1:]]
        return {cells[0]: dict(zip(names, cells[1:], strict=True)) for _, cells in table.rows()}
