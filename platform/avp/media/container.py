"""Sound and pictures from a video container. Both are placed by their time stamps, never counted.

Time 0 is the start of the earliest stream, as in a player.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from avp.arrays import Floats
from avp.errors import BadFileError, require
from avp.media.audio import BLOCK_FRAMES, check_span
from avp.numerals import parse_seconds

JITTER = 0.015
"""Audio time stamps closer than this to the running count are rounding, not a gap."""
PREROLL = 0.25
"""Audio decoders need a few frames after a seek before their output is right."""
SHORTFALL = 0.5
MAX_GAP_SECONDS = 3600


class Container:
    """An open video or compressed audio file."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._av = require("av", extra="video")
        try:
            self._file = self._open()
        except FileNotFoundError:
            raise BadFileError(path, "no such file") from None
        except self._av.FFmpegError as error:
            cause = f"it is truncated or is not a recording ({error.strerror})"
            raise BadFileError(path, cause) from None
        if self._file.format.name == "avi" and _is_cut_short(path):
            self._file.close()
            raise BadFileError(path, "it is truncated: it ends before its header says")
        self._origin: float = max(self._file.start_time or 0, 0) / self._av.time_base

    def _open(self) -> Any:
        # A relative name with a colon would be taken for a URL, and a playlist could name one.
        name, options = str(Path(self.path).absolute()), {"protocol_whitelist": "file"}
        return self._av.open(name, container_options=options, metadata_errors="ignore")

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._file.close()
        if isinstance(error, self._av.FFmpegError):
            raise BadFileError(
                self.path, f"it is truncated or damaged ({error.strerror})"
            ) from None

    def find(self, kind: str) -> Any:
        """The first ``audio`` or ``video`` stream that can be decoded, leaving out cover art."""
        cover = self._av.stream.Disposition.attached_pic
        streams = getattr(self._file.streams, kind)
        return next((s for s in streams if s.codec_context and not s.disposition & cover), None)

    def stream(self, kind: str) -> Any:
        if (stream := self.find(kind)) is None:
            raise BadFileError(self.path, f"it has no {kind} stream")
        return stream

    @property
    def sample_rate(self) -> int:
        return int(self.stream("audio").rate)

    def end(self, kind: str) -> float:
        """When a stream ends. Browsers record files that do not say, so those are scanned."""
        stream = self.stream(kind)
        if (stated := self._stated_end(stream)) is not None:
            return stated
        with self._open() as file:
            packets = (p for p in file.demux(file.streams[stream.index]) if p.pts is not None)
            ticks = max((p.pts + (p.duration or 0) for p in packets), default=0)
        return float(ticks * stream.time_base) - self._origin

    def duration(self) -> float:
        """When the last stream ends."""
        ends = [self.end(kind) for kind in ("audio", "video") if self.find(kind) is not None]
        if not ends:
            raise BadFileError(self.path, "it has no audio or video stream")
        return max(ends)

    def frames(self, kind: str, start: float, end: float | None) -> Iterator[tuple[float, Any]]:
        """Decoded frames and their times, from one at or before ``start`` to one past ``end``."""
        stream = self.stream(kind)
        time, reached = 0.0, None
        for frame in self._decode_from(stream, start - PREROLL * (kind == "audio")):
            if frame.time is not None:
                time = frame.time - self._origin
            yield time, frame
            if end is not None and time >= end:
                return
            if kind == "audio":
                time += frame.samples / frame.sample_rate
            else:
                time += float((frame.duration or 0) * stream.time_base)
            reached = time
        stated = self._stated_end(stream)
        if reached is not None and stated is not None and reached < stated - SHORTFALL:
            lengths = f"{reached:.2f} s of the {stated:.2f} s"
            raise BadFileError(self.path, f"it is truncated: it holds {lengths} in its header")
        if reached is None and (stated is None or start < stated):
            raise BadFileError(self.path, f"it is truncated: it has no {kind} from {start:g} s")
        # A span may outlast one stream, but not the recording.
        if max(start, end or 0) > (reached or 0):
            check_span(self.path, start, end, self.duration())

    def sound(self, start: float, end: float | None) -> Iterator[Floats]:
        """Mono blocks at ``sample_rate``, with silence wherever the stream has no sound."""
        rate = self.sample_rate
        cursor, stop = round(start * rate), None if end is None else round(end * rate)
        expected: int | None = None
        held: list[Floats] = []
        sent = cursor
        for time, frame in self.frames("audio", start, end):
            if frame.sample_rate != rate:
                raise BadFileError(self.path, f"its sample rate changes at {time:.2f} s")
            place = round(time * rate)
            if expected is not None and abs(place - expected) <= JITTER * rate:
                place = expected
            expected = place + frame.samples
            if (gap := (place if stop is None else min(place, stop)) - cursor) > 0:
                if gap > MAX_GAP_SECONDS * rate:
                    raise BadFileError(
                        self.path, f"its clock jumps by over an hour at {time:.0f} s"
                    )
                yield from itertools.chain(_joined(held), _silence(gap))
                cursor += gap
            last = expected if stop is None else min(expected, stop)
            if last > cursor:
                held.append(_mono(frame)[cursor - place : last - place])
                cursor = last
            if cursor - sent >= BLOCK_FRAMES:
                yield from _joined(held)
                sent = cursor
        yield from _joined(held)
        if stop is not None and cursor < stop:
            yield from _silence(stop - cursor)

    def pictures(
        self, start: float, end: float | None, longest: int, threads: int = 1
    ) -> Iterator[tuple[float, NDArray[np.uint8], float]]:
        """The RGB pictures that cover a span, upright and with square pixels.

        Each comes with its time, and the factor by which it was shrunk to fit ``longest``.
        """
        stream = self.stream("video")
        stream.thread_type, stream.thread_count = "AUTO", threads
        aspect = float(stream.sample_aspect_ratio or 1)
        # Each frame's own converter would be set up anew, which costs more than tracking it.
        converter = self._av.video.reformatter.VideoReformatter()
        for time, frame in self._covering(start, end):
            scale = max(frame.width * aspect / longest, frame.height / longest, 1.0)
            width, height = round(frame.width * aspect / scale), round(frame.height / scale)
            image = converter.reformat(frame, width, height, "rgb24").to_ndarray()
            yield time, np.ascontiguousarray(np.rot90(image, round(frame.rotation / 90))), scale

    def _covering(self, start: float, end: float | None) -> Iterator[tuple[float, Any]]:
        held, latest = None, -np.inf
        for time, frame in self.frames("video", start, end):
            if time > latest:
                if held is not None and time > start:
                    yield held
                held, latest = (time, frame), time
        if held is not None:
            yield held

    def _stated_end(self, stream: Any) -> float | None:
        if stream.duration:
            ticks = (stream.start_time or 0) + stream.duration
            # Raw streams only have a guess made from their bit rate.
            raw = self._file.format.name in ("aac", "amr", "mp3")
            return None if raw else float(ticks * stream.time_base) - self._origin
        try:
            return parse_seconds(stream.metadata["DURATION"]) - self._origin
        except (KeyError, ValueError):
            return None

    def _decode_from(self, stream: Any, start: float) -> Iterator[Any]:
        """Some containers seek to after the time asked for, so back off until one does not."""
        if start <= 0:
            return itertools.chain(self._file.decode(stream))
        for back in (0, 1, 4, 16, 64):
            if (target := start - back + self._origin) <= self._origin:
                break
            try:
                self._file.seek(int(target / stream.time_base), stream=stream)
                frames = self._file.decode(stream)
                first = next(frames, None)
            except self._av.FFmpegError:
                continue
            if first is not None and first.time is not None and first.time <= start + self._origin:
                return itertools.chain([first], frames)
        # The old file stays open until the end, since `stream` belongs to it.
        return self._decode_afresh(stream.index)

    def _decode_afresh(self, index: int) -> Iterator[Any]:
        with self._open() as file:
            yield from file.decode(file.streams[index])


def _is_cut_short(avi: str) -> bool:
    """FFmpeg scales an AVI's stated length to the bytes that are there, which hides a cut."""
    with Path(avi).open("rb") as file:
        stated = int.from_bytes(file.read(8)[4:], "little")
        return file.seek(0, 2) < stated < 2**32 - 1


def _mono(frame: Any) -> Floats:
    samples = frame.to_ndarray()
    if not frame.format.is_planar:
        samples = samples.reshape(frame.samples, -1).T
    mono: Floats = samples.mean(axis=0, dtype=np.float32)
    if samples.dtype.kind == "f":
        return mono
    half = np.float32(2.0 ** (8 * samples.itemsize - 1))
    return mono / half - np.float32(samples.dtype.kind == "u")


def _joined(held: list[Floats]) -> Iterator[Floats]:
    if held:
        yield np.concatenate(held)
        held.clear()


def _silence(count: int) -> Iterator[Floats]:
    for done in range(0, count, BLOCK_FRAMES):
        yield np.zeros(min(BLOCK_FRAMES, count - done), np.float32)
