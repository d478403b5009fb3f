"""``avp spot``: find events in a recording of any length."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from avp.annotations import Event
from avp.annotations.writing import Labelling, writer_for
from avp.arrays import Floats
from avp.clips import Clip
from avp.contracts.component import validate
from avp.deployment.detection import Tally, evaluate_events
from avp.deployment.events import find_events
from avp.deployment.predicting import recording_clip
from avp.deployment.reference import read_reference
from avp.deployment.sound import TICKS_PER_SECOND
from avp.deployment.timeline import SECTION_TICKS, Section, score_section
from avp.deployment.trained import TrainedModel, as_model
from avp.errors import BadFileError, InputError, listing, unknown
from avp.media import duration, has_stream
from avp.outputs import check_output, path_from, writing
from avp.progress import SILENT, Progress
from avp.spreadsheet import write_csv
from avp.view_sources import FrameFiles
from avp.workers import Workers

_SHORTEST_USUAL, _LONGEST_USUAL = 0.5, 3.0
_TICKS_PER_ROW = TICKS_PER_SECOND // 10


@dataclass(frozen=True)
class Spotted:
    """The model-labelled events of one recording."""

    recording: str
    seconds: float
    classes: Sequence[str]
    events: Sequence[Event]
    confidences: Sequence[float]
    """Each event's mean probability of its class."""
    metrics: Mapping[str, Mapping[str, Tally]]
    """With a reference: under ``event`` and ``segment``, a tally for each class and for all."""
    synthetic: bool
    """Whether the model was trained on synthetic data."""
    notes: Sequence[str]

    def to_json(self) -> dict[str, Any]:
        events = [
            {"start": e.start, "end": e.end, "label": e.label, "confidence": confidence}
            for e, confidence in zip(self.events, self.confidences, strict=True)
        ]
        metrics = {
            kind: {label: tally.to_json() for label, tally in tallies.items()}
            for kind, tallies in self.metrics.items()
        }
        described = {key: value for key, value in vars(self).items() if key != "confidences"}
        return described | {"events": events, "metrics": metrics}


def spot(
    model: TrainedModel | str | Path,
    recording: str | Path,
    output: str | Path | None = None,
    *,
    classes: Sequence[str] | str = (),
    landmarks: str | Path | None = None,
    window: float | None = None,
    smoothing: float | None = None,
    min_length: float = 0.3,
    denoise: bool = True,
    scores: str | Path | None = None,
    reference: str | Path | None = None,
    tier: str | None = None,
    label_map: Mapping[str, str] = {},
    iou: float = 0.5,
    jobs: int | None = None,
    progress: Progress = SILENT,
) -> Spotted:
    """Do what ``avp spot`` does: return the events, and write them to any ``output``.

    Only events of ``classes`` are kept, if any are named. ``window``, ``smoothing`` and
    ``min_length`` are in seconds; the first two default to the length of a training clip.
    ``denoise`` lowers steady noise toward that of the training clips.
    ``scores`` is a CSV file for the probabilities over time.
    ``tier``, ``label_map`` and ``iou`` say how to compare with the ``reference`` annotations.
    """
    min_length = validate("min_length", min_length, float, {"ge": 0})
    iou = validate("iou", iou, float, {"gt": 0, "le": 1})
    write = None if output is None else writer_for(Path(output))
    _check_outputs(output, scores, [recording, landmarks, reference])
    trained = as_model(model)
    lengths = _lengths(trained, window, smoothing)
    if not denoise:
        trained = replace(trained, background=None)
    wanted = validate("classes", classes, tuple[str, ...], {}) or trained.classes
    for name in set(wanted) - set(trained.classes):
        raise unknown("class", name, trained.classes)
    clip = _recording(trained, recording, landmarks)
    seconds = _length(recording)
    truth, notes = list[Event](), list[str]()
    if reference is not None:
        truth, notes = read_reference(
            reference, tier, Path(recording), seconds, trained.classes, label_map
        )
    elif tier is not None or label_map:
        raise InputError("--tier and --map describe the reference, so they need --reference.")

    whole = Section(trained, clip, 0, int(seconds * TICKS_PER_SECOND), *lengths)
    with Workers(jobs) as workers, contextlib.ExitStack() as stack:
        sections = _in_order(whole, workers, progress)
        if scores is not None:
            partial = stack.enter_context(writing(Path(scores)))
            sections = _recorded(sections, partial, trained.classes)
        runs = find_events(sections, *_ticks(min_length))
        events, confidences = [], []
        for run in (run for run in runs if trained.classes[run.label] in wanted):
            span = (run.start / TICKS_PER_SECOND, run.end / TICKS_PER_SECOND)
            events.append(Event(*span, trained.classes[run.label]))
            confidences.append(run.confidence)
    if write and output is not None:
        tier = "model-labelled (synthetic model)" if trained.synthetic else "model-labelled"
        link = path_from(Path(output), recording)
        with writing(Path(output)) as partial:
            write(partial, Labelling(events, confidences, tier, seconds, Path(recording), link))
    if not events:
        needed = {"audio": "sound that stands out from the background", "face": "a face in view"}
        judged = " with ".join(needed[stream] for stream in sorted(trained.streams))
        notes.append(f"No event was found. Only {judged} is labelled.")
    metrics = {} if reference is None else evaluate_events(events, truth, wanted, iou)
    return Spotted(
        str(recording), seconds, list(wanted), events, confidences, metrics,
        trained.synthetic, [*trained.cautions, *notes],
    )  # fmt: skip


