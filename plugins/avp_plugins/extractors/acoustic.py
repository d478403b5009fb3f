"""Three clip-level views: statistics of the frame descriptors, less the silence at either end."""

import math
from dataclasses import dataclass

import numpy as np

import avp
from avp_plugins.extractors import descriptors
from avp_plugins.extractors.activity import trimmed
from avp_plugins.extractors.prosody import run_lengths
from avp_plugins.extractors.statistics import log_covariance, named, named_pairs, statistics

_LOW_CEPSTRA = 13
_PIECE_SAMPLES = 60 * avp.SAMPLE_RATE
_RHYTHM = ("voiced_share", "voiced_rate", "voiced_length", "voiced_spread", "pause_length",
           "pause_spread", "length")  # fmt: skip


@dataclass(frozen=True)
class Cepstra(avp.Extractor):
    """Statistics of 20 MFCCs, and how the first 13, their slopes and the voicing covary."""

    name = "cepstra"

    def extract(self, media: avp.Media) -> avp.Rows:
        frames = media.shared(_frames)
        low = frames.cepstra[:, :_LOW_CEPSTRA]
        # The factors bring the three to about one size, so that one floor suits them all.
        together = np.hstack([low, 3 * _slopes(low), 30 * frames.periodicity[:, :1]])
        return _row(statistics(frames.cepstra.T), log_covariance(together, 0.3))

    def columns(self) -> list[str]:
        low = descriptors.CEPSTRA[:_LOW_CEPSTRA]
        return named(*descriptors.CEPSTRA) + named_pairs(*low, *_deltas(low), "periodicity")


@dataclass(frozen=True)
class SpectralShape(avp.Extractor):
    """Statistics of the spectrum's shape and level, of their slopes, and of the Bark bands."""

    name = "spectral-shape"

    def extract(self, media: avp.Media) -> avp.Rows:
        frames = media.shared(_frames)
        return _row(statistics(np.hstack([frames.shape, _slopes(frames.shape), frames.bands]).T))

    def columns(self) -> list[str]:
        return named(*descriptors.SHAPE, *_deltas(descriptors.SHAPE), *descriptors.BANDS)


@dataclass(frozen=True)
class VoiceQuality(avp.Extractor):
    """Statistics of pitch, harmonics, jitter and shimmer, and the rhythm of voicing."""

    name = "voice-quality"

    def extract(self, media: avp.Media) -> avp.Rows:
        frames = media.shared(_frames)
        voice = np.hstack([frames.voice, frames.periodicity[frames.voiced, 1:]])
        return _row(
            statistics(np.hstack([voice, _slopes(voice)]).T),
            statistics(frames.periodicity.T),
            _rhythm(frames.voiced),
        )

    def columns(self) -> list[str]:
        voice = (*descriptors.VOICE, "voiced_cepstral_peak")
        return [*named(*voice, *_deltas(voice), *descriptors.PERIODICITY), *_RHYTHM]


def _frames(media: avp.Media) -> descriptors.Descriptors:
    """A long clip is described a minute at a time, so that its spectrogram is never whole."""
    audio = trimmed(media.audio)
    pieces = np.array_split(audio, math.ceil(len(audio) / _PIECE_SAMPLES))
    described = zip(*map(descriptors.describe, pieces), strict=True)
    return descriptors.Descriptors(*(np.concatenate(parts) for parts in described))


def _slopes(frames: avp.Floats) -> avp.Floats:
    """The regression slope over five frames, usually called the delta."""
    if not len(frames):
        return frames
    wide = np.concatenate([frames[:1], frames[:1], frames, frames[-1:], frames[-1:]])
    slopes: avp.Floats = (wide[3:-1] - wide[1:-3] + 2 * (wide[4:] - wide[:-4])) / 10
    return slopes


def _deltas(names: tuple[str, ...]) -> list[str]:
    return [f"delta_{name}" for name in names]


def _rhythm(voiced: avp.Bools) -> avp.Floats:
    spoken, paused = run_lengths(voiced)[1], run_lengths(~voiced)[1]
    lengths = [(runs.mean(), runs.std()) if len(runs) else (0, 0) for runs in (spoken, paused)]
    return np.array(
        [voiced.mean(), len(spoken) / len(voiced), *np.log1p(lengths).flat, np.log(len(voiced))]
    )


def _row(*parts: avp.Floats) -> avp.Rows:
    return avp.Rows(np.concatenate([part.ravel() for part in parts])[None])
