"""Pitch by Boersma's autocorrelation method, with Praat's thresholds and costs.

P. Boersma (1993), "Accurate short-term analysis of the fundamental frequency and the
harmonics-to-noise ratio of a sampled sound". A frame's autocorrelation, divided by its window's,
peaks at the candidate periods; the best path through the candidates gives the track.
"""

import functools
from typing import NamedTuple

import numpy as np

import avp
from avp_plugins.extractors import spectra

FLOOR_HZ = 75.0
CEILING_HZ = 800.0  # Infant-directed speech and laughter go well above Praat's usual 600 Hz.
WINDOW = 640  # Three periods of the floor.
SIZE = 864  # The window and the longest period, so that the autocorrelation does not wrap.

_CANDIDATES = 5
_SILENCE, _VOICING = 0.03, 0.45
_OCTAVE_COST, _JUMP_COST, _SWITCH_COST = 0.01, 0.35, 0.14
_SHORTEST = int(avp.SAMPLE_RATE / CEILING_HZ)
_LONGEST = int(avp.SAMPLE_RATE / FLOOR_HZ)


class Candidates(NamedTuple):
    """``(candidates, frames)`` arrays of a frame's best periods, and ``(frames,)`` peaks."""

    hz: avp.Floats
    correlation: avp.Floats
    peak: avp.Floats


def find_candidates(windowed: avp.Floats, power: avp.Floats) -> Candidates:
    """From zero-mean Hann-windowed frames and their power spectra, padded to ``SIZE``."""
    raw = np.fft.irfft(power.astype(np.complex64), SIZE)
    lags = slice(_SHORTEST - 1, _LONGEST + 2)
    r = raw[:, lags] * _window_correction()[lags] / np.maximum(raw[:, :1], 1e-20)
    inner = r[:, 1:-1]
    is_peak = (inner > r[:, :-2]) & (inner >= r[:, 2:]) & (inner > _VOICING / 2)
    frame, lag = np.divmod(np.flatnonzero(is_peak), inner.shape[1])
    before, at, after = r[frame, lag], r[frame, lag + 1], r[frame, lag + 2]
    shift = (after - before) / (2 * ((at - before) + (at - after)))
    height = at + shift * (after - before) / 4
    height = np.minimum(height, 1 / height)
    hz = avp.SAMPLE_RATE / (lag + _SHORTEST + shift)

    # Keep each frame's strongest few: sort by frame, then by falling strength.
    order = np.argsort(2.0 * frame - (height + _OCTAVE_COST * np.log2(hz)))
    rank = np.arange(len(order)) - np.searchsorted(frame, frame)
    best, places = order[rank < _CANDIDATES], rank[rank < _CANDIDATES]
    table = np.zeros((2, _CANDIDATES, len(r)), dtype=np.float32)
    table[0] = FLOOR_HZ
    table[:, places, frame[best]] = hz[best], height[best]
    centre = windowed[:, (WINDOW - _LONGEST) // 2 : (WINDOW + _LONGEST) // 2]
    return Candidates(table[0], table[1], np.abs(centre).max(axis=1))


def track(candidates: Candidates, clip_peak: float, hop: int) -> tuple[avp.Floats, avp.Floats]:
    """Each frame's pitch in Hz (0 if unvoiced) and its autocorrelation at the best period."""
    hz, correlation, peak = candidates
    octaves = np.log2(hz)
    voiced = correlation - _OCTAVE_COST * (np.float32(np.log2(CEILING_HZ)) - octaves)
    loudness = peak / max(clip_peak, 1e-20)
    unvoiced = _VOICING + np.maximum(0, 2 - loudness * ((1 + _VOICING) / _SILENCE))
    strengths = np.vstack([unvoiced, np.where(correlation > 0, voiced, -100)])

    costs = np.full((len(strengths), len(strengths), len(peak) - 1), _SWITCH_COST, np.float32)
    costs[0, 0] = 0
    costs[1:, 1:] = _JUMP_COST * np.abs(octaves[:, None, :-1] - octaves[None, :, 1:])
    path = best_path(strengths, costs * (0.01 * avp.SAMPLE_RATE / hop))
    chosen = (np.maximum(path - 1, 0), np.arange(len(path)))
    return np.where(path > 0, hz[chosen], 0), correlation[chosen]


def best_path(gains: avp.Floats, costs: avp.Floats) -> avp.Ints:
    """The Viterbi path for ``(states, frames)`` gains and ``(from, to, frames - 1)`` costs.

    Neighbouring steps are merged in pairs, and the pairs in pairs, so that the Python loop runs
    once for each doubling of the length rather than once for each frame.
    """
    states, frames = gains.shape
    width = 1 << max(frames - 2, 0).bit_length()
    steps = np.empty((states, states, width), dtype=np.float32)
    steps[..., : frames - 1] = gains[:, 1:] - costs
    steps[..., frames - 1 :] = np.where(np.eye(states), 0, -np.inf)[..., None]
    levels = []
    while steps.shape[2] > 1:
        first, second = steps[..., ::2].copy(), steps[..., 1::2].copy()
        levels.append((first, second))
        steps = (first[:, :, None] + second).max(axis=1)
    path = np.array(divmod(int(np.argmax(gains[:, :1] + steps[..., 0])), states))
    for first, second in reversed(levels):
        pairs = np.arange(len(path) - 1)
        middles = (first[path[:-1], :, pairs] + second[:, path[1:], pairs].T).argmax(axis=1)
        path = np.repeat(path, 2)[:-1]
        path[1::2] = middles
    return path[:frames]


@functools.cache
def _window_correction() -> avp.Floats:
    own = np.fft.irfft(np.abs(np.fft.rfft(spectra.hann(WINDOW).astype(float), 2 * WINDOW)) ** 2)
    result: avp.Floats = (own[0] / own[: _LONGEST + 2]).astype(np.float32)
    return result
