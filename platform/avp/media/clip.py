"""One clip's signals, each decoded at most once."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from avp.arrays import Floats
from avp.clips import Clip
from avp.errors import BadFileError
from avp.media import audio, landmarks
from avp.media.probing import duration
from avp.media.track import MAX_GAP, Track, cut, frame_step

T = TypeVar("T")


class Media:
    """What an extractor reads. A file that cannot be used raises ``BadFileError``."""

    def __init__(self, clip: Clip) -> None:
        self.clip = clip
        self.notes: list[str] = []
        """What the user should know about the streams read so far, such as a lost face."""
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
        start = clip.start or 0.0
        if clip.landmarks:
            whole, faces = landmarks.read_landmarks(path)
        else:
            from avp.media.tracking import track_video

            whole, faces = track_video(path, start, clip.end)
        end = clip.end if clip.end is not None else self._open_end(whole)
        if end - start > audio.MAX_CLIP_SECONDS:
            raise BadFileError(path, "the clip is over the limit of 4 hours; give it spans")
        if start > whole.times[-1] + max(MAX_GAP, frame_step(whole.times)):
            raise BadFileError(path, f"it ends at {whole.times[-1]:g} s, before the clip starts")
        track = cut(whole, start, max(end, start))
        if track.lost.all():
            span = f" from {start:g} to {end:g} s" if start or clip.end else ""
            raise BadFileError(path, f"no face was found in it{span}")
        if faces > 1:
            self.notes.append("several faces are in view, and the most prominent is followed")
        if track.lost.any():
            self.notes.append(f"the face is lost for {track.lost.mean():.0%} of the clip")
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

    def _open_end(self, track: Track) -> float:
        """A clip with no end lasts as long as its sound, even if the track stops early."""
        files = stream_files(self.clip, "face")[1:]
        return max([float(track.times[-1]), *map(duration, files)])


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
    if clip.landmarks:
        return f"table {landmarks.VERSION}"
    from avp.media import tracking

    return tracking.VERSION
