"""Short-time spectra and the filter banks that summarise them."""

import functools
from collections.abc import Iterator

import numpy as np

import avp

# Resamplers roll off just below half the sample rate, so features stop short of it.
TOP_HZ = 7600.0
_BLOCK_FRAMES = 512
_RANGE_DB = 80.0


def frame_blocks(audio: avp.Floats, window: int, hop: int) -> Iterator[avp.Floats]:
    """``(frames, window)`` views of the signal, frame ``t`` centred on sample ``t * hop``."""
    count, half = len(audio) // hop + 1, window // 2
    for first in range(0, count, _BLOCK_FRAMES):
        frames = min(_BLOCK_FRAMES, count - first)
        start = first * hop - half
        padded = np.zeros((frames - 1) * hop + window, dtype=np.float32)
        inside = audio[max(start, 0) : start + len(padded)]
        padded[max(-start, 0) :][: len(inside)] = inside
        yield np.ndarray((frames, window), np.float32, padded, strides=(4 * hop, 4))


def frame_times(frames: int, hop: int) -> avp.Floats:
    return np.arange(frames) * (hop / avp.SAMPLE_RATE)


@functools.cache
def hann(window: int) -> avp.Floats:
    return np.hanning(window + 1)[:-1].astype(np.float32)


def power(frames: avp.Floats) -> avp.Floats:
    """The ``(frames, size / 2 + 1)`` power spectrum of windowed, padded frames."""
    # The "forward" scaling keeps numpy in float32; unscaled, it computes in float64.
    magnitude = np.abs(np.fft.rfft(frames, norm="forward"))
    magnitude *= frames.shape[1]
    result: avp.Floats = np.square(magnitude, out=magnitude)
    return result


def decibels(energies: avp.Floats) -> avp.Floats:
    """``10 log10``, with a floor 80 dB below the clip's peak."""
    levels = 10 * np.log10(np.maximum(energies, 1e-10))
    result: avp.Floats = np.maximum(levels, levels.max() - _RANGE_DB)
    return result


def frequencies(size: int) -> avp.Floats:
    return np.fft.rfftfreq(size, 1 / avp.SAMPLE_RATE)


@functools.cache
def mel_filters(size: int, bands: int) -> avp.Floats:
    """``(bins, bands)`` triangles of equal area on Slaney's mel scale, as librosa has them."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(TOP_HZ / 1000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    return np.asarray(_triangles(size, edges) * 2 / (edges[2:] - edges[:-2]), dtype=np.float32)


@functools.cache
def bark_filters(size: int) -> avp.Floats:
    """``(bins, 20)`` triangles, one Bark apart on Traunmüller's scale."""
    barks = np.arange(22.0)
    return _triangles(size, 1960 * (barks + 0.53) / (26.28 - barks)).astype(np.float32)


@functools.cache
def cosine_basis(bands: int, coefficients: int) -> avp.Floats:
    """The first columns of the orthonormal DCT-II."""
    basis = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, np.arange(coefficients)))
    basis[:, 0] /= np.sqrt(2)
    scaled: avp.Floats = (basis * np.sqrt(2 / bands)).astype(np.float32)
    return scaled


def _triangles(size: int, edges: avp.Floats) -> avp.Floats:
    hz = frequencies(size)[:, None]
    rising = (hz - edges[:-2]) / (edges[1:-1] - edges[:-2])
    falling = (edges[2:] - hz) / (edges[2:] - edges[1:-1])
    result: avp.Floats = np.maximum(np.minimum(rising, falling), 0)
    return result
