"""One clip's signals, each decoded at most once."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from avp.arrays import Floats
from avp.clips import Clip
from avp.errors import BadFileError, NoFaceError
from avp.media import audio, landmarks
from avp.media.probing import duration
from avp.media.track import MAX_GAP, Track, cut, frame_step
from avp.numerals import parse_seconds

T = TypeVar("T")


class Media:
    """What an extractor reads. A file that cannot be used raises ``BadFileError``."""

    def __init__(self, clip: Clip) -> None:
        self.clip = clip
        self.notes: list[str] = []
        """What the user should know about the streams read so far, such as a lost face."""
        self.faces = 0
        """The most faces in view at once, known once ``face`` has been read."""
        self._shared: dict[Hashable, Any] = {}

    @classmethod
    def from_arrays(cls, audio: Floats | None = None, face: Track | None = None) -> Media:
        """Media from signals in memory; ``audio`` is mono at ``SAMPLE_RATE``."""
        media = cls(Clip("signal"))
        if audio is not None:
            media.audio = np.asarray(audio, np.float32)
        if face is not None:
            media.face = face
        return media

    @cached_property
    def audio(self) -> Floats:
        """The clip's sound: float32 mono at ``SAMPLE_RATE``."""
        return audio.read_audio(self._file("audio"), self.clip.start, self.clip.end)

    @cached_property
    def face(self) -> Track:
        """The points of one face, from the clip's table of landmarks or else its video."""
        path, clip = self._file("face"), self.clip
        lag = _video_offset(clip)
        start, end = (clip.start or 0.0) + lag, None if clip.end is None else clip.end + lag
        if clip.landmarks:
            whole, self.faces = landmarks.read_landmarks(path)
        else:
            from avp.media.tracking import track_video

            whole, self.faces = track_video(path, max(start, 0.0), end)
        if end is None:
            # The clip lasts as long as its sound, even if the track stops early.
            sounds = stream_files(clip, "face")[1:]
            end = max([float(whole.times[-1]), *(duration(sound) + lag for sound in sounds)])
        if end - start > audio.MAX_CLIP_SECONDS:
            raise BadFileError(path, "the clip is over the limit of 4 hours; give it spans")
        if start > whole.times[-1] + max(MAX_GAP, frame_step(whole.times)):
            raise NoFaceError(path, f"it ends at {whole.times[-1]:g} s, before the clip starts")
        track = cut(whole, start, max(end, start))
        span = f" from {start:g} to {end:g} s" if start or clip.end else ""
        place = Path(path).name + span
        if track.lost.all():
            raise NoFaceError(path, f"no face was found in it{span}")
        if self.faces > 1:
            self.notes.append(f"{place}: several faces are in view; the most prominent is used.")
        if track.lost.any():
            self.notes.append(f"{place}: the face is lost for {track.lost.mean():.0%} of the clip.")
        return track

    def shared(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """``compute(self, *arguments)``, worked out once for all the views that ask."""
        key = (compute, arguments)
        if key not in self._shared:
            self._shared[key] = compute(self, *arguments)
        return cast(T, self._shared[key])

    def _file(self, stream: str) -> str:
        if files := stream_files(self.clip, stream):
            return files[0]
        needed = "audio or video" if stream == "audio" else "landmarks or video"
        raise BadFileError(self.clip.id, f"this clip has no {needed} file")


def stream_files(clip: Clip, stream: str) -> tuple[str, ...]:
    """The files whose content decides a clip's ``audio`` or ``face``; none if it lacks one."""
    sound = clip.audio or clip.video
    if stream == "audio":
        return (sound,) if sound else ()
    if not (face := clip.landmarks or clip.video):
        return ()
    return (face, clip.audio) if clip.audio and clip.end is None else (face,)


def stream_version(clip: Clip, stream: str) -> str:
    """What decides a stream besides its files and span, for the key of cached features."""
    if stream == "audio":
        return f"audio {audio.VERSION}"
    lag = f", offset {offset}" if (offset := _video_offset(clip)) else ""
    if clip.landmarks:
        return f"table {landmarks.VERSION}{lag}"
    from avp.media import tracking

    return tracking.VERSION + lag


def _video_offset(clip: Clip) -> float:
    """How much later things happen in the face's file than in a separate audio file."""
    if not (clip.audio and (text := clip.meta.get("video_offset"))):
        return 0.0
    try:
        return float(np.nan_to_num(parse_seconds(text, None)))
    except ValueError as error:
        raise BadFileError(clip.id, f"in its video_offset, {error}") from None
