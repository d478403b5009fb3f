"""Time face tracking against a plain loop, and measure its memory on a long recording.

    python benchmarks/tracking.py --data DATA [--only many-videos long-video]

Each figure comes from a fresh process with an empty cache, and includes its start-up. The folder
is made of copies of RAVDESS's videos, and the long recording of the first one, over and over.
"""

import sys
import tempfile
from pathlib import Path

import av
from harness import AVP, Measured, measure, run_parts, show_ratio

import avp
from avp.media import duration

COPIES = 16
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


def export(source: Path, views: str, scratch: Path, memory: bool = False) -> Measured:
    arguments = ("features", f"folders:{source}", "--views", views, "-o", scratch / "out.npz")
    return measure(*AVP, *arguments, cache=tempfile.mkdtemp(dir=scratch), memory=memory)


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


def many_videos(data: Path, scratch: Path) -> None:
    (folder := scratch / "videos").mkdir()
    for copy in range(COPIES):
        for video in videos_of(data):
            twin = folder / f"{copy}-{video.name}"
            # The cache would take identical files for one.
            twin.write_bytes(video.read_bytes() + bytes(copy))
    plain = measure(sys.executable, "-c", PLAIN_LOOP, folder).seconds
    work = f"Tracking {COPIES * len(videos_of(data))} videos"
    show_ratio(work, export(folder, "face", scratch).seconds, plain, "a plain loop", 1.5)


def long_video(data: Path, scratch: Path) -> None:
    repeat(videos_of(data)[0], scratch / "long.mp4", 3600)
    seconds, megabytes, *_ = export(scratch / "long.mp4", "mfcc,face", scratch, memory=True)
    print(f"One hour of video, mfcc and face: {seconds:.0f} s, {megabytes:.0f} MB (target 1,000)")


def videos_of(data: Path) -> list[Path]:
    return [file for file in sorted((data / "ravdess/video").iterdir()) if avp.is_video(file)]


if __name__ == "__main__":
    run_parts(__doc__, [many_videos, long_video])
