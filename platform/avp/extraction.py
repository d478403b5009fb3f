"""Compute the views that the cache lacks, and hand back where each one is."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from avp.clips import Clip
from avp.contracts.features import Extractor
from avp.errors import AvpError, BadFileError, InputError, listing
from avp.feature_cache import Shelf, write_loose
from avp.hashing import digest, file_hash
from avp.media import Media, stream_files, stream_version
from avp.packs import DamagedPackError, Pack
from avp.precomputed import column_order, read_clip_table
from avp.progress import SILENT, Progress
from avp.view_sources import FrameFiles, ViewFile, ViewSource
from avp.views import Rows, View
from avp.workers import Workers

_ATTEMPTS = 3
_BATCH_CLIPS = 32
_MOST_BATCHES = 400


@dataclass(frozen=True)
class Features:
    """The cached views of the clips that could be read."""

    clips: tuple[Clip, ...]
    packs: Mapping[str, Path]
    skipped: Mapping[str, str]
    """The cause for each clip left out, by id."""
    notes: tuple[str, ...]

    def views(self) -> dict[str, View]:
        return {name: Pack(path).view() for name, path in self.packs.items()}


def extract_views(
    clips: Sequence[Clip],
    sources: Mapping[str, ViewSource],
    workers: Workers,
    *,
    skip_bad: bool = False,
    progress: Progress = SILENT,
) -> Features:
    """The views of ``clips``, by name, from the cache or else computed and added to it.

    Raises one ``InputError`` that lists every bad file, unless ``skip_bad`` leaves them out.
    """
    return extract_together(clips, [sources], workers, skip_bad=skip_bad, progress=progress)[0]


def extract_together(
    clips: Sequence[Clip],
    choices: Sequence[Mapping[str, ViewSource]],
    workers: Workers,
    *,
    skip_bad: bool = False,
    progress: Progress = SILENT,
) -> list[Features]:
    """``extract_views`` for several choices of views, which share each clip's decoding."""
    distinct = dict.fromkeys(source for choice in choices for source in choice.values())
    keys = functools.cache(functools.partial(_clip_keys, clips))
    jobs = {source: _Job(source, *keys(_streams(source))) for source in distinct}
    gather = functools.cache(lambda named: _gather(clips, {n: jobs[s] for n, s in named}, skip_bad))
    for _ in range(_ATTEMPTS):
        try:
            _fill(clips, list(jobs.values()), workers, progress)
            gathered = [gather(tuple(choice.items())) for choice in choices]
        except DamagedPackError:
            continue  # Another run has tidied or cleared the cache meanwhile.
        for job in jobs.values():
            job.shelf.tidy()
        return gathered
    raise AvpError("Files keep vanishing from the feature cache. Is something clearing it?")


class _Job:
    """One view to provide: each clip's cache key, or why it cannot be had."""

    def __init__(self, source: ViewSource, keys: Mapping[int, str], bad: Mapping[int, str]) -> None:
        self.source, self.keys, self.bad = source, keys, dict(bad)
        if isinstance(source, ViewFile):
            self.shelf = Shelf("view-file", file_hash(source.path), source.names)
        else:
            self.shelf = Shelf(source.name, source.version, source.settings(), source.fingerprint())


def _streams(source: ViewSource) -> tuple[str, ...]:
    if isinstance(source, FrameFiles):
        return (f"features.{source.view}",)
    return () if isinstance(source, ViewFile) else source.needs


def _clip_keys(
    clips: Sequence[Clip], streams: tuple[str, ...]
) -> tuple[dict[int, str], dict[int, str]]:
    keys, bad = {}, {}
    for index, clip in enumerate(clips):
        try:
            # With no stream, the view is a table that is joined on the clip's id and file name.
            content = [_stream_key(clip, stream) for stream in streams]
            keys[index] = digest(content or [clip.id, clip.audio], clip.start, clip.end)
        except BadFileError as error:
            bad[index] = str(error)
    return keys, bad


def _stream_key(clip: Clip, stream: str) -> list[str]:
    kind, _, view = stream.partition(".")
    files: tuple[str, ...]
    if kind == "features":
        files, version = ((clip.features[view],) if view in clip.features else ()), ""
    else:
        files, version = stream_files(clip, stream), stream_version(clip, stream)
    if not files:
        raise BadFileError(f"clip {clip.id}", f"it has no {stream} file")
    return [version, *map(file_hash, files)]


@dataclass(frozen=True)
class _Batch:
    """A worker's task: for each clip, the key that it needs from each numbered extractor."""

    extractors: Mapping[int, tuple[Extractor, Path]]
    clips: Sequence[tuple[Clip, Mapping[int, str]]]


