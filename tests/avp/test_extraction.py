import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

import avp
from avp.extraction import extract_views
from avp.view_sources import FrameFiles
from avp.workers import Workers

pytestmark = pytest.mark.usefixtures("own_cache")
CALLS = []


@dataclass(frozen=True)
class Peak(avp.Extractor):
    name = "peak"
    gain: float = 1.0

    def extract(self, media):
        CALLS.append(media.clip.id)
        return avp.Rows(np.array([[self.gain * media.audio.max()]]))


def record(name, level):
    soundfile.write(name, np.full(1600, level), 16000, subtype="FLOAT")
    return avp.Clip(name, audio=str(Path(name).absolute()))


@pytest.fixture
def clips():
    return [record(f"{n}.wav", n / 8) for n in range(1, 5)]


def peaks(clips, extractor=None, **options):
    """The view's values, and the clips that had to be computed."""
    CALLS.clear()
    features = extract_views(clips, {"peak": extractor or Peak()}, Workers(1), **options)
    return (8 * features.views()["peak"].values[:, 0]).tolist(), sorted(CALLS)


def test_clips_are_computed_once_whatever_their_order_company_or_place(clips):
    assert peaks(clips[:3]) == ([1, 2, 3], ["1.wav", "2.wav", "3.wav"])
    assert peaks(clips[::-1]) == ([4, 3, 2, 1], ["4.wav"])
    moved = replace(clips[1], id="moved", audio=shutil.copy("2.wav", "moved.wav"))
    assert peaks([moved, clips[1]]) == ([2, 2], [])


def test_a_changed_file_span_setting_or_version_is_computed_again(clips, monkeypatch):
    peaks(clips)
    record("2.wav", 7 / 8)
    assert peaks(clips) == ([1, 7, 3, 4], ["2.wav"])
    assert peaks([replace(clips[0], start=0.0, end=0.05)])[1] == ["1.wav"]
    assert peaks(clips[:1], Peak(gain=2)) == ([2], ["1.wav"])
    monkeypatch.setattr(Peak, "version", 2)
    assert peaks(clips[:1])[1] == ["1.wav"]


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[:-5], lambda b: b"\x01" + b[1:], lambda b: b[:-12] + b"\xff" * 12],
    ids=["emptied", "cut short", "one bit", "its tail"],
)
def test_a_damaged_entry_is_made_again(clips, own_cache, damage):
    peaks(clips)
    (pack,) = own_cache.rglob("*.pack")
    pack.write_bytes(damage(pack.read_bytes()))
    assert peaks(clips)[0] == [1, 2, 3, 4]
    assert peaks(clips) == ([1, 2, 3, 4], [])


def test_one_message_lists_every_bad_file_and_skip_bad_records_them(clips):
    Path("1.wav").write_bytes(b"")
    Path("2.wav").write_text("not audio")
    Path("3.wav").unlink()
    with pytest.raises(avp.InputError, match="3 of 4 clips") as raised:
        peaks(clips)
    assert all(f"{n}.wav" in str(raised.value) for n in (1, 2, 3))
    features = extract_views(clips, {"peak": Peak()}, Workers(1), skip_bad=True)
    assert (features.clips, list(features.skipped)) == ((clips[3],), ["1.wav", "2.wav", "3.wav"])


def test_cached_features_are_mapped_not_loaded(clips):
    values = extract_views(clips, {"peak": Peak()}, Workers(1)).views()["peak"].values
    assert not values.flags.writeable
    assert not values.flags.owndata


def test_feature_files_are_matched_by_column_name():
    clips = []
    for name, text in (("a", "x,y\n1,2"), ("b", "Y,X\n4,3"), ("c", "x,z\n5,6")):
        Path(f"{name}.csv").write_text(text)
        clips.append(avp.Clip(name, features={"v": f"{name}.csv"}))
    features = extract_views(clips, {"v": FrameFiles.like("v", clips)}, Workers(1), skip_bad=True)
    assert features.views()["v"].values.tolist() == [[1, 2], [3, 4]]
    assert "not those of the view" in features.skipped["c"]
