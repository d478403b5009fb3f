"""What a recording holds, from its header."""

from pathlib import Path
from typing import NamedTuple

from avp.errors import BadFileError
from avp.media.audio import open_sound
from avp.media.container import Container


class Probe(NamedTuple):
    """When each stream ends, in seconds; ``None`` for one that is absent."""

    audio: float | None
    video: float | None
    sample_rate: int | None


def probe(path: str | Path) -> Probe:
    if (sound := open_sound(str(path))) is not None:
        with sound:
            return Probe(sound.frames / sound.samplerate, None, sound.samplerate)
    with Container(str(path)) as file:
        audio, video = (None if file.find(k) is None else file.end(k) for k in ("audio", "video"))
        if audio is None and video is None:
            raise BadFileError(path, "it has no audio or video stream")
        return Probe(audio, video, None if audio is None else file.sample_rate)


def duration(path: str | Path) -> float:
    """The length of a recording in seconds: that of its longest stream."""
    found = probe(path)
    return max(found.audio or 0.0, found.video or 0.0)


def has_stream(path: str | Path, stream: str) -> bool:
    """Whether a recording has ``audio``, or pictures in which to look for a ``face``."""
    found = probe(path)
    return (found.audio if stream == "audio" else found.video) is not None