def _fill(
    clips: Sequence[Clip], jobs: Sequence[_Job], workers: Workers, progress: Progress
) -> None:
    needs: dict[bool, dict[int, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
    extractors = {}
    for number, job in enumerate(jobs):
        missing = job.shelf.missing(list(job.keys.values()))
        if isinstance(job.source, ViewFile):
            if missing:
                _fill_from_table(clips, job, job.source)
            continue
        extractors[number] = (job.source, job.shelf.folder)
        for index, key in job.keys.items():
            if key in missing:
                needs[job.source.uses_all_cores][index][number] = key
    for one_by_one, wanted in needs.items():
        order = sorted(wanted, key=lambda index: clips[index].place)
        size = max(min(_BATCH_CLIPS, len(order) // (4 * workers.jobs)), 1)
        size = max(size, min(len(order) // _MOST_BATCHES, 8 * _BATCH_CLIPS))
        parts = [order[start : start + size] for start in range(0, len(order), size)]
        batches = (_Batch(extractors, [(clips[i], wanted[i]) for i in part]) for part in parts)
        progress.start("Extracting features", len(order))
        for done, (packs, failures) in workers.map(
            _extract_batch, batches, len(parts), one_by_one=one_by_one
        ):
            for number, path in packs.items():
                jobs[number].shelf.adopt(path)
            for position, number, cause in failures:
                jobs[number].bad[parts[done][position]] = cause
            progress.advance(len(parts[done]))


def _fill_from_table(clips: Sequence[Clip], job: _Job, file: ViewFile) -> None:
    table = read_clip_table(file.path, clips)[:, column_order(file.path, file.names)]
    rows = {key: (Rows(table[index : index + 1]), ()) for index, key in job.keys.items()}
    job.shelf.adopt(write_loose(job.shelf.folder, rows))


def _extract_batch(batch: _Batch) -> tuple[dict[int, Path], list[tuple[int, int, str]]]:
    made: dict[int, dict[str, tuple[Rows, Sequence[str]]]] = defaultdict(dict)
    failures = []
    waiting: dict[int, list[tuple[str, Media]]] = defaultdict(list)
    for position, (clip, keys) in enumerate(batch.clips):
        media = Media(clip)
        for number, key in keys.items():
            extractor = batch.extractors[number][0]
            try:
                if extractor.uses_all_cores:
                    for stream in extractor.needs:  # Read now, so that a bad file fails alone.
                        getattr(media, stream)
                    waiting[number].append((key, media))
                else:
                    made[number][key] = _kept(extractor, extractor.extract(media), media)
            except BadFileError as error:
                failures.append((position, number, str(error)))
    for number, ready in waiting.items():
        extractor = batch.extractors[number][0]
        many = extractor.extract_many([media for _, media in ready])
        for (key, media), rows in zip(ready, many, strict=True):
            made[number][key] = _kept(extractor, rows, media)
    return {n: write_loose(batch.extractors[n][1], rows) for n, rows in made.items()}, failures


def _kept(extractor: Extractor, rows: Rows, media: Media) -> tuple[Rows, Sequence[str]]:
    return checked(extractor, rows), tuple(media.notes) if "face" in extractor.needs else ()


def checked(extractor: Extractor, rows: Rows) -> Rows:
    """An extractor's output as float32, with any infinite cell marked as missing."""
    values = np.asarray(rows.values, dtype=np.float32)
    if values.ndim != 2 or (rows.times is not None and np.shape(rows.times) != (len(values),)):
        raise AvpError(
            f"The extractor '{extractor.name}' must give (rows, dim) values and a time for each "
            f"row or none, but gave values of shape {values.shape}."
        )
    infinite = np.isinf(values)
    return Rows(np.where(infinite, np.nan, values) if infinite.any() else values, rows.times)


def _gather(clips: Sequence[Clip], jobs: Mapping[str, _Job], skip_bad: bool) -> Features:
    bad = {index: cause for job in jobs.values() for index, cause in job.bad.items()}
    good = [index for index in range(len(clips)) if index not in bad]
    if bad and not (skip_bad and good):
        causes = dict.fromkeys(c for job in jobs.values() for _, c in sorted(job.bad.items()))
        advice = "\nFix them, or leave them out with --skip-bad." if good else ""
        raise InputError(
            f"{len(bad)} of {len(clips)} clips cannot be used:\n  " + "\n  ".join(causes) + advice
        )
    for name, job in jobs.items():
        _check_one_shape(name, job, clips, good)
    return Features(
        clips=tuple(clips[index] for index in good),
        packs={n: job.shelf.gather([job.keys[i] for i in good]) for n, job in jobs.items()},
        skipped={clips[index].id: cause for index, cause in sorted(bad.items())},
        notes=tuple(_notes(jobs, good)),
    )


def _check_one_shape(name: str, job: _Job, clips: Sequence[Clip], good: Sequence[int]) -> None:
    shapes: dict[tuple[int, bool], int] = {}
    for index in good:
        entry = job.shelf.entry(job.keys[index])
        shapes.setdefault((entry.dim, entry.timed), index)
    if len(shapes) > 1:
        examples = (
            f"{clips[index].id} has {dim} columns {'with' if timed else 'without'} times"
            for (dim, timed), index in shapes.items()
        )
        raise InputError(f"The clips of the view '{name}' differ in shape: {listing(examples)}.")


def _notes(jobs: Mapping[str, _Job], good: Sequence[int], most: int = 3) -> Iterator[str]:
    entries = (job.shelf.entry(job.keys[index]) for job in jobs.values() for index in good)
    notes = list(dict.fromkeys(note for entry in entries for note in entry.notes))
    yield from notes[:most]
    if len(notes) > most:
        yield f"There are {len(notes) - most} more such notes; 'avp check' lists them."
