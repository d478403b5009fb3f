"""Decode a clip's sound and face, on one clock."""

from avp.media.audio import SAMPLE_RATE
from avp.media.clip import Media, stream_files, stream_version
from avp.media.probing import duration, has_stream
from avp.media.track import Track

__all__ = [
    "SAMPLE_RATE",
    "Media",
    "Track",
    "duration",
    "has_stream",
    "stream_files",
    "stream_version",
]
