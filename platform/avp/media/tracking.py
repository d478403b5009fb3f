"""Facial points from the frames of a video, cached."""

from __future__ import annotations

import zipfile

import numpy as np

from avp.errors import NoFaceError
from avp.hashing import digest, file_hash
from avp.locations import cache_folder, replacing
from avp.media.container import Container
from avp.media.follower import Follower
from avp.media.mesh import shared_mesh
from avp.media.track import Track
from avp.workers import spare_cores

VERSION = "mediapipe 0.10.14, tracker 1"
LONGEST_SIDE = 1280
"""Larger pictures are shrunk first, since the mesh sees only 192 pixels of the face."""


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


def _track(path: str, start: float, end: float | None) -> tuple[Track, int]:
    times, points = [], bytearray()
    with Container(path) as file:
        file.stream("video")
        follower = Follower(shared_mesh())
        for time, image, scale in file.pictures(start, end, LONGEST_SIDE, spare_cores()):
            times.append(time)
            points += (follower.locate(time, image) * scale).astype(np.float32).tobytes()
    if not times:
        raise NoFaceError(path, f"it has no pictures from {start:g} s")
    track = Track(np.array(times), np.frombuffer(points, np.float32).reshape(len(times), -1, 2))
    return track, follower.faces
