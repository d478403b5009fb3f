"""Acoustic descriptors of each 10 ms frame: cepstra, spectral shape and voice quality."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import avp
from avp_plugins.extractors import pitch, spectra
from avp_plugins.extractors.analysis import MEL_BANDS, analyse
from avp_plugins.extractors.prosody import semitones

HOP = 160
CEPSTRA = tuple(f"mfcc_{index}" for index in range(20))
BANDS = tuple(f"bark_{index}" for index in range(20))
SHAPE = (
    "centroid", "spread", "rolloff_25", "rolloff_50", "rolloff_75", "rolloff_90", "entropy",
    "flatness", "alpha_ratio", "hammarberg", "slope_0_500", "slope_500_1500", "slope",
    "share_0_250", "share_250_650", "share_1000_4000", "flux", "loudness_flux",
    "energy", "loudness", "amplitude",
)  # fmt: skip
PERIODICITY = ("periodicity", "cepstral_peak")
VOICE = ("pitch", "harmonicity", "h1_h2", "h2_h4", "h1_a3", "h1_share", "jitter", "shimmer")

_HZ = spectra.frequencies(pitch.SIZE)
_HZ = _HZ[_HZ <= spectra.TOP_HZ].astype(np.float32)
_LOG_HZ = np.log((_HZ + 50) / 1000)
_ROLLOFFS = np.array([0.25, 0.5, 0.75, 0.9], dtype=np.float32)
_ROLLOFF_BINS = 3
_QUEFRENCIES = slice(20, 213)  # The periods of 800 to 75 Hz.


class Descriptors(NamedTuple):
    """``(frames, k)`` arrays, with columns as in the constants of the same names."""

    cepstra: avp.Floats
    bands: avp.Floats
    """Each Bark band's level against the frame's, in dB."""
    shape: avp.Floats
    periodicity: avp.Floats
    voice: avp.Floats
    """A row for each voiced frame only."""
    voiced: avp.Bools


def describe(audio: avp.Floats) -> Descriptors:
    analysis = analyse(audio, HOP, lambda power: power[:, : len(_HZ)])
    # The floor keeps the logarithms of near-silent bins from following the file's bit depth.
    power = np.maximum(analysis.spectral, analysis.spectral.max() * 1e-9 + 1e-12)
    logs = np.log(power)
    mel, bark, parts = np.split(power @ _banks(), [MEL_BANDS, MEL_BANDS + len(BANDS)], axis=1)
    shape = _shape(power, logs, bark, parts)
    energy = shape[:, SHAPE.index("energy")]
    peak = np.fft.irfft(logs.astype(np.complex64), pitch.SIZE)[:, _QUEFRENCIES].max(axis=1)
    voiced = analysis.pitch > 0
    return Descriptors(
        cepstra=spectra.decibels(mel) @ spectra.cosine_basis(MEL_BANDS, len(CEPSTRA)),
        bands=spectra.decibels(bark) - energy[:, None],
        shape=shape,
        periodicity=np.array([analysis.periodicity, peak]).T,
        voice=_voice(*(a[voiced] for a in (analysis.pitch, analysis.periodicity, logs, energy))),
        voiced=voiced,
    )


@dataclass(frozen=True)
class FrameDescriptors(avp.Extractor):
    """The frames behind cepstra, spectral-shape and voice-quality; voice is 0 where unvoiced."""

    name = "descriptors"

    def extract(self, media: avp.Media) -> avp.Rows:
        frames = describe(media.audio)
        voice = np.zeros((len(frames.voiced), len(VOICE)), dtype=np.float32)
        voice[frames.voiced] = frames.voice
        return avp.Rows(np.hstack([*frames[:4], voice]), spectra.frame_times(len(voice), HOP))

    def columns(self) -> list[str]:
        return [*CEPSTRA, *BANDS, *SHAPE, *PERIODICITY, *VOICE]


def _shape(power: avp.Floats, logs: avp.Floats, bark: avp.Floats, parts: avp.Floats) -> avp.Floats:
    total, low, high, *shares = parts.T
    magnitude = np.sqrt(power)
    mass, first, second = (magnitude @ _moments()).T
    centroid = first / mass
    flatness, *slopes = (logs @ _slopes()).T
    # Roll-offs need no finer steps than a few bins, and a running sum is slow.
    coarse = sum(power[:, bin::_ROLLOFF_BINS] for bin in range(_ROLLOFF_BINS))
    below = np.cumsum(coarse, axis=1) < (total * _ROLLOFFS[:, None])[..., None]
    entropy = np.log(mass) - np.vecdot(magnitude, logs) / (2 * mass)
    magnitude /= mass[:, None]
    change, loudness = magnitude[1:] - magnitude[:-1], bark**0.3
    return np.array([
        centroid,
        np.sqrt(np.maximum(second / mass - centroid**2, 0)),
        *_LOG_HZ[np.count_nonzero(below, axis=2) * _ROLLOFF_BINS + 1],
        entropy,
        flatness - np.log(total),
        np.log(low / high),
        logs[:, _bins(0, 2000)].max(axis=1) - logs[:, _bins(2000, 5000)].max(axis=1),
        *slopes,
        *np.log(shares / total),
        np.append(0, np.sqrt(np.vecdot(change, change))),
        np.append(0, np.abs(loudness[1:] - loudness[:-1]).sum(axis=1)),
        10 * np.log10(total),
        loudness.sum(axis=1),
        np.sqrt(total),
    ], dtype=np.float32).T  # fmt: skip


def _voice(
    hz: avp.Floats, periodicity: avp.Floats, logs: avp.Floats, energy: avp.Floats
) -> avp.Floats:
    """Jitter and shimmer are frame to frame, not period to period."""
    if not len(hz):
        return np.empty((0, len(VOICE)), dtype=np.float32)
    bins = np.rint(np.outer([1, 2, 4], hz / _HZ[1])).astype(np.int64)
    h1, h2, h4 = logs[np.arange(len(hz)), bins]
    correlation, tones = np.clip(periodicity, 1e-3, 0.9999), semitones(hz)
    steady = np.array([tones, energy])[:, [0, *range(len(hz)), -1]]
    return np.array([
        tones,
        np.log(correlation / (1 - correlation)),
        h1 - h2,
        h2 - h4,
        h1 - logs[:, _bins(2000, 3500)].max(axis=1),
        h1 - energy * (np.log(10) / 10),
        *np.log(np.abs(steady[:, 2:] - 2 * steady[:, 1:-1] + steady[:, :-2]) + 0.02),
    ], dtype=np.float32).T  # fmt: skip


@functools.cache
def _bins(low: float, high: float) -> slice:
    return slice(*np.searchsorted(_HZ, [low, high]))


@functools.cache
def _banks() -> avp.Floats:
    ranges = [(0, 8000), (50, 1000), (1000, 5000), (0, 250), (250, 650), (1000, 4000)]
    boxes = np.array([(low <= _HZ) & (high > _HZ) for low, high in ranges]).T
    mel, bark = spectra.mel_filters(pitch.SIZE, MEL_BANDS), spectra.bark_filters(pitch.SIZE)
    return np.hstack([mel[: len(_HZ)], bark[: len(_HZ)], boxes], dtype=np.float32)


@functools.cache
def _moments() -> avp.Floats:
    return np.vander(_LOG_HZ, 3, increasing=True).astype(np.float32)


@functools.cache
def _slopes() -> avp.Floats:
    """The mean of a log spectrum, and its least-squares slope per kHz over three ranges."""
    weights = np.zeros((len(_HZ), 4), dtype=np.float32)
    weights[:, 0] = 1 / len(_HZ)
    for column, bins in enumerate([_bins(0, 500), _bins(500, 1500), _bins(0, 8000)], 1):
        khz = (_HZ[bins] - _HZ[bins].mean()) / 1000
        weights[bins, column] = khz / (khz @ khz)
    return weights
