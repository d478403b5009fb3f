"""``demo``: a small synthetic corpus of laughter and speech, so that a first run needs no data."""

import csv
from dataclasses import dataclass
from pathlib import Path

import avp

_VERSION = 1
SITES = ("easy", "hard")
_SUBJECTS, _CLIPS = 8, 16


@dataclass(frozen=True)
class Demo(avp.Reader):
    """Synthetic laughter and speech: demo, or one site of it, demo:easy or demo:hard."""

    name = "demo"
    needs_path = False

    def read(self, location: str) -> avp.Corpus:
        if location and location not in SITES:
            raise avp.InputError(f"The demo has no site '{location}': use demo:easy or demo:hard.")
        folder = avp.cache_folder() / "demo" / str(_VERSION)
        sites = [location] if location else SITES
        clips = tuple(clip for site in sites for clip in _site(folder, site))
        return avp.Corpus(f"demo:{location}" if location else "demo", clips, synthetic=True)


def _site(folder: Path, site: str) -> list[avp.Clip]:
    clips = []
    for person in range(_SUBJECTS):
        for take in range(_CLIPS):
            subject, laughs = f"{site}-{person + 1}", take % 8 in (0, 3, 6)
            name = f"{subject}-{take + 1:02}"
            audio, landmarks = folder / f"{name}.wav", folder / f"{name}.csv"
            if not (audio.is_file() and landmarks.is_file()):
                _write(
                    audio, landmarks, hard=site == "hard", person=person, take=take, laughs=laughs
                )
            clips.append(
                avp.Clip(
                    id=name,
                    audio=str(audio),
                    landmarks=str(landmarks),
                    label="laughter" if laughs else "speech",
                    subject=subject,
                    meta={"site": site},
                )
            )
    return clips


def _write(
    audio: Path, landmarks: Path, *, hard: bool, person: int, take: int, laughs: bool
) -> None:
    import numpy as np
    import soundfile

    from avp_plugins.readers.demo_signals import perform

    sound, times, points = perform(hard=hard, person=person, take=take, laughs=laughs)
    with avp.replacing(audio) as partial:
        soundfile.write(partial, sound, avp.SAMPLE_RATE, subtype="PCM_16")
    with (
        avp.replacing(landmarks) as partial,
        partial.open("w", newline="", encoding="ascii") as file,
    ):
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["timestamp", *(f"{axis}_{i}" for axis in "xy" for i in range(20))])
        table.writerows(np.column_stack([times, points[..., 0], points[..., 1]]).round(2).tolist())