def _ticks(*seconds: float) -> list[int]:
    return [math.ceil(length * TICKS_PER_SECOND - 1e-6) for length in seconds]


def _lengths(model: TrainedModel, window: float | None, smoothing: float | None) -> list[int]:
    """The model was fitted and calibrated on clips, so by default it judges as much at once."""
    usual = min(max(model.clip_seconds or _LONGEST_USUAL, _SHORTEST_USUAL), _LONGEST_USUAL)
    return _ticks(*(
        usual if given is None else validate(name, given, float, {"ge": 0.1, "le": 20})
        for name, given in (("window", window), ("smoothing", smoothing))
    ))  # fmt: skip


def _check_outputs(
    output: str | Path | None, scores: str | Path | None, inputs: Sequence[str | Path | None]
) -> None:
    if scores is not None and Path(scores).suffix.lower() != ".csv":
        raise BadFileError(scores, "the name of the scores must end in .csv")
    paths = [Path(path) for path in (output, scores) if path is not None]
    if len({path.resolve() for path in paths}) < len(paths):
        raise BadFileError(output, "the events and the scores each need a file of their own")
    for path in paths:
        check_output(path, inputs)


def _recording(model: TrainedModel, path: str | Path, landmarks: str | Path | None) -> Clip:
    views = model.extractors.items()
    if given := [view for view, e in views if e is None or isinstance(e, FrameFiles)]:
        raise InputError(
            f"This model takes precomputed views ({listing(given)}), which avp cannot compute "
            "for the parts of a recording. Train it on views that 'avp plugins' lists."
        )
    clip = recording_clip(path)
    if "audio" in model.streams and not has_stream(path, "audio"):
        raise BadFileError(path, "it has no audio stream, which this model needs")
    if landmarks is not None:
        return replace(clip, landmarks=str(Path(landmarks).absolute()))
    if "face" in model.streams and not (clip.video and has_stream(path, "face")):
        raise BadFileError(path, "this model needs a face; give a video, or add --landmarks")
    return clip


def _length(path: str | Path) -> float:
    if (seconds := duration(path)) * TICKS_PER_SECOND < 1:
        raise BadFileError(path, f"it lasts only {1000 * seconds:.0f} ms")
    return seconds


def _in_order(whole: Section, workers: Workers, progress: Progress) -> Iterator[Floats]:
    """Each section's probabilities. Workers read their own, so only a few are ever in memory."""
    firsts = range(0, whole.total, SECTION_TICKS)
    tasks = (replace(whole, first=first) for first in firsts)
    threaded = any(e and e.uses_all_cores for e in whole.model.extractors.values())
    progress.start("Spotting", len(firsts))
    early, due = {}, 0
    for number, shares in workers.map(score_section, tasks, len(firsts), one_by_one=threaded):
        early[number] = shares
        progress.advance()
        while due in early:
            yield early.pop(due)
            due += 1


def _recorded(sections: Iterable[Floats], path: Path, classes: Sequence[str]) -> Iterator[Floats]:
    """Pass the sections on, and write ten rows a second of them. Silence has empty cells."""
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, ["timestamp", *classes], [])
        for number, shares in enumerate(sections):
            for tick in range(0, len(shares), _TICKS_PER_ROW):
                cells = ("" if math.isnan(share) else f"{share:.4f}" for share in shares[tick])
                time = (number * SECTION_TICKS + tick) / TICKS_PER_SECOND
                file.write(f"{time:.1f},{','.join(cells)}\r\n")
            yield shares
