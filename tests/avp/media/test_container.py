import sys
from pathlib import Path

import numpy as np
import pytest
from tests.recordings import voice, write, write_video

from avp import BadFileError, Clip, InputError, Media
from avp.media import duration
from avp.media.container import Container

av = pytest.importorskip("av")

INSTANT = 2.4
STEADY = np.arange(100) / 25
# 50 frames a second and then 10, so that counting frames would put the flash elsewhere.
VARIABLE = np.concatenate([np.arange(50) / 50, 1 + np.arange(30) / 10])
WHOLE, LATE, GAP = [(0, 4)], [(0.7, 4)], [(0, 1.024), (1.9, 4)]


def flash_and_click(name, times=STEADY, stretches=WHOLE, rotation=0, **options):
    """The flash lights only the top left of the upright picture."""
    pictures, sounds = [], []
    for time in times:
        upright = np.zeros((48, 64, 3), np.uint8)
        upright[:24, :32] = 255 * (abs(time - INSTANT) < 1e-6)
        pictures.append((time, np.rot90(upright, -rotation // 90)))
    for start, end in stretches:
        time = start + np.arange(round((end - start) * 48000)) / 48000
        sounds.append((start, np.exp(-(((time - INSTANT) / 0.002) ** 2)) * np.cos(6000 * time) / 2))
    return write_video(name, pictures, sounds, rotation, **options)


def moments(path, start=None, end=None):
    audio = Media(Clip("a", video=path, start=start, end=end)).audio
    with Container(path) as file:
        lit = [(image[:20, :28].mean(), t) for t, image, _ in file.pictures(start or 0, end, 640)]
    assert max(lit)[0] > 200
    return max(lit)[1], (start or 0) + np.abs(audio).argmax() / 16000


@pytest.mark.parametrize("span", [(None, None), (2.1, 2.9)])
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.mov"])
@pytest.mark.parametrize(
    "awkward",
    [
        {"times": VARIABLE},
        {"stretches": LATE},
        {"stretches": GAP},
        {"rotation": 90},
        {"rotation": 180, "times": VARIABLE, "stretches": [(0.3, 1.324), (1.9, 4)]},
        {"rotation": -90, "times": STEADY[10:]},
    ],
    ids=["variable", "late", "gap", "turned", "all", "late-video"],
)
def test_a_flash_and_a_click_line_up(awkward, name, span):
    flash, click = moments(flash_and_click(name, **awkward), *span)
    assert flash == pytest.approx(INSTANT, abs=0.025)
    assert click == pytest.approx(flash, abs=0.02)


@pytest.mark.parametrize(
    ("name", "codecs"),
    [
        ("a.avi", ("mpeg4", "pcm_s16le")),
        ("a.mpg", ("mpeg1video", "mp2")),
        ("a.ts", ("mpeg2video", "aac")),
        ("a.webm", ("libvpx", "libopus")),
    ],
)
def test_seeking_finds_the_same_instant_in_other_containers(name, codecs):
    path = flash_and_click(name, codecs=codecs)
    flash, click = moments(path)
    assert click == pytest.approx(flash, abs=0.02)
    assert moments(path, 2.1, 2.9) == pytest.approx((flash, click), abs=0.003)


def test_a_span_has_its_full_length_where_the_sound_has_none():
    path = flash_and_click("a.mkv", stretches=[(1, 3)])
    for start, end in [(0.2, 0.7), (0.5, 1.5), (2.5, 3.8), (3.5, 3.9)]:
        audio = Media(Clip("a", video=path, start=start, end=end)).audio
        assert len(audio) == round((end - start) * 16000)
    with pytest.raises(BadFileError, match="has no span from 5 s"):
        _ = Media(Clip("a", video=path, start=5, end=6)).audio


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("a.mp4", {"movflags": "faststart"}),
        ("a.mkv", {}),
        ("a.avi", {"codecs": ("mpeg4", "pcm_s16le")}),
    ],
)
def test_half_a_video_is_refused(name, options):
    noise = np.random.default_rng(0).integers(0, 255, (100, 48, 64, 3), np.uint8)
    pictures = list(zip(STEADY, noise, strict=True))
    path = Path(write_video(name, pictures, [(0, voice(4, 48000))], **options))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(BadFileError, match="truncated"):
        _ = Media(Clip("a", video=str(path))).audio


def test_a_missing_stream_and_a_file_that_is_no_video_are_named():
    with pytest.raises(BadFileError, match="no audio stream"):
        _ = Media(Clip("a", video=flash_and_click("a.mp4", stretches=[]))).audio
    with pytest.raises(BadFileError, match="not a recording"):
        duration(write("b.mp4", "<html>Not found</html>"))


def test_without_the_extra_the_error_gives_the_command(monkeypatch):
    path = flash_and_click("a.mp4")
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(InputError, match=r"pip install .*\[video\]"):
        duration(path)


def test_real_videos_give_every_frame_at_its_time(data):
    for path in sorted((data / "formats/video").iterdir()):
        with av.open(str(path)) as reference:
            times = [frame.time for frame in reference.decode(video=0)]
        with Container(str(path)) as file:
            assert [time for time, *_ in file.pictures(0, None, 64)] == times
        if "no-audio" not in path.name:
            with av.open(str(path)) as reference:
                *_, last = reference.decode(audio=0)
            length = len(Media(Clip("a", video=str(path))).audio) / 16000
            assert length == pytest.approx(last.time + last.samples / last.rate, abs=0.02)
