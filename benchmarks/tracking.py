"""Time face tracking against a plain loop, and measure its memory on a long recording.

    python benchmarks/tracking.py VIDEO_FOLDER [--copies 8] [--minutes 60]

Each figure comes from a fresh process with an empty cache, and includes its start-up. The folder
is made of copies of the given videos, and the long recording of the first one, over and over.
"""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import psutil

import avp
from avp.media import duration

# What the examples of PyAV and MediaPipe add up to, with the same mesh as avp's.
PLAIN_LOOP = """
import pathlib, sys
import av, mediapipe, numpy
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    track = []
    with av.open(str(path)) as file, mediapipe.solutions.face_mesh.FaceMesh(refine_landmarks=True) as mesh:
        for frame in file.decode(video=0):
            for face in mesh.process(frame.to_ndarray(format="rgb24")).multi_face_landmarks or ():
                track.append(numpy.array([(point.x, point.y) for point in face.landmark]))
"""  # noqa: E501


def measure(*arguments: object, scratch: Path) -> tuple[float, float]:
    """The seconds that a Python process takes, and the peak megabytes of it and its workers."""
    environment = os.environ | {"AVP_CACHE": tempfile.mkdtemp(dir=scratch)}
    began, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        command = [sys.executable, *map(str, arguments)]
        process = psutil.Popen(command, env=environment, stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read().decode(errors="replace"))
    return time.perf_counter() - began, peak / 1e6


def export(source: Path, views: str, scratch: Path) -> tuple[float, float]:
    arguments = ("features", f"folders:{source}", "--views", views, "-o", scratch / "out.npz")
    return measure("-m", "avp", *arguments, scratch=scratch)


def repeat(video: Path, target: Path, seconds: float) -> None:
    """Write a video's packets again and again, without encoding them anew."""
    period = duration(video) + 0.05
    with av.open(str(target), "w") as output:
        streams = {}
        for turn in range(int(seconds / period) + 1):
            with av.open(str(video)) as file:
                wanted = [file.streams.video[0], file.streams.audio[0]]
                streams = streams or {s.index: output.add_stream_from_template(s) for s in wanted}
                for packet in (p for p in file.demux(wanted) if p.dts is not None):
                    shift = round(turn * period / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = streams[packet.stream.index]
                    output.mux(packet)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("videos", type=Path, help="a folder of videos with faces and sound")
    parser.add_argument("--copies", type=int, default=8, help="copies of each video")
    parser.add_argument("--minutes", type=float, default=60, help="0 skips the long recording")
    options = parser.parse_args()
    videos = [file for file in sorted(options.videos.iterdir()) if avp.is_video(file)]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (folder := scratch / "videos").mkdir()
        for copy in range(options.copies):
            for video in videos:
                with Path(shutil.copyfile(video, folder / f"{copy}-{video.name}")).open(
                    "ab"
                ) as file:
                    file.write(bytes(copy))  # The cache would take identical files for one.
        plain, _ = measure("-c", PLAIN_LOOP, folder, scratch=scratch)
        own, _ = export(folder, "face", scratch)
        count = options.copies * len(videos)
        print(f"{count} videos: plain loop {plain:.1f} s, avp {own:.1f} s, {plain / own:.2f} times")
        if options.minutes:
            repeat(videos[0], scratch / "long.mp4", 60 * options.minutes)
            seconds, peak = export(scratch / "long.mp4", "mfcc,face", scratch)
            print(
                f"{options.minutes:g} minutes, mfcc and face: {seconds:.0f} s, peak {peak:.0f} MB"
            )


if __name__ == "__main__":
    main()
