import importlib.util

import numpy as np
import pytest
from tests.recordings import write, write_video

from avp import BadFileError, Clip, Media
from avp.media.container import Container

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("mediapipe"), reason="needs [face]")


def tracked(path, **span):
    return Media(Clip("a", video=str(path), **span)).face


def supplied(path):
    return Media(Clip("a", landmarks=str(path))).face.paper_points()


def opening(points):
    return np.linalg.norm(points[:, 16] - points[:, 18], axis=1)


@pytest.fixture
def portrait(data):
    with Container(str(data / "formats/video/grid-bbaf2n.mpg")) as file:
        return next(file.pictures(0, 0.1, 640))[1][:, 30:330].copy()


def test_a_video_without_a_face_is_refused():
    path = write_video("a.mp4", [(n / 25, np.full((96, 96, 3), 90, np.uint8)) for n in range(5)])
    with pytest.raises(BadFileError, match="no face was found"):
        tracked(path)


def test_mouth_opening_follows_the_supplied_tracks(data):
    correlations = []
    for video in sorted((data / "ravdess/video").glob("01-*.mp4")):
        reference = supplied(data / f"ravdess/landmarks/{video.stem}.csv.gz")
        own = opening(tracked(video).paper_points())
        correlations.append(np.corrcoef(own, opening(reference))[0, 1])
    assert np.mean(correlations) > 0.9 and min(correlations) > 0.85


def test_each_point_lands_on_its_counterpart_in_openface(data):
    own = tracked(data / "formats/video/openface2.mp4").paper_points()
    reference = supplied(data / "formats/landmarks/openface2.csv")
    distances = np.linalg.norm(own[:, :, None] - reference[:, None], axis=3).mean(axis=0)
    assert distances.argmin(axis=1).tolist() == list(range(20))
    assert distances.diagonal().max() < 0.13 * np.linalg.norm(reference[0, 4] - reference[0, 10])


def test_a_turned_video_gives_the_upright_face(portrait):
    upright = tracked(write_video("a.mp4", [(n / 25, portrait) for n in range(3)]))
    lying = [(n / 25, np.rot90(portrait, -1)) for n in range(3)]
    turned = tracked(write_video("b.mp4", lying, rotation=90))
    np.testing.assert_allclose(turned.points, upright.points, atol=3)


def test_when_the_followed_face_leaves_another_is_not_taken_for_it(portrait):
    smaller = np.zeros_like(portrait)
    rows, columns = ((np.arange(int(size * 0.8)) / 0.8).astype(int) for size in portrait.shape[:2])
    smaller[: len(rows), : len(columns)] = portrait[rows][:, columns]
    pictures = [(n / 25, np.hstack([smaller, portrait * (not 10 <= n < 25)])) for n in range(35)]
    media = Media(Clip("a", video=write_video("a.mp4", pictures)))
    assert np.flatnonzero(media.face.lost).tolist() == list(range(10, 25))
    assert np.nanmin(media.face.points[:, :, 0]) > portrait.shape[1]
    assert media.faces == 2


def test_tracks_are_cached_and_a_damaged_one_is_remade(portrait, own_cache, monkeypatch):
    path = write_video("a.mp4", [(n / 25, portrait) for n in range(9)])
    first = tracked(path, start=0.1, end=0.25)
    np.testing.assert_allclose(first.times, [-0.02, 0.02, 0.06, 0.1, 0.14, 0.18], atol=1e-6)
    with monkeypatch.context() as patch:
        patch.delattr("avp.media.tracking.Container")
        np.testing.assert_array_equal(tracked(path, start=0.1, end=0.25).points, first.points)
    (saved,) = (own_cache / "tracks").iterdir()
    write(saved, "damaged")
    np.testing.assert_array_equal(tracked(path, start=0.1, end=0.25).points, first.points)


def test_real_videos_where_the_face_is_absent_or_leaves(data):
    with pytest.raises(BadFileError, match="no face was found"):
        tracked(data / "formats/video/no-face.mp4")
    track = tracked(data / "formats/video/variable-rate-face-leaves.mov")
    assert not track.lost[track.times < 2].any() and track.lost[abs(track.times - 4) < 1].all()


def test_a_prediction_run_needs_only_videos(data, cli):
    videos = sorted((data / "ravdess/video").glob("01-*.mp4"))
    rows = [f"{video},{'ab'[n % 2]},s{n // 2}" for n, video in enumerate(videos)]
    manifest = write("m.csv", "\n".join(["video,label,subject", *rows]))
    arguments = ["--fusion", "prediction", "--protocol", "loso", "--format", "json"]
    (run,) = cli("run", "--data", manifest, *arguments).json
    assert run["items"] == 4
