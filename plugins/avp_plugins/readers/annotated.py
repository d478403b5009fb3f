"""Clips from annotation files, each paired with its recordings."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import ClassVar, Literal

import avp
from avp_plugins.readers.naming import clip_id, sound_and_picture, subject_in

SHORTEST = 0.01


@dataclass(frozen=True)
class Annotations(avp.Reader):
    """Praat TextGrid, ELAN, Audacity or RTTM annotations: one file, or a folder of them."""

    name: ClassVar[str] = "annotations"
    priority: ClassVar[int] = 20

    tier: tuple[str, ...] = avp.setting((), "The tiers to read, if not all.")
    subject: Literal["participant", "tier", "label", "file", "folder", "none"] = avp.setting(
        "participant", "Where each clip's subject comes from."
    )
    subject_pattern: str | None = avp.setting(
        None, "A regular expression that finds the subject in the annotation file's path instead."
    )
    media: str | None = avp.setting(None, "The folder of recordings, if it is elsewhere.")

    @classmethod
    def recognises(cls, path: Path) -> bool:
        files = (
            avp.find_files(path, avp.ANNOTATION_SUFFIXES, most=2000) if path.is_dir() else [path]
        )
        return any(map(avp.is_annotation, files[:200]))

    def read(self, location: str) -> avp.Corpus:
        path = Path(location).absolute()
        folder = path if path.is_dir() else path.parent
        annotations, notes = _read_all(path)
        tiers = [tier for annotation in annotations.values() for tier in annotation.tiers]
        for tier in self.tier:
            if tier not in tiers:
                raise avp.InputError(f"{location}: {avp.unknown('tier', tier, tiers)}")
        recordings = _Recordings(Path(self.media).expanduser().absolute() if self.media else folder)
        clips, seen, brief = [], Counter[str](), 0
        for file, (events, _, links) in annotations.items():
            name = file.relative_to(folder).as_posix()
            paired: dict[str, _Pairing] = {}
            for event in (e for e in events if not self.tier or e.tier in self.tier):
                if event.recording not in paired:
                    paired[event.recording] = recordings.pair(file, event.recording, links)
                pair = paired[event.recording]
                start, end = (round(time + pair.offset, 9) for time in event[:2])
                if end - (start := max(start, 0.0)) < SHORTEST:
                    brief += 1
                    continue
                place = "/".join(filter(None, (name, event.recording, event.tier)))
                seen[identity := clip_id(place, start, end)] += 1
                clip = avp.Clip(
                    identity if seen[identity] == 1 else f"{identity}#{seen[identity]}",
                    pair.audio,
                    pair.video,
                    start=start,
                    end=end,
                    label=event.label or None,
                    subject=self._subject(file, name, event) or None,
                    meta={"annotation": name, "tier": event.tier} | pair.meta,
                )
                clips.append(clip)
            avp.check_size(path, len(clips))
        if brief:
            notes.append(f"Left out: {brief} points and events shorter than 10 ms.")
        if not self.tier and len(used := sorted({clip.meta["tier"] for clip in clips})) > 1:
            notes.append(f"All tiers are read ({avp.listing(used)}); annotations.tier chooses.")
        if recordings.missing:
            notes.append(
                f"No recording was found for {avp.listing(recordings.missing, 3)}: give it the "
                "annotation's name, or name its folder with annotations.media."
            )
        return avp.Corpus(
            path.name if path.is_dir() else path.stem, tuple(clips), notes=tuple(notes)
        )

    def _subject(self, file: Path, name: str, event: "avp.Event") -> str:
        if self.subject_pattern:
            return subject_in(name, self.subject_pattern)
        if self.subject == "file":
            return event.recording or name.rpartition(".")[0]
        if self.subject == "folder":
            return file.parent.name
        return "" if self.subject == "none" else str(getattr(event, self.subject))


def _read_all(path: Path) -> "tuple[dict[Path, avp.Annotation], list[str]]":
    if not path.is_dir():
        return {path: avp.read_annotation(path)}, []
    annotations, failures, others = {}, [], []
    for file in avp.find_files(path, avp.ANNOTATION_SUFFIXES):
        try:
            if avp.is_annotation(file):
                annotations[file] = avp.read_annotation(file)
            else:
                others.append(file.name)
        except avp.BadFileError as error:
            failures.append(f"\n  {error}")
    if failures:
        raise avp.InputError(f"These annotation files cannot be read:{''.join(failures)}")
    note = f"These text files hold no Audacity labels, and are left out: {avp.listing(others, 3)}."
    return annotations, [note] if others else []


@dataclass(frozen=True)
class _Pairing:
    audio: str | None
    video: str | None
    offset: float
    """What to add to the events' times."""
    meta: dict[str, str]


