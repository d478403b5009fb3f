"""One pass over a clip's sound, from which many views are drawn."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import avp
from avp_plugins.extractors import pitch, spectra

HOP = 320
MEL_BANDS = 40


class Analysis(NamedTuple):
    """A row for each 40 ms frame."""

    times: avp.Floats
    spectral: avp.Floats
    """Whatever was drawn from each frame's power spectrum."""
    pitch: avp.Floats
    """In Hz; 0 where unvoiced."""
    periodicity: avp.Floats
    """The autocorrelation at the best period, from 0 to 1."""


def analyse(audio: avp.Floats, hop: int, reduce: Callable[[avp.Floats], avp.Floats]) -> Analysis:
    """Track pitch, and ``reduce`` the same power spectra, a block of frames at a time."""
    reduced, found = [], []
    for frames in spectra.frame_blocks(audio, pitch.WINDOW, hop):
        padded = np.zeros((len(frames), pitch.SIZE), dtype=np.float32)
        windowed = padded[:, : pitch.WINDOW]
        np.subtract(frames, frames.mean(axis=1, keepdims=True), out=windowed)
        windowed *= spectra.hann(pitch.WINDOW)
        power = spectra.power(padded)
        reduced.append(reduce(power))
        found.append(pitch.find_candidates(windowed, power))
    candidates = pitch.Candidates(*(np.concatenate(p, axis=-1) for p in zip(*found, strict=True)))
    middle = float(audio.mean())
    peak = max(float(audio.max()) - middle, middle - float(audio.min()))
    hz, periodicity = pitch.track(candidates, peak, hop)
    return Analysis(spectra.frame_times(len(hz), hop), np.concatenate(reduced), hz, periodicity)


class Contours(NamedTuple):
    """What the co-training paper's views are made of, every 20 ms. Levels are in dB."""

    times: avp.Floats
    mel: avp.Floats
    bark: avp.Floats
    energy: avp.Floats
    pitch: avp.Floats


def contours(media: avp.Media) -> Contours:
    """Call it through ``media.shared``, so that all the views use one result."""
    analysis = analyse(media.audio, HOP, lambda power: power @ _banks())
    mel, bark, energy = map(spectra.decibels, np.split(analysis.spectral, [MEL_BANDS, -1], axis=1))
    return Contours(analysis.times, mel, bark, energy[:, 0], analysis.pitch)


@functools.cache
def _banks() -> avp.Floats:
    whole = (spectra.frequencies(pitch.SIZE) <= spectra.TOP_HZ)[:, None]
    banks = [spectra.mel_filters(pitch.SIZE, MEL_BANDS), spectra.bark_filters(pitch.SIZE), whole]
    return np.hstack(banks, dtype=np.float32)
