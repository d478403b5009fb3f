"""``avp predict``: label files, folders and manifests with a trained model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from avp.assembly import settings_for
from avp.clips import Clip
from avp.config import Config
from avp.dataset import locate, subject_codes
from avp.deployment.trained import TrainedModel, as_model
from avp.errors import InputError, listing, unknown
from avp.extraction import extract_views
from avp.filetypes import MEDIA_SUFFIXES, is_video
from avp.media import stream_files
from avp.progress import SILENT, Progress
from avp.selection import Sources, check_settings
from avp.sources import load_corpus
from avp.view_sources import ViewFile, ViewSource
from avp.views import Samples
from avp.workers import Workers


@dataclass(frozen=True)
class Labelled:
    """One clip's model-given label, and its calibrated probability of each class."""

    clip: Clip
    label: str
    scores: Mapping[str, float]

    @property
    def file(self) -> str:
        """The clip's media, or its id if it has none."""
        return self.clip.file or self.clip.id

    def to_json(self) -> dict[str, Any]:
        place = {"id": self.clip.id, "start": self.clip.start, "end": self.clip.end}
        return {"file": self.file, "label": self.label, "scores": dict(self.scores), **place}


def predict(
    model: TrainedModel | str | Path,
    data: Sources,
    *,
    landmarks: str | Path | None = None,
    view_files: Mapping[str, str | Path] = {},
    settings: Mapping[str, Any] = {},
    alone: bool = False,
    skip_bad: bool = False,
    jobs: int | None = None,
    progress: Progress = SILENT,
) -> list[Labelled]:
    """Do what ``avp predict`` does: label every clip of ``data``, in the order given.

    ``landmarks`` is the face's table for a single file, and ``settings`` are for the readers.
    Under per-subject normalisation, clips that name one subject are scaled together, unless
    ``alone``. Notes go to ``progress.warn``.
    """
    trained = as_model(model)
    names = [str(data)] if isinstance(data, str | Path) else [str(source) for source in data]
    clips, notes = _read(names, Config.from_dict({"settings": settings}))
    if landmarks is not None:
        if len(clips) != 1:
            raise InputError("--landmarks goes with one file. For more, write a manifest.")
        clips = [replace(clips[0], landmarks=str(Path(landmarks).absolute()))]
    sources = _sources(trained, clips, view_files)
    with Workers(jobs) as workers:
        found = extract_views(clips, sources, workers, skip_bad=skip_bad, progress=progress)
    subjects = subject_codes([None if alone else clip.subject for clip in found.clips])
    shares = trained.probabilities(Samples(found.views(), subjects))
    if trained.config["normalize"] == "subject" and np.bincount(subjects).max() > 1:
        notes.append(
            "Each subject's clips are scaled together, which helps if they hold a mix of classes "
            "and does harm if not. --alone treats each clip by itself."
        )
    notes += [f"{clip} is left out: {cause}" for clip, cause in found.skipped.items()]
    for note in dict.fromkeys([*trained.cautions, *notes, *found.notes]):
        progress.warn(note)
    classes = trained.classes
    return [
        Labelled(clip, classes[row.argmax()], dict(zip(classes, row.tolist(), strict=True)))
        for clip, row in zip(found.clips, shares, strict=True)
    ]


def recording_clip(path: str | Path) -> Clip:
    """A whole recording as a clip."""
    file = str(Path(path).absolute())
    return Clip(str(path), video=file) if is_video(path) else Clip(str(path), audio=file)


def _read(sources: Sequence[str], config: Config) -> tuple[list[Clip], list[str]]:
    if not sources:
        raise InputError("Name at least one file, folder or manifest to label.")
    corpora = [source for source in sources if not source.lower().endswith(MEDIA_SUFFIXES)]
    readers = locate(corpora)[1]
    check_settings(config, readers)
    clips, notes = [], list[str]()
    for source in sources:
        if source not in corpora:
            clips.append(recording_clip(source))
            continue
        corpus = load_corpus([source], settings=settings_for(config, readers))
        # Each source is scaled by itself, so that naming another cannot change its labels.
        clips += [replace(c, subject=c.subject and f"{source}/{c.subject}") for c in corpus.clips]
        notes += corpus.notes
    return clips, notes


def _sources(
    model: TrainedModel, clips: Sequence[Clip], view_files: Mapping[str, str | Path]
) -> dict[str, ViewSource]:
    tables = [view for view, extractor in model.extractors.items() if extractor is None]
    for view in view_files.keys() - set(tables):
        raise unknown("view file of this model:", view, tables)
    if lacking := [f"--view-file {view}=FILE" for view in tables if view not in view_files]:
        raise InputError(f"This model was trained on precomputed views. Give {listing(lacking)}.")
    if "face" in model.streams and not any(stream_files(clip, "face") for clip in clips):
        raise InputError(
            "This model needs a face. Give it videos, a manifest with a 'landmarks' column, or "
            "one file with --landmarks."
        )
    return {
        view: extractor or ViewFile(str(Path(view_files[view]).absolute()), model.columns[view])
        for view, extractor in model.extractors.items()
    }
