"""Generate the files that the input tests read."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import soundfile


def voice(seconds=1.0, rate=16000, seed=0):
    """A few tones under a wandering envelope; the same signal at any rate."""
    rng, time = np.random.default_rng(seed), np.arange(round(seconds * rate)) / rate
    tones = sum(np.sin(2 * np.pi * hertz * time) for hertz in rng.uniform(150, 2500, 4))
    return (
        0.1 * tones * (1.1 + np.sin(2 * np.pi * rng.uniform(1, 4) * time + rng.uniform(0, 6))) / 2
    )


def write_sound(path, signal=None, rate=16000, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, voice() if signal is None else signal, rate, **options)
    return str(Path(path).absolute())


def write(path, text, encoding="utf-8"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode(encoding))
    return str(Path(path).absolute())


def touch(*paths):
    for path in paths:
        write(path, "")


def face_at(time, points=68):
    """A face 100 pixels wide that drifts right by 10 pixels a second."""
    return np.random.default_rng(0).uniform(100, 200, (points, 2)) + np.array([10 * time, 0])


def write_landmarks(path, times, faces=None, failed=(), separator=", "):
    faces = [face_at(time) for time in times] if faces is None else faces
    names = [f"{axis}_{point}" for axis in "xy" for point in range(len(faces[0]))]
    lines = [separator.join(["frame", "timestamp", "success", *names])]
    for frame, (time, face) in enumerate(zip(times, faces, strict=True)):
        cells = np.zeros(face.size) if frame in failed else face.T.ravel()
        row = [frame + 1, time, int(frame not in failed), *cells]
        lines.append(separator.join(f"{cell:.8g}" for cell in row))
    return write(path, "\n".join(lines) + "\n")


def write_video(path, pictures, sounds=(), rotation=0, codecs=("libx264", "aac"), **options):
    """Mux ``(time, RGB array)`` pictures with ``(time, 48 kHz signal)`` stretches of sound."""
    av = pytest.importorskip("av")
    with av.open(str(path), "w", options=options) as file:
        video = file.add_stream(codecs[0], rate=25)
        video.height, video.width = pictures[0][1].shape[:2]
        video.codec_context.gop_size = 12
        if codecs[0] == "libx264":
            video.options = {"preset": "ultrafast"}
            video.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            video.set_display_rotation(rotation)
        audio = file.add_stream(codecs[1], rate=48000, layout="mono") if sounds else None
        packets = []
        for time, picture in pictures:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.time_base = video.codec_context.time_base or Fraction(1, 25)
            frame.pts = round(time / frame.time_base)
            packets += video.encode(frame)
        packets += video.encode()
        for time, signal in sounds:
            # Whole frames of 1024 samples, so that the encoder keeps each one's time.
            for first in range(0, len(signal) - 1023, 1024):
                samples = signal[None, first : first + 1024].astype(np.float32)
                frame = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
                frame.sample_rate, frame.time_base = 48000, Fraction(1, 48000)
                frame.pts = round(time * 48000) + first
                packets += audio.encode(frame)
        packets += audio.encode() if audio else []
        file.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return str(Path(path).absolute())
