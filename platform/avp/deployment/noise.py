"""Lower a recording's steady noise toward the level that a model heard in training.

A model of quiet clips has never met the noise that fills the gaps and weak bands of a sound. This
is power spectral subtraction, with over-subtraction and a floor, and the noise's spectrum is that
of the recording's own pauses.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from avp.arrays import Bools, Floats, Ints
from avp.clips import Clip
from avp.deployment.sound import DIP_TICKS, TICK_SAMPLES, TICKS_PER_SECOND, tick_power
from avp.media import stream_files
from avp.media.audio import audio_blocks

_OVER_SUBTRACTION = 2.0
# As shares of the noise's power: less than the first leaves artefacts, and a noise that is
# already within the second of the training clips' is left alone.
_LEAST_FLOOR, _HIGHEST_FLOOR = 0.01, 0.25
_MOST_SECONDS = 30
_NOISE_SPREAD = 4.0
_LEAST_PAUSE_TICKS, _MOST_PAUSE_TICKS = 10, 500
# A frame is two ticks. The root of a Hann window, used twice, adds up to 1.
_TAPER = np.sin(np.pi * np.arange(2 * TICK_SAMPLES) / (2 * TICK_SAMPLES)).astype(np.float32)


def background_power(clips: Sequence[Clip]) -> float | None:
    """The noise in a corpus, from its clips' quietest moments.

    It is their lower quartile, since a clip without a pause overstates it.
    """
    quietest = []
    for clip in clips:
        blocks = audio_blocks(stream_files(clip, "audio")[0], clip.start or 0.0, clip.end)
        power = np.zeros(0)
        for block in blocks:
            if len(power := np.append(power, tick_power(block))) > _MOST_SECONDS * TICKS_PER_SECOND:
                break
        if len(power := power[power > 0]) >= DIP_TICKS:
            quietest.append(sliding_window_view(power, DIP_TICKS).mean(axis=1).min())
    return float(np.quantile(quietest, 0.25)) if quietest else None


def denoised(audio: Floats, loud: Bools, stretches: Ints, target: float) -> Floats:
    """``audio`` with the noise in its ``stretches`` lowered toward the power ``target``."""
    power = tick_power(audio[: len(loud) * TICK_SAMPLES])
    quiet = ~loud[: len(power)] & (power > 0)
    if quiet.any():  # A sound too weak to be labelled is still no noise.
        quiet &= power <= _NOISE_SPREAD * np.quantile(power[quiet], 0.1)
    pauses = np.flatnonzero(quiet[:-1] & quiet[1:]) + 1
    if len(pauses) < _LEAST_PAUSE_TICKS:
        return audio
    floor = max(target / float(np.median(power[pauses])), _LEAST_FLOOR)
    if floor > _HIGHEST_FLOOR:
        return audio
    # Frame t is centred on the start of tick t.
    padded = np.pad(audio, (TICK_SAMPLES, (len(loud) + 2) * TICK_SAMPLES - len(audio)))
    frames = sliding_window_view(padded, len(_TAPER))[::TICK_SAMPLES]
    sample = _spectra(frames[pauses[:: len(pauses) // _MOST_PAUSE_TICKS + 1]])
    noise = np.square(np.abs(sample)).mean(axis=0)
    result = padded[TICK_SAMPLES:].copy()
    for start, end in stretches.tolist():
        spectra = _spectra(frames[start : end + 1])
        heard = _blurred(np.square(np.abs(spectra))) + np.float32(1e-30)
        spectra *= np.sqrt(np.maximum(1 - _OVER_SUBTRACTION * noise / heard, floor))
        pieces = np.fft.irfft(spectra, norm="ortho") * _TAPER
        overlapped = pieces[:-1, TICK_SAMPLES:] + pieces[1:, :TICK_SAMPLES]
        result[start * TICK_SAMPLES : end * TICK_SAMPLES] = overlapped.ravel()
    return result[: len(audio)]


def _spectra(frames: Floats) -> np.typing.NDArray[np.complex64]:
    return np.fft.rfft(frames * _TAPER, norm="ortho").astype(np.complex64, copy=False)


def _blurred(power: Floats) -> Floats:
    """The mean over 3 frames and 5 bins, without which the gains would flicker."""
    wide = np.pad(power, ((1, 1), (2, 2)), "edge")
    rows = wide[:-2] + wide[1:-1] + wide[2:]
    total: Floats = rows[:, :-4] + rows[:, 1:-3] + rows[:, 2:-2] + rows[:, 3:-1] + rows[:, 4:]
    return total / 15
