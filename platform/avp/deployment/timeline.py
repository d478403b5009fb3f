"""Class probabilities over one section of a long recording.

Each stretch of sound is cut into windows about as long as a clip, and the model scores each as
a lone clip. A tick takes its frames' scores if the strategy has them, and else its windows'.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from avp.arrays import Bools, Floats, Ints
from avp.calibration import probabilities
from avp.clips import Clip
from avp.contracts.learning import Scores
from avp.deployment import sound
from avp.deployment.noise import denoised
from avp.deployment.sound import TICK_SAMPLES, TICKS_PER_SECOND
from avp.deployment.trained import TrainedModel
from avp.errors import NoFaceError
from avp.extraction import checked
from avp.media import Media, Track, stream_files
from avp.media.audio import audio_blocks
from avp.media.track import cut
from avp.views import Samples, View

SECTION_TICKS = 120 * TICKS_PER_SECOND
# Tracking a face costs too much to do twice, and only sound needs a wide context.
_SOUND_MARGIN, _FACE_MARGIN = sound.CONTEXT_SECONDS * TICKS_PER_SECOND, 2 * TICKS_PER_SECOND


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
    audio, loud = _listen(section, start, end)
    face, usable = _watch(section, start, end, loud)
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
        if audio is not None and model.background is not None:
            audio = denoised(audio, loud, stretches, model.background)
        scores = _score(model, [_media(audio, face, *window) for window in windows])
        sums, weights = (_of_frames if by_frame else _of_windows)(scores, windows, len(usable))
        temperature = model.frame_temperature or model.temperature
        for a, b in stretches.tolist():
            shares[a:b] = _smoothed(sums[a:b], weights[a:b], section.smoothing, temperature)
    return shares[first:last]


def _listen(section: Section, start: int, end: int) -> tuple[Floats | None, Bools]:
    """The sound, if the model needs it, and the ticks that it leaves to be judged."""
    if "audio" not in section.model.streams:
        return None, np.ones(end - start, dtype=bool)
    (path,) = stream_files(section.recording, "audio")
    blocks = audio_blocks(path, start / TICKS_PER_SECOND, end / TICKS_PER_SECOND)
    audio = np.concatenate([np.zeros(0, np.float32), *blocks])
    return audio, sound.audible(audio, end - start)


def _watch(section: Section, start: int, end: int, loud: Bools) -> tuple[Track | None, Bools]:
    """The face, if the model needs it, and those of the ``loud`` ticks that do not lack it."""
    if "face" not in section.model.streams or not loud.any():
        return None, loud
    span = replace(section.recording, start=start / TICKS_PER_SECOND, end=end / TICKS_PER_SECOND)
    try:
        face = Media(span).face
    except NoFaceError:
        return None, np.zeros_like(loud)
    times = (np.arange(end - start) + 0.5) / TICKS_PER_SECOND
    return face, loud & (np.interp(times, face.times, face.lost) == 0)


def _windows(start: int, end: int, length: int, *, overlap: bool) -> list[tuple[int, int]]:
    """Equal windows that cover a stretch: end to end, or each sharing a third with the next."""
    span, hop = (3, 2) if overlap else (1, 1)
    shared = span - hop
    count = max(round(((end - start) / length * span - shared) / hop), 1)
    edges = np.linspace(start, end, count * hop + shared + 1).round().astype(int).tolist()
    return list(zip(edges[::hop], edges[span::hop], strict=False))


def _media(audio: Floats | None, face: Track | None, start: int, end: int) -> Media:
    return Media.from_arrays(
        None if audio is None else audio[start * TICK_SAMPLES : end * TICK_SAMPLES],
        None if face is None else cut(face, start / TICKS_PER_SECOND, end / TICKS_PER_SECOND),
    )


def _score(model: TrainedModel, batch: Sequence[Media]) -> Scores:
    views = {
        name: View.stack([checked(extractor, rows) for rows in extractor.extract_many(batch)])
        for name, extractor in model.extractors.items()
        if extractor
    }
    return model.model.score(Samples(views, np.arange(len(batch))))


def _of_frames(
    scores: Scores, windows: Sequence[tuple[int, int]], length: int
) -> tuple[Floats, Floats]:
    """Each tick's summed scores and their weight."""
    frames = scores.frames
    assert frames is not None and frames.times is not None
    starts, ends = np.array(windows)[frames.owners].T
    ticks: Ints = np.clip(starts + (frames.times * TICKS_PER_SECOND).astype(int), starts, ends - 1)
    sums, weights = np.zeros((length, frames.dim)), np.zeros(length)
    np.add.at(sums, ticks, frames.values.astype(np.float64))
    np.add.at(weights, ticks, 1.0)
    return sums, weights


def _of_windows(
    scores: Scores, windows: Sequence[tuple[int, int]], length: int
) -> tuple[Floats, Floats]:
    """The same from clip scores. A window counts most at its middle."""
    sums, weights = np.zeros((length, scores.clips.shape[1])), np.zeros(length)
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
