"""Synthetic features and recordings. They exercise code, and say nothing about real behaviour."""

import csv
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from avp.arrays import Ints
from avp.errors import InputError
from avp.media import Media
from avp.sources import load_corpus
from avp.views import Rows, View

_SUBJECTS = 4
_FRAME_RATES = (50, 25)
_DIM = 4


@dataclass(frozen=True, eq=False)
class SyntheticViews:
    """Arguments for ``avp.Classifier.fit``."""

    views: dict[str, View]
    labels: Ints
    subjects: Ints


def synthetic_views(
    clips: int = 48,
    classes: int = 2,
    *,
    names: Sequence[str] = ("audio", "face"),
    frames: bool = True,
    seed: int = 0,
) -> SyntheticViews:
    """Clips of easily told classes, which differ in each view's mean and in how the views relate.

    The views take turns at 50 and 25 frames per second, or have one row per clip without
    ``frames``. ``seed`` draws other clips of the same classes.
    """
    world, rng = np.random.default_rng(0), np.random.default_rng([1, seed])
    labels = np.arange(clips) % classes
    seconds, phases = rng.uniform(0.4, 0.8, clips), rng.uniform(0, 2 * np.pi, (clips, 2))
    views = {}
    for number, name in enumerate(names):
        means, mixes = world.normal(0, 2, (classes, _DIM)), world.normal(0, 0.5, (classes, 2, _DIM))
        rows = []
        for label, length, phase in zip(labels, seconds, phases, strict=True):
            times = np.arange(0, length, 1 / _FRAME_RATES[number % 2] if frames else length)
            gesture = np.sin(np.outer(times, [9, 14]) + phase)
            values = means[label] + gesture @ mixes[label] + rng.normal(0, 0.2, (len(times), _DIM))
            rows.append(Rows(values, times if frames else None))
        views[name] = View.stack(rows)
    return SyntheticViews(views, labels, np.arange(clips) // classes % _SUBJECTS)


def synthetic_media(clips: int = 3) -> list[Media]:
    """The first clips of the demo corpus: a second or so of voice, and a face of 20 points."""
    return [Media(clip) for clip in load_corpus(["demo:easy"]).clips[:clips]]


def write_recordings(folder: str | os.PathLike[str]) -> Path:
    """Write the demo's easy site as a user's own files would be, and return their manifest."""
    root = Path(folder)
    if root.exists() and any(root.iterdir()):
        raise InputError(f"{root} is not empty. Choose another folder for the recordings.")
    root.mkdir(parents=True, exist_ok=True)
    rows = [["audio", "landmarks", "label", "subject"]]
    for clip in load_corpus(["demo:easy"]).clips:
        files = [Path(str(path)) for path in (clip.audio, clip.landmarks)]
        names = [file.name.replace("easy-", "person") for file in files]
        for file, name in zip(files, names, strict=True):
            shutil.copyfile(file, root / name)
        rows.append([*names, str(clip.label), str(clip.subject).replace("easy-", "person")])
    # A corpus is named after its manifest, so every result will say what the data is.
    manifest = root / "synthetic.csv"
    with manifest.open("w", newline="", encoding="utf-8") as table:
        csv.writer(table, lineterminator="\n").writerows(rows)
    return manifest
