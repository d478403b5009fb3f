"""Views 2 to 5 of the co-training paper's Table 1: pitch (in semitones) and energy (in dB)."""

from dataclasses import dataclass

import numpy as np

import avp
from avp_plugins.extractors.analysis import contours
from avp_plugins.extractors.statistics import named, statistics

_BINS = 10
_HISTOGRAM = ("mode_share", "mode_bin", "mode")


@dataclass(frozen=True)
class PitchEnergy6(avp.Extractor):
    """View 2: the mean, variance and range of pitch and of energy in each voiced segment."""

    name = "pitch-energy-6"

    def extract(self, media: avp.Media) -> avp.Rows:
        clip = media.shared(contours)
        voiced = clip.pitch > 0
        if not voiced.any():
            return avp.Rows(np.empty((0, 6)))
        values = np.array([semitones(clip.pitch[voiced]), clip.energy[voiced]], dtype=np.float64)
        starts, lengths = run_lengths(voiced)
        firsts = np.cumsum(lengths) - lengths
        mean = np.add.reduceat(values, firsts, axis=1) / lengths
        variance = np.maximum(np.add.reduceat(values**2, firsts, axis=1) / lengths - mean**2, 0)
        span = np.maximum.reduceat(values, firsts, 1) - np.minimum.reduceat(values, firsts, 1)
        return avp.Rows(np.array([mean, variance, span]).T.reshape(len(starts), 6))

    def columns(self) -> list[str]:
        return [f"{c}_{s}" for c in ("pitch", "energy") for s in ("mean", "variance", "range")]


@dataclass(frozen=True)
class PitchEnergy70(avp.Extractor):
    """View 5: views 3 and 4 together."""

    name = "pitch-energy-70"

    def parts(self) -> tuple[str, ...]:
        return ("pitch", "energy")

    def extract(self, media: avp.Media) -> avp.Rows:
        return avp.Rows(np.concatenate([media.shared(_summary, p) for p in self.parts()])[None])

    def columns(self) -> list[str]:
        return [n for p in self.parts() for n in (*named(p), *(f"{p}_{h}" for h in _HISTOGRAM))]


@dataclass(frozen=True)
class Pitch35(PitchEnergy70):
    """View 3: 32 statistics and 3 histogram features of the voiced frames' pitch."""

    name = "pitch-35"

    def parts(self) -> tuple[str, ...]:
        return ("pitch",)


@dataclass(frozen=True)
class Energy35(PitchEnergy70):
    """View 4: 32 statistics and 3 histogram features of the energy."""

    name = "energy-35"

    def parts(self) -> tuple[str, ...]:
        return ("energy",)


def semitones(hz: avp.Floats) -> avp.Floats:
    """Above 27.5 Hz, the piano's lowest A."""
    result: avp.Floats = 12 * np.log2(hz / 27.5)
    return result


def run_lengths(mask: avp.Bools) -> tuple[avp.Ints, avp.Ints]:
    """Where each run of true values starts, and how long it is."""
    padded = np.concatenate([[False], mask, [False]])
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    return edges[::2], edges[1::2] - edges[::2]


def _summary(media: avp.Media, part: str) -> avp.Floats:
    clip = media.shared(contours)
    contour = semitones(clip.pitch[clip.pitch > 0]) if part == "pitch" else clip.energy
    return np.concatenate([statistics(contour[None])[0], _mode(contour)])


def _mode(contour: avp.Floats) -> list[float]:
    """The fullest of ten bins over the contour's range: its share, its index and its centre."""
    if not len(contour):
        return [0.0, 0.0, 0.0]
    low = float(contour.min())
    width = max(float(contour.max()) - low, 1e-6) / _BINS
    counts = np.bincount(np.minimum((contour - low) / width, _BINS - 1).astype(np.int64))
    fullest = int(counts.argmax())
    return [counts[fullest] / len(contour), fullest, low + (fullest + 0.5) * width]
