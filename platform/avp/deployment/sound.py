"""Tell sound from the pauses between, against the recording's own background noise."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from avp.arrays import Bools, Floats, Ints
from avp.media import SAMPLE_RATE

TICKS_PER_SECOND = 50
"""Spotting decides on a grid of ticks."""
TICK_SAMPLES = SAMPLE_RATE // TICKS_PER_SECOND
DIP_TICKS = 3
"""The shortest lull, as between two syllables, that shows the background."""
CONTEXT_SECONDS = 10
"""The background's level is the lowest within this long, either way."""

# In dB above the background: a sound must reach the first, and lasts while over the second.
_ONSET_DB, _SUSTAIN_DB = 10.0, 3.0
# Where the background is next to nothing, this far below the loudest sound nearby is silence.
_RANGE_DB = 60.0
_DIGITAL_SILENCE_DB = -100.0
_STEADY_TICKS = 10
_DIP_DB = 3.0
_LONGEST_PAUSE_TICKS = TICKS_PER_SECOND // 2
_PAD_TICKS = 3


def tick_power(audio: Floats) -> Floats:
    """The power of each whole tick, less any constant offset."""
    ticks = audio[: len(audio) // TICK_SAMPLES * TICK_SAMPLES].reshape(-1, TICK_SAMPLES)
    power: Floats = ticks.var(axis=1).astype(np.float64)
    return power


def audible(audio: Floats, ticks: int) -> Bools:
    """Whether each of ``ticks`` ticks stands out from the background."""
    power = tick_power(audio[: ticks * TICK_SAMPLES])
    power = np.pad(power, (0, ticks - len(power)))
    levels = _decibels(power)
    # Digital silence, as an editor leaves, says nothing about the noise in the rest.
    live = np.where(levels > _DIGITAL_SILENCE_DB, power, np.inf)
    # Unbroken talk has no steady pause, only dips, and a dip in noise lies a little below it.
    steady = np.minimum(_mean_level(live, _STEADY_TICKS), _mean_level(live, DIP_TICKS) + _DIP_DB)
    background = np.maximum(_lowest_nearby(steady), -_lowest_nearby(-levels) - _RANGE_DB)
    loud = np.zeros(ticks, dtype=bool)
    onsets = levels > background + _ONSET_DB
    for start, end in spans(levels > background + _SUSTAIN_DB):
        loud[start:end] = onsets[start:end].any()
    return loud


def stretches(loud: Bools) -> Ints:
    """``(stretches, 2)``: the first tick and the end of each sound, with its short pauses."""
    found = spans(loud)
    if not len(found):
        return found
    apart = found[1:, 0] - found[:-1, 1] > _LONGEST_PAUSE_TICKS
    starts, ends = found[np.r_[True, apart], 0], found[np.r_[apart, True], 1]
    return np.column_stack([starts - _PAD_TICKS, ends + _PAD_TICKS]).clip(0, len(loud))


def spans(mask: Bools) -> Ints:
    """``(runs, 2)``: where each run of true values starts and ends."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _decibels(power: Floats) -> Floats:
    levels: Floats = 10 * np.log10(power + 1e-20)
    return levels


def _mean_level(power: Floats, ticks: int) -> Floats:
    ahead = np.pad(power, (0, ticks - 1), constant_values=np.inf)
    return _decibels(sliding_window_view(ahead, ticks).mean(axis=1))


def _lowest_nearby(levels: Floats) -> Floats:
    seconds = np.minimum.reduceat(levels, np.arange(0, len(levels), TICKS_PER_SECOND))
    nearby = sliding_window_view(np.pad(seconds, CONTEXT_SECONDS, "edge"), 2 * CONTEXT_SECONDS + 1)
    return np.repeat(nearby.min(axis=1), TICKS_PER_SECOND)[: len(levels)]
