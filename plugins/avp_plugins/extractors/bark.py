"""Views 6 to 9 of the co-training paper's Table 1: statistics of the Bark spectrogram in dB."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

import avp
from avp_plugins.extractors.analysis import contours
from avp_plugins.extractors.statistics import named, statistics


@dataclass(frozen=True)
class Bark96(avp.Extractor):
    """View 6: views 7, 8 and 9 together."""

    name = "bark-96"
    parts: ClassVar[tuple[str, ...]] = ("tl", "sl", "mv")

    def extract(self, media: avp.Media) -> avp.Rows:
        summaries = media.shared(_summaries)
        return avp.Rows(np.concatenate([summaries[part] for part in self.parts])[None])

    def columns(self) -> list[str]:
        return named(*self.parts)


@dataclass(frozen=True)
class BarkTl(Bark96):
    """View 7: 32 statistics along time, averaged over the Bark bands."""

    name = "bark-tl"
    parts = ("tl",)


@dataclass(frozen=True)
class BarkSl(Bark96):
    """View 8: 32 statistics along the Bark bands, averaged over time."""

    name = "bark-sl"
    parts = ("sl",)


@dataclass(frozen=True)
class BarkMv(Bark96):
    """View 9: 32 statistics of the mean Bark spectrum."""

    name = "bark-mv"
    parts = ("mv",)


def _summaries(media: avp.Media) -> dict[str, avp.Floats]:
    bark = media.shared(contours).bark
    across = statistics(np.vstack([bark, bark.mean(axis=0)]))
    return {"tl": statistics(bark.T).mean(axis=0), "sl": across[:-1].mean(axis=0), "mv": across[-1]}
