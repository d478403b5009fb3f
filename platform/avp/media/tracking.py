"""Facial points from the frames of a video, cached."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np

from avp.errors import BadFileError
from avp.hashing import digest, file_hash
from avp.locations import cache_folder, replacing
from avp.media.container import Container
from avp.media.track import Track

VERSION = "mediapipe 0.10.14, tracker 1"


def track_video(path: str, start: float, end: float | None) -> tuple[Track, int]:
    """One face over a span, on the recording's clock, and the most faces seen at once."""
    saved = cache_folder() / "tracks" / f"{digest(file_hash(path), start, end, VERSION)}.npz"
    try:
        with np.load(saved) as arrays:
            return Track(arrays["times"], arrays["points"]), int(arrays["faces"])
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        track, faces = _track(path, start, end)
    with replacing(saved) as partial:
        np.savez(partial, times=track.times, points=track.points, faces=faces)
    return track, faces


def video_frames(file: Container, start: float, end: float | None) -> Iterator[tuple[float, Any]]:
    """The frames that cover a span, in order: the last one up to its start, and those after."""
    held, latest = None, -np.inf
    for time, frame in file.frames("video", start, end):
        if time <= latest:
            continue
        latest = time
        if held is not None and time > start:
            yield held
        held = time, frame
    if held is not None:
        yield held


def _track(path: str, start: float, end: float | None) -> tuple[Track, int]:
    from avp.media.follower import Follower

    times, points = [], []
    with Container(path) as file:
        file.stream("video")
        follower = Follower()
        for time, frame in video_frames(file, start, end):
            times.append(time)
            points.append(follower.locate(time, frame))
    if not times:
        raise BadFileError(path, f"it has no pictures from {start:g} s")
    return Track(np.array(times), np.stack(points)), follower.faces
