"""Tell the sound in a clip from the silence around it."""

import numpy as np

import avp

RANGE_DB = 35.0
_FRAME = 320
_MARGIN_FRAMES = 3


def loud_span(levels: avp.Floats, margin: int) -> slice:
    """From the first to the last frame within ``RANGE_DB`` of the loudest, with a margin."""
    loud = np.flatnonzero(levels >= levels.max() - RANGE_DB)
    return slice(max(loud[0] - margin, 0), loud[-1] + 1 + margin)


def trimmed(audio: avp.Floats) -> avp.Floats:
    """The signal without the silence at either end."""
    if len(audio) < _FRAME:
        return audio
    frames = audio[: len(audio) // _FRAME * _FRAME].reshape(-1, _FRAME)
    span = loud_span(10 * np.log10(frames.var(axis=1) + 1e-12), _MARGIN_FRAMES)
    return audio[span.start * _FRAME : span.stop * _FRAME]
