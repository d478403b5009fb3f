import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.recordings import face_at, voice, write, write_landmarks, write_sound

from avp import BadFileError, Clip, Media
from avp.media import stream_version

TIMES = np.arange(100) / 25


def media(path, **clip):
    found = Media(Clip("a", landmarks=str(path), **clip))
    _ = found.face
    return found


def assert_drifts_with_time(track, start=0.0):
    expected = [face_at(time + start) for time in track.times[~track.lost]]
    np.testing.assert_allclose(track.points[~track.lost], expected, atol=1e-3)


@pytest.mark.parametrize("separator", [", ", ",", ";", "\t"])
def test_a_header_with_or_without_spaces_gives_the_same(separator):
    track = media(write_landmarks("a.csv", TIMES, separator=separator)).face
    np.testing.assert_allclose(track.times, TIMES)
    assert_drifts_with_time(track)


def test_20_points_are_the_papers_own_and_68_map_to_them():
    chosen = [17, 21, 22, 26, 36, 37, 39, 41, 42, 44, 45, 46, 30, 31, 35, 48, 51, 54, 57, 8]
    few = media(write_landmarks("a.csv", TIMES, [face_at(time)[chosen] for time in TIMES])).face
    many = media(write_landmarks("b.csv", TIMES)).face
    assert few.points.shape == (100, 20, 2)
    np.testing.assert_array_equal(few.paper_points(), many.paper_points())


@given(st.floats(0, 2), st.floats(0.03, 1), st.sampled_from([25, 29.97, None]))
def test_a_span_is_covered_on_its_own_clock_at_any_frame_rate(start, length, rate):
    steps = np.full(100, 1 / rate) if rate else np.random.default_rng(0).uniform(0.02, 0.1, 100)
    path = write_landmarks(f"{rate}.csv", np.cumsum(steps) - steps[0])
    track = media(path, start=start, end=start + length).face
    assert track.times[0] <= 0 < track.times[1]
    assert track.times[-2] < length + 1e-9 and length - 1e-9 <= track.times[-1]
    assert_drifts_with_time(track, start)


def test_a_short_gap_is_bridged_and_a_long_one_reported():
    found = media(write_landmarks("a.csv", TIMES, failed=[10, 11, 12, *range(50, 70)]))
    assert np.flatnonzero(found.face.lost).tolist() == list(range(50, 70))
    assert_drifts_with_time(found.face)
    assert found.notes == ["a.csv: the face is lost for 20% of the clip."]


def test_absent_rows_and_a_track_that_stops_early_are_gaps():
    path = write_landmarks("a.csv", np.delete(TIMES[:75], range(25, 50)))
    track = media(path, audio=write_sound("a.wav", voice(4))).face
    lost = np.interp([0.5, 1.5, 2.5, 3.5], track.times, track.lost)
    assert lost.tolist() == [0, 1, 0, 1]


def test_of_two_faces_the_larger_is_followed_whatever_the_order_of_rows():
    rng, faces = np.random.default_rng(0), []
    for time in TIMES:
        faces += list(rng.permutation([face_at(time), face_at(0) / 2 + 400]))
    found = media(write_landmarks("a.csv", np.repeat(TIMES, 2), faces))
    assert len(found.face.times) == 100 and not found.face.lost.any()
    assert_drifts_with_time(found.face)
    assert "several faces" in found.notes[0]


def test_a_video_offset_moves_the_face_and_the_cache_key():
    path, sound = write_landmarks("a.csv", TIMES), write_sound("a.wav")
    found = media(path, audio=sound, start=0.2, end=0.8, meta={"video_offset": "1.5"})
    assert_drifts_with_time(found.face, 1.7)
    assert stream_version(found.clip, "face") != stream_version(Clip("a", landmarks=path), "face")


def test_a_rewritten_table_is_read_again():
    assert len(media(write_landmarks("a.csv", TIMES)).face.times) == 100
    assert len(media(write_landmarks("a.csv", TIMES[:9])).face.times) == 9


def test_each_kind_of_bad_table_gives_its_cause():
    causes = {
        write("a.csv", "frame, timestamp, AU01_r\n1, 0, 0.5\n"): "lacks the columns x_0, y_0",
        write_landmarks("b.csv", TIMES * 1000): "cannot be seconds",
        write_landmarks("c.csv", TIMES * 0): "cannot be seconds",
        write_landmarks("d.csv", TIMES, failed=range(100)): "no face was found",
    }
    for path, cause in causes.items():
        with pytest.raises(BadFileError, match=cause):
            media(path)
    with pytest.raises(BadFileError, match="before the clip starts"):
        media(write_landmarks("e.csv", TIMES), start=9, end=10)


def test_real_openface_files(data):
    pandas, folder = pytest.importorskip("pandas"), data / "formats/landmarks"
    table = pandas.read_csv(folder / "openface2.csv", skipinitialspace=True)
    track = media(folder / "openface2.csv").face
    np.testing.assert_allclose(track.times, table["timestamp"])
    np.testing.assert_allclose(track.points[:, :, 1], table[[f"y_{n}" for n in range(68)]], 1e-6)
    with pytest.raises(BadFileError, match=r"100 frames claim 0\.099 s"):
        media(folder / "openface1-bad-timestamps.csv")
    with pytest.raises(BadFileError, match="still image"):
        media(folder / "takeo.pts")