class _Recordings:
    """Finds recordings by name: beside the annotation, else anywhere under one folder."""

    def __init__(self, folder: Path) -> None:
        self.missing: list[str] = []
        self._folder = folder
        self._listings: dict[tuple[Path, bool], dict[str, list[Path]]] = {}

    def pair(self, file: Path, recording: str, links: "tuple[avp.Link, ...]") -> _Pairing:
        offsets = {
            str(found): k.offset for k in reversed(links) if (found := self._linked(file, k))
        }
        # ELAN lists the master recording first, and other cameras after it.
        audio = next((name for name in reversed(offsets) if not avp.is_video(name)), None)
        video = next((name for name in reversed(offsets) if avp.is_video(name)), None)
        # x.labels.txt belongs to x.wav.
        stems = [recording] if recording else [file.stem, Path(file.stem).stem]
        if not offsets:
            audio, video = sound_and_picture(self._named(file, stems))
        if not (audio or video):
            self.missing.append(recording or file.name)
            linked = [PurePosixPath(name).name for link in links for name in link.paths]
            audio = str(file.parent / (linked[0] if linked else f"{stems[0]}.wav"))
        offset = offsets.get(audio or video or "", 0.0)
        lag = round(offsets.get(video or "", offset) - offset, 9)
        return _Pairing(audio, video, offset, {"video_offset": str(lag)} if lag else {})

    def _linked(self, file: Path, link: "avp.Link") -> Path | None:
        for name in link.paths:
            # A //server/share path from someone else's file is not ours to contact.
            path = os.path.normpath(file.parent / name)
            if not name.startswith("//") and os.path.isfile(path):  # noqa: PTH113
                return Path(path)
        for wanted in map(PurePosixPath, link.paths):
            found = self._named(file, [wanted.stem])
            if best := sound_and_picture(found)[avp.is_video(wanted.name)]:
                return Path(best)
        return None

    def _named(self, file: Path, stems: list[str]) -> list[Path]:
        for folder, deep in ((file.parent, False), (self._folder, True)):
            for stem in stems:
                if found := self._listing(folder, deep).get(stem.casefold()):
                    return _unambiguous(file, found)
        return []

    def _listing(self, folder: Path, deep: bool) -> dict[str, list[Path]]:
        if (folder, deep) not in self._listings:
            listing = self._listings[folder, deep] = {}
            for file in avp.find_files(folder, avp.MEDIA_SUFFIXES) if deep else folder.iterdir():
                if file.suffix.lower() in avp.MEDIA_SUFFIXES:
                    listing.setdefault(file.stem.casefold(), []).append(file)
        return self._listings[folder, deep]


def _unambiguous(file: Path, found: list[Path]) -> list[Path]:
    """Where names repeat, as in wav/s01/a.wav and wav/s02/a.wav, the folder's name decides."""
    for files in (found, [other for other in found if other.parent.name == file.parent.name]):
        if files and len({other.suffix.lower() for other in files}) == len(files):
            return sorted(files)
    raise avp.BadFileError(file, f"several recordings have its name: {avp.listing(found, 3)}")
