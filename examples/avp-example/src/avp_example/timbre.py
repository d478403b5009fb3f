"""An extractor: a view with a row for each frame of sound."""

from dataclasses import dataclass

import numpy as np

import avp

_FLOOR = 1e-10


@dataclass(frozen=True)
class Timbre(avp.Extractor):
    """Loudness, and the centre, spread and flatness of the spectrum, frame by frame."""

    name = "timbre"
    window: float = avp.setting(0.032, "The length of a frame in seconds.", ge=0.004, le=0.5)

    def extract(self, media: avp.Media) -> avp.Rows:
        size = round(self.window * avp.SAMPLE_RATE)
        hop = size // 2
        # Padding centres the first frame on 0 s, and gives even the shortest clip a frame.
        padded = np.pad(media.audio, (hop, size - hop))
        frames = np.lib.stride_tricks.sliding_window_view(padded, size)[::hop]
        power = np.abs(np.fft.rfft(frames * np.hanning(size))) ** 2 + _FLOOR
        hz = np.fft.rfftfreq(size, 1 / avp.SAMPLE_RATE)
        share = power / power.sum(axis=1, keepdims=True)
        centre = share @ hz
        spread = np.sqrt(np.sum(share * (hz - centre[:, None]) ** 2, axis=1))
        loudness = 10 * np.log10(power.mean(axis=1))
        flatness = 10 * np.log10(power).mean(axis=1) - loudness
        times = np.arange(len(frames)) * hop / avp.SAMPLE_RATE
        return avp.Rows(np.column_stack([loudness, centre, spread, flatness]), times)

    def columns(self) -> list[str]:
        return ["loudness_db", "centre_hz", "spread_hz", "flatness_db"]
