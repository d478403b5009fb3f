"""Inspect every clip, and gather what a researcher should know."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from avp.checking.confounds import Confound, measure_confound
from avp.checking.duplicates import find_duplicates
from avp.checking.findings import BadFile, Findings, Group
from avp.checking.inspection import Inspection, inspect_clips
from avp.clips import Clip
from avp.progress import SILENT, Progress
from avp.selection import Sources, configure, select
from avp.workers import Workers

LENGTH_TOLERANCE = 0.25
_BATCH_CLIPS = 64

Inspected = Sequence[tuple[Clip, Inspection]]


def check(
    data: Sources,
    *,
    tracking: bool = True,
    jobs: int | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> Findings:
    """Do what ``avp check`` does: read every file of a source, and look for leaks and confounds.

    ``options`` are ``classes``, ``label_map``, ``filters`` and the reader's ``settings``. Without
    ``tracking``, videos are not searched for faces; with it, the tracks are cached for later runs.
    """
    dataset = select(configure(data, options))
    clips = dataset.clips
    found = _inspect_all(clips, tracking, jobs, progress)
    both = list(zip(clips, found, strict=True))
    subjects: dict[str, Counter[str]] = defaultdict(Counter)
    folds: dict[str, set[str]] = defaultdict(set)
    for clip in clips:
        if clip.subject is not None:
            subjects[clip.subject][clip.label or ""] += 1
            folds[clip.subject].update([clip.fold] if clip.fold else [])
    labels = {name: sorted(set(counts) - {""}) for name, counts in sorted(subjects.items())}
    several_classes = len(dataset.classes) > 1
    untracked = {f"Faces were not checked. {i.untracked}" for i in found if i.untracked}
    return Findings(
        name=dataset.name,
        synthetic=dataset.synthetic,
        clips=len(clips),
        classes=list(_groups(both)),
        subjects={name: dict(sorted(subjects[name].items())) for name in labels},
        without_subject=sum(clip.subject is None and clip.label is not None for clip in clips),
        sample_rates=dict(sorted(Counter(i.sample_rate for i in found if i.sample_rate).items())),
        bad_files=_bad_files(both),
        silent=[clip.id for clip, i in both if i.silent],
        length_mismatches=_mismatches(both),
        lost_faces={clip.id: i.face_lost for clip, i in both if i.face_lost},
        several_faces=[clip.id for clip, i in both if i.several_faces],
        duplicates=[[clips[i].id for i in group] for group in find_duplicates(clips, found)],
        subjects_in_several_folds={s: sorted(folds[s]) for s in labels if len(folds[s]) > 1},
        subjects_with_one_class={
            name: own[0] for name, own in labels.items() if len(own) == 1 and several_classes
        },
        confounds=list(_confounds(both)),
        notes=[*dataset.notes, *untracked],
    )


def _inspect_all(
    clips: Sequence[Clip], tracking: bool, jobs: int | None, progress: Progress
) -> list[Inspection]:
    order = sorted(range(len(clips)), key=lambda index: clips[index].place)
    found: dict[int, Inspection] = {}
    progress.start("Reading files", len(clips))
    with Workers(jobs) as workers:
        size = max(min(_BATCH_CLIPS, len(clips) // (8 * workers.jobs)), 1)
        parts = [order[start : start + size] for start in range(0, len(order), size)]
        tasks = (([clips[index] for index in part], tracking) for part in parts)
        for done, inspections in workers.map(inspect_clips, tasks, len(parts)):
            found.update(zip(parts[done], inspections, strict=True))
            progress.advance(len(inspections))
    return [found[index] for index in range(len(clips))]


def _groups(both: Inspected) -> Iterator[Group]:
    by_label: dict[str | None, list[tuple[Clip, Inspection]]] = defaultdict(list)
    for clip, inspection in both:
        by_label[clip.label].append((clip, inspection))
    for label in sorted(by_label, key=lambda label: (label is None, label)):
        members = by_label[label]
        # A span has its length even if its recording is missing.
        known = (i.seconds or (c.end and c.end - (c.start or 0)) for c, i in members)
        lengths = [length for length in known if length]
        summaries: tuple[Callable[[list[float]], float], ...] = (sum, min, statistics.median, max)
        figures = (summary(lengths) if lengths else None for summary in summaries)
        subjects = {clip.subject for clip, _ in members} - {None}
        yield Group(label, len(members), len(subjects), *figures)


def _bad_files(both: Inspected) -> list[BadFile]:
    clips: dict[tuple[str, str], list[str]] = defaultdict(list)
    layouts = Counter(layout for _, i in both for layout in i.columns.items())
    usual = dict(layout for layout, _ in reversed(layouts.most_common()))
    for clip, inspection in both:
        odd = [
            (
                clip.features[view],
                f"its {own[0]} columns are not most files' {usual[view][0]}",
            )
            for view, own in inspection.columns.items()
            if own != usual[view]
        ]
        for fault in dict.fromkeys(inspection.bad + odd):
            clips[fault].append(clip.id)
    return [BadFile(file, cause, ids) for (file, cause), ids in sorted(clips.items())]


def _mismatches(both: Inspected) -> dict[str, tuple[float, float]]:
    """The first clip of each pair of files that differ in length."""
    first: dict[tuple[str | None, ...], tuple[str, tuple[float, float]]] = {}
    for clip, found in both:
        if found.lengths and abs(found.lengths[0] - found.lengths[1]) > LENGTH_TOLERANCE:
            first.setdefault((clip.audio, clip.video, clip.landmarks), (clip.id, found.lengths))
    return dict(first.values())


def _confounds(both: Inspected) -> Iterator[Confound]:
    features: dict[str, Callable[[Inspection], float | None]] = {
        "clip length": lambda i: math.log(i.seconds) if i.seconds else None,
        "sample rate": lambda i: i.sample_rate,
        "loudness": lambda i: i.loudness,
    }
    for name, feature in features.items():
        rows = [
            (value, clip.label, clip.subject)
            for clip, inspection in both
            if clip.label is not None and (value := feature(inspection)) is not None
        ]
        if rows:
            values, labels, subjects = zip(*rows, strict=True)
            categorical = name == "sample rate"
            if found := measure_confound(name, values, labels, subjects, categorical=categorical):
                yield found
