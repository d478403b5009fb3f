"""Read every file of a clip, and keep the few numbers that the checks need."""

import contextlib
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from avp.arrays import Floats
from avp.clips import Clip
from avp.errors import BadFileError, InputError
from avp.hashing import digest
from avp.media import SAMPLE_RATE, Media, stream_files
from avp.media.landmarks import read_landmarks
from avp.media.probing import probe
from avp.media.track import frame_step
from avp.precomputed import column_names, read_frames
from avp.tables import column_key

ENVELOPE_PARTS = 32
SILENCE_DB = -90.0


@dataclass
class Inspection:
    """What was found in one clip; ``None`` for whatever it lacks."""

    bad: list[tuple[str, str]] = field(default_factory=list)
    """Each unusable file with its cause."""
    seconds: float | None = None
    sample_rate: int | None = None
    loudness: float | None = None
    """The RMS level, in decibels below full scale."""
    content: str | None = None
    """A hash of the decoded signal."""
    envelope: Floats | None = None
    lengths: tuple[float, float] | None = None
    """Of the whole files of sound and of pictures."""
    face_lost: float | None = None
    """The share of frames."""
    several_faces: bool = False
    untracked: str | None = None
    """Why its video could not be searched for a face, when the file is not to blame."""
    columns: dict[str, tuple[int, str]] = field(default_factory=dict)
    """For each precomputed view, the number of its columns and a hash of their names."""

    @property
    def silent(self) -> bool:
        return self.loudness is not None and self.loudness <= SILENCE_DB


def inspect_clips(task: tuple[Sequence[Clip], bool]) -> list[Inspection]:
    """A worker's task: some clips, and whether to track the faces in their videos."""
    clips, tracking = task
    return [_inspect(clip, tracking) for clip in clips]


def _inspect(clip: Clip, tracking: bool) -> Inspection:
    media, found = Media(clip), Inspection()
    if stream_files(clip, "audio"):
        with _recording(found):
            _listen(media, found)
    if stream_files(clip, "face"):
        with _recording(found):
            _compare_lengths(clip, found)
        if clip.landmarks or tracking:
            with _recording(found):
                _watch(media, found)
    for view, path in clip.features.items():
        with _recording(found):
            read_frames(path, clip.start, clip.end)
            names = column_names(path)
            found.columns[view] = len(names), digest(sorted(map(column_key, names)))
    return found


@contextlib.contextmanager
def _recording(found: Inspection) -> Iterator[None]:
    try:
        yield
    except BadFileError as error:
        found.bad.append((error.path, error.cause))


def _listen(media: Media, found: Inspection) -> None:
    audio = media.audio
    parts = np.array_split(audio, ENVELOPE_PARTS)
    energies = np.array([float(np.einsum("i,i", part, part, dtype=np.float64)) for part in parts])
    found.seconds = len(audio) / SAMPLE_RATE
    found.sample_rate = probe(stream_files(media.clip, "audio")[0]).sample_rate
    found.loudness = float(10 * np.log10(max(energies.sum() / len(audio), 1e-12)))
    found.content = hashlib.sha256(audio.data).hexdigest()
    found.envelope = np.sqrt(energies).astype(np.float32)


def _compare_lengths(clip: Clip, found: Inspection) -> None:
    if clip.landmarks:
        times = read_landmarks(clip.landmarks)[0].times
        pictures: float | None = float(times[-1]) + frame_step(times)
    elif (pictures := probe(clip.video or "").video) is None:
        raise BadFileError(clip.video, "it has no video stream")
    if found.seconds is not None and pictures is not None:
        found.lengths = probe(stream_files(clip, "audio")[0]).audio or 0.0, pictures


def _watch(media: Media, found: Inspection) -> None:
    try:
        track = media.face
    except BadFileError:
        raise
    except InputError as missing_extra:
        found.untracked = str(missing_extra)
        return
    found.face_lost = float(track.lost.mean())
    found.several_faces = media.faces > 1
    if found.seconds is None:
        found.seconds = float(track.times[-1] - track.times[0])
        found.content = hashlib.sha256(track.points.data).hexdigest()
