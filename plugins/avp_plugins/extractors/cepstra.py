"""Mel-frequency cepstral coefficients."""

from dataclasses import dataclass

import numpy as np

import avp
from avp_plugins.extractors import analysis, spectra


@dataclass(frozen=True)
class Mfcc(avp.Extractor):
    """MFCCs as librosa computes them; by default the prediction paper's."""

    name = "mfcc"
    coefficients: int = avp.setting(6, "How many, from coefficient 0.", ge=1, le=analysis.MEL_BANDS)
    window: float = avp.setting(0.04, "The length of a frame in seconds.", ge=0.016, le=0.5)
    hop: float = avp.setting(0.01, "The time between frames in seconds.", ge=0.001, le=0.5)

    def extract(self, media: avp.Media) -> avp.Rows:
        window, hop = (round(s * avp.SAMPLE_RATE) for s in (self.window, self.hop))
        levels = media.shared(mel_levels, window, hop)
        cepstra = levels @ spectra.cosine_basis(analysis.MEL_BANDS, self.coefficients)
        return avp.Rows(cepstra, spectra.frame_times(len(cepstra), hop))

    def columns(self) -> list[str]:
        return [f"mfcc_{index}" for index in range(self.coefficients)]


@dataclass(frozen=True)
class Mfcc16(avp.Extractor):
    """The co-training paper's view 1: 16 MFCCs every 20 ms."""

    name = "mfcc-16"

    def extract(self, media: avp.Media) -> avp.Rows:
        contours = media.shared(analysis.contours)
        return avp.Rows(contours.mel @ spectra.cosine_basis(analysis.MEL_BANDS, 16), contours.times)

    def columns(self) -> list[str]:
        return Mfcc(coefficients=16).columns()


def mel_levels(media: avp.Media, window: int, hop: int) -> avp.Floats:
    """The ``(frames, bands)`` mel spectrogram in dB."""
    filters, taper = spectra.mel_filters(window, analysis.MEL_BANDS), spectra.hann(window)
    blocks = spectra.frame_blocks(media.audio, window, hop)
    return spectra.decibels(np.concatenate([spectra.power(b * taper) @ filters for b in blocks]))
