"""Class probabilities over one section of a long recording.

Each stretch of sound is cut into windows about as long as a clip, and the model scores each as
a lone clip. A tick takes its frames' scores if the strategy has them, and else its windows'.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from avp.arrays import Bools, Floats, Ints
from avp.calibration import probabilities
from avp.clips import Clip
from avp.contracts.learning import Scores
from avp.deployment import sound
from avp.deployment.sound import TICK_SAMPLES, TICKS_PER_SECOND
from avp.deployment.trained import TrainedModel
from avp.errors import BadFileError
from avp.media import Media, Track
from avp.media.audio import audio_blocks
from avp.media.track import cut
from avp.views import Rows, Samples, View

SECTION_TICKS = 120 * TICKS_PER_SECOND
# Tracking a face costs too much to do twice, and only sound needs a wide context.
_SOUND_MARGIN, _FACE_MARGIN = sound.CONTEXT_SECONDS * TICKS_PER_SECOND, 2 * TICKS_PER_SECOND
_FACELESS = ("no face was found", "it ends at")


@dataclass(frozen=True, eq=False)
class Section:
    """A worker's task. Lengths and places are in ticks."""

    model: TrainedModel
    recording: Clip
    first: int
    total: int
    """The length of the whole recording."""
    window: int
    smoothing: int

    def around(self, margin: int) -> tuple[int, int]:
        return max(self.first - margin, 0), min(self.first + SECTION_TICKS + margin, self.total)


def score_section(section: Section) -> Floats:
    """``(ticks, classes)`` smoothed probabilities; NaN in silence and where a face is lacking."""
    model = section.model
    start, end = section.around(_FACE_MARGIN if "face" in model.streams else _SOUND_MARGIN)
    audio, face, usable = _read(section, start, end)
    stretches = sound.stretches(usable)
    first, last = (tick - start for tick in section.around(0))
    stretches = stretches[(stretches[:, 1] > first) & (stretches[:, 0] < last)]
    by_frame = model.frame_temperature is not None
    windows = [
        (a, b)
        for since, until in stretches.tolist()
        for a, b in _windows(since, until, section.window, overlap=not by_frame)
        if b > first - section.smoothing and a < last + section.smoothing and usable[a:b].any()
    ]
    shares = np.full((end - start, len(model.classes)), np.nan)
    if windows:
        scores = _score(model, [_media(audio, face, *window) for window in windows])
        sums, weights = (_of_frames if by_frame else _of_windows)(scores, windows, usable)
        temperature = model.frame_temperature or model.temperature
        for a, b in stretches.tolist():
            shares[a:b] = _smoothed(sums[a:b], weights[a:b], section.smoothing, temperature)
    return shares[first:last]


def _read(section: Section, start: int, end: int) -> tuple[Floats | None, Track | None, Bools]:
    """The streams that the model needs, and the ticks at which each has something to judge."""
    streams, recording = section.model.streams, section.recording
    audio, face, usable = None, None, np.ones(end - start, dtype=bool)
    since, until = start / TICKS_PER_SECOND, end / TICKS_PER_SECOND
    if "audio" in streams:
        blocks = audio_blocks(recording.audio or recording.video or "", since, until)
        audio = np.concatenate([np.zeros(0, np.float32), *blocks])
        usable = sound.audible(audio, end - start)
    if "face" in streams and usable.any():
        try:
            face = Media(replace(recording, start=since, end=until)).face
        except BadFileError as error:
            if not error.cause.startswith(_FACELESS):
                raise
            return audio, None, np.zeros_like(usable)
        times = (np.arange(end - start) + 0.5) / TICKS_PER_SECOND
        usable &= np.interp(times, face.times, face.lost) == 0
    return audio, face, usable


def _windows(start: int, end: int, length: int, *, overlap: bool) -> list[tuple[int, int]]:
    """Equal windows that cover a stretch: end to end, or each sharing half of the next."""
    parts = max(round((end - start) / length), 1)
    steps = 2 if overlap and parts > 1 else 1
    pieces = parts if steps == 1 else math.ceil(2 * (end - start) / length)
    edges = np.linspace(start, end, pieces + 1).round().astype(int).tolist()
    return list(zip(edges, edges[steps:], strict=False))


def _media(audio: Floats | None, face: Track | None, start: int, end: int) -> Media:
    return Media.from_arrays(
        None if audio is None else audio[start * TICK_SAMPLES : end * TICK_SAMPLES],
        None if face is None else cut(face, start / TICKS_PER_SECOND, end / TICKS_PER_SECOND),
    )


def _score(model: TrainedModel, batch: Sequence[Media]) -> Scores:
    views = {
        name: View.stack([_finite(rows) for rows in extractor.extract_many(batch)])
        for name, extractor in model.extractors.items()
        if extractor
    }
    return model.model.score(Samples(views, np.arange(len(batch))))


def _finite(rows: Rows) -> Rows:
    return Rows(np.where(np.isinf(rows.values), np.nan, rows.values), rows.times)


def _of_frames(
    scores: Scores, windows: Sequence[tuple[int, int]], usable: Bools
) -> tuple[Floats, Floats]:
    """Each tick's summed scores and their weight. The frames of a pause hold only noise."""
    frames = scores.frames
    assert frames is not None and frames.times is not None
    starts, ends = np.array(windows)[frames.owners].T
    ticks: Ints = np.clip(starts + (frames.times * TICKS_PER_SECOND).astype(int), starts, ends - 1)
    sums, weights = np.zeros((len(usable), frames.dim)), np.zeros(len(usable))
    heard = usable[ticks]
    np.add.at(sums, ticks[heard], frames.values[heard].astype(np.float64))
    np.add.at(weights, ticks[heard], 1.0)
    return sums, weights


def _of_windows(
    scores: Scores, windows: Sequence[tuple[int, int]], usable: Bools
) -> tuple[Floats, Floats]:
    """The same from clip scores. A window counts most at its middle."""
    sums, weights = np.zeros((len(usable), scores.clips.shape[1])), np.zeros(len(usable))
    for (start, end), row in zip(windows, scores.clips, strict=True):
        taper = np.bartlett(end - start + 2)[1:-1]
        sums[start:end] += np.outer(taper, row)
        weights[start:end] += taper
    return sums, weights


def _smoothed(sums: Floats, weights: Floats, smoothing: int, temperature: float) -> Floats:
    """A moving average within one stretch, as probabilities."""
    ticks = np.arange(len(sums))
    running = np.pad(np.column_stack([sums, weights]), ((1, 0), (0, 0))).cumsum(axis=0)
    # Near either end the average keeps its length, so that no verdict there rests on less.
    low = np.clip(ticks - smoothing // 2, 0, max(len(sums) - smoothing, 0))
    totals = running[np.minimum(low + smoothing, len(sums))] - running[low]
    weight = totals[:, -1:]
    return probabilities(totals[:, :-1] / np.where(weight > 1e-9, weight, np.nan), temperature)
