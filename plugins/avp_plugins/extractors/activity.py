"""Tell the sound in a clip from the silence around it."""

import numpy as np

import avp

RANGE_DB = 35.0
_FRAME = 320
_MARGIN_FRAMES = 3


def trimmed(audio: avp.Floats) -> avp.Floats:
    """The signal from its first to its last 20 ms within ``RANGE_DB`` of the loudest."""
    if len(audio) < _FRAME:
        return audio
    frames = audio[: len(audio) // _FRAME * _FRAME].reshape(-1, _FRAME)
    powers = np.vecdot(frames, frames) / _FRAME - np.square(frames.mean(axis=1))
    loud = np.flatnonzero(powers >= min(powers.max(), powers.max() * 10 ** (-RANGE_DB / 10)))
    return audio[
        max(loud[0] - _MARGIN_FRAMES, 0) * _FRAME : (loud[-1] + 1 + _MARGIN_FRAMES) * _FRAME
    ]
