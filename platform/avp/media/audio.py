"""Sound from any recording, as mono at 16 kHz."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from avp.arrays import Floats
from avp.errors import BadFileError
from avp.filetypes import VIDEO_SUFFIXES
from avp.textfiles import blaming

SAMPLE_RATE = 16_000
VERSION = 1
MIN_SECONDS = 0.005
MAX_CLIP_SECONDS = 4 * 3600
OVERRUN = 0.1
"""How far a span may run past the end of its recording, as rounded annotations do."""
BLOCK_FRAMES = 2**18

_CONTAINERS = (*VIDEO_SUFFIXES, ".m4a", ".aac", ".wma", ".amr")
_SHORTFALL = re.compile(r"^\s*(?:data|SSND|Data Size)\s*: (\d+) \(should be (\d+)\)", re.MULTILINE)
_UNKNOWN_SIZES = range(0x7FFF_0000, 0x8000_0100), range(0xFFFF_0000, 0x1_0000_0000)


def read_audio(path: str, start: float | None = None, end: float | None = None) -> Floats:
    """A span of a recording, as float32."""
    samples = bytearray()  # It grows in place, so a long recording is held only once.
    for block in audio_blocks(path, start or 0.0, end):
        samples += np.ascontiguousarray(block, np.float32).data
        if len(samples) > 4 * MAX_CLIP_SECONDS * SAMPLE_RATE:
            raise BadFileError(path, "the clip is over the limit of 4 hours; give it spans")
    signal = np.frombuffer(samples, np.float32)
    if len(signal) < MIN_SECONDS * SAMPLE_RATE:
        length = f"{1000 * len(signal) / SAMPLE_RATE:.1f} ms"
        raise BadFileError(path, f"its audio is only a few samples long ({length})")
    return signal


def audio_blocks(path: str, start: float, end: float | None) -> Iterator[Floats]:
    """A span as 16 kHz mono blocks of any size."""
    sound = open_sound(path)
    if sound is None:
        from avp.media.container import Container

        with Container(path) as container:
            yield from _resampled(path, container.sound(start, end), container.sample_rate)
    else:
        with sound:
            yield from _resampled(path, _sound_blocks(path, sound, start, end), sound.samplerate)


def open_sound(path: str) -> Any:
    """An open ``SoundFile``, or ``None`` for a container that only FFmpeg reads."""
    with blaming(path), Path(path).open("rb") as file:
        magic = file.read(12)
    if not magic:
        raise BadFileError(path, "it is empty")
    # Phones and browsers save MP4 and WebM under any name.
    if path.lower().endswith(_CONTAINERS) or magic[4:8] == b"ftyp" or magic[:4] == b"\x1aE\xdf\xa3":
        return None
    import soundfile

    try:
        sound = soundfile.SoundFile(path)
    except soundfile.LibsndfileError as error:
        raise BadFileError(path, f"it is not readable audio ({_cause(error)})") from None
    if sound.format == "MP3" and not _states_length(path):
        sound.close()
        return None
    if _is_cut_short(path, sound):
        sound.close()
        raise BadFileError(path, "it is truncated: it ends before its header says")
    return sound


def check_span(path: str, start: float, end: float | None, length: float) -> None:
    """Refuse a span that a recording of ``length`` seconds does not hold."""
    if (start and start >= length) or (end is not None and end > length + OVERRUN):
        span = f"from {start:g} s" + ("" if end is None else f" to {end:g} s")
        raise BadFileError(path, f"it lasts {length:.3f} s, so it has no span {span}")


def _is_cut_short(path: str, sound: Any) -> bool:
    """libsndfile reads half a file without an error, and says so only in its log."""
    if sound.format == "FLAC":
        return False
    if sound.format == "OGG":
        with Path(path).open("rb") as file:
            file.seek(max(file.seek(0, 2) - 2**17, 0))
            page = file.read().rpartition(b"OggS\0")[2]
        size = 22 + page[21] + sum(page[22 : 22 + page[21]]) if len(page) > 21 else 2**17
        return len(page) < size or not page[0] & 4
    if sound.format == "NIST":
        with Path(path).open("rb") as file:
            count = re.search(rb"sample_count -i (\d+)", file.read(1024))
        return count is not None and int(count[1]) > sound.frames
    log = sound.extra_info
    if sound.format in ("RF64", "W64"):
        sizes = re.search(r"(?:Riff size|riff) : (\d+) \(should be (\d+)\)", log)
    else:
        sizes = _SHORTFALL.search(log)
    # A recorder that writes to a pipe cannot go back to fill in the size.
    return bool(
        sizes
        and int(sizes[1]) > int(sizes[2]) + 8
        and not any(int(sizes[1]) in unknown for unknown in _UNKNOWN_SIZES)
    )


def _sound_blocks(path: str, sound: Any, start: float, end: float | None) -> Iterator[Floats]:
    import soundfile

    rate = sound.samplerate
    check_span(path, start, end, sound.frames / rate)
    position = round(start * rate)
    stop = sound.frames if end is None else min(round(end * rate), sound.frames)
    mix = np.full(sound.channels, 1 / sound.channels, np.float32)
    try:
        if position:
            sound.seek(position)
        while position < stop:
            block = sound.read(min(BLOCK_FRAMES, stop - position), dtype="float32")
            if not len(block):
                lengths = f"{position / rate:.2f} s of the {sound.frames / rate:.2f} s"
                raise BadFileError(path, f"it is truncated: it holds {lengths} in its header")
            position += len(block)
            yield block if block.ndim == 1 else block @ mix
    except soundfile.LibsndfileError as error:
        raise BadFileError(path, f"it is truncated or damaged ({_cause(error)})") from None


def _states_length(path: str) -> bool:
    """Whether an MP3 has a frame count; without one, libsndfile guesses where to stop."""
    with Path(path).open("rb") as file:
        tag = file.read(10)
        size = sum(byte << 7 * place for place, byte in enumerate(tag[:5:-1]))
        file.seek(10 + size if tag.startswith(b"ID3") else 0)
        return re.search(rb"Xing|Info|VBRI", file.read(256)) is not None


def _resampled(path: str, blocks: Iterable[Floats], rate: int) -> Iterator[Floats]:
    resampler = None
    if rate != SAMPLE_RATE:
        import soxr

        if not 1000 <= rate <= 768_000:
            raise BadFileError(path, f"its sample rate of {rate} Hz is outside 1 to 768 kHz")
        resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
    for block in blocks:
        if not np.isfinite(block).all():
            raise BadFileError(path, "it holds samples that are not finite (NaN or infinity)")
        yield resampler.resample_chunk(block) if resampler else block
    if resampler:
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def _cause(error: Any) -> str:
    return str(error.error_string).removeprefix("Error : ").rstrip(".").lower() or "decoding failed"
