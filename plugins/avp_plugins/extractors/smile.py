"""openSMILE's standard feature sets."""

import functools
import warnings
from dataclasses import dataclass
from importlib import metadata
from typing import Any, Literal

import numpy as np

import avp

# Its longest window is 60 ms, and it needs a few frames for its statistics.
_LEAST_SAMPLES = 1600


@dataclass(frozen=True)
class OpenSmile(avp.Extractor):
    """An openSMILE feature set (extra 'opensmile', whose licence bars commercial products)."""

    name = "opensmile"
    set: Literal["eGeMAPSv02", "GeMAPSv01b", "ComParE_2016", "emobase"] = avp.setting(
        "eGeMAPSv02", "eGeMAPSv02, GeMAPSv01b, ComParE_2016 or emobase."
    )
    frames: bool = avp.setting(False, "Give the frame descriptors, not the clip's statistics.")

    def extract(self, media: avp.Media) -> avp.Rows:
        audio = np.pad(media.audio, (0, max(_LEAST_SAMPLES - len(media.audio), 0)))
        with warnings.catch_warnings(action="ignore"):
            # Samples become 16-bit integers inside, where a full-scale one would wrap around.
            table = _smile(self.set, self.frames).process_signal(
                np.clip(audio, -1, 32767 / 32768), avp.SAMPLE_RATE
            )
        if not self.frames:
            return avp.Rows(np.nan_to_num(table.to_numpy()))
        starts, ends = (table.index.get_level_values(k).total_seconds() for k in ("start", "end"))
        return avp.Rows(table.to_numpy(), np.asarray(starts + (ends[0] - starts[0]) / 2))

    def fingerprint(self) -> str:
        try:
            return metadata.version("opensmile")
        except metadata.PackageNotFoundError:
            return str(avp.require("opensmile", extra="opensmile").__version__)

    def columns(self) -> list[str]:
        return list(_smile(self.set, self.frames).feature_names)


@functools.cache
def _smile(feature_set: str, frames: bool) -> Any:
    opensmile = avp.require("opensmile", extra="opensmile")
    level = "LowLevelDescriptors" if frames else "Functionals"
    return opensmile.Smile(opensmile.FeatureSet[feature_set], opensmile.FeatureLevel[level])
