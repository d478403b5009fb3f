import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import avp
from avp_plugins.extractors.face_statistics import FaceStatistics
from avp_plugins.readers.demo_signals import FACE, perform
from avp_plugins.transforms.shape import Shape


def view_of(*clips):
    return avp.View.stack([avp.Rows(p.reshape(len(p), -1), np.arange(len(p)) / 25) for p in clips])


@pytest.fixture(scope="module", params=[False, True], ids=["still heads", "moving heads"])
def training(request):
    takes = [(person, take) for person in range(4) for take in range(8)]
    clips = [perform(hard=request.param, person=p, take=t, laughs=t % 2)[2] for p, t in takes]
    return view_of(*clips), np.array([person for person, _ in takes])


def test_turning_the_head_alone_barely_moves_the_shape_features(training):
    view, subjects = training
    model = Shape().fit(view, subjects, "subject")
    rng = np.random.default_rng(0)
    turns = Rotation.from_euler("yxz", rng.uniform(-1, 1, (200, 3)) * [25, 15, 30], degrees=True)
    faces = np.array([turn.apply(FACE)[:, :2] for turn in turns])
    faces = faces * rng.uniform(50, 200, (200, 1, 1)) + rng.uniform(0, 500, (200, 1, 2))
    by_turning = model.apply(view_of(faces), subjects[:1]).values.var(axis=0).sum()
    by_expression = model.apply(view, subjects).values.var(axis=0).sum()
    assert by_turning < 0.05 * by_expression


def test_opening_the_mouth_does_move_them(training):
    view, subjects = training
    model, opened = Shape().fit(view, subjects, "subject"), FACE[:, :2].copy()
    opened[[18, 19], 1] += 0.15
    shut, wide = model.apply(view_of(np.array([FACE[:, :2], opened])), subjects[:1]).values
    assert np.linalg.norm(wide - shut) > model.apply(view, subjects).values.std(axis=0).max()


def test_components_can_be_counted_or_named(training):
    view, subjects = training
    four = Shape().fit(view, subjects, "train").apply(view, subjects).values
    named = Shape(indices=(3, 1)).fit(view, subjects, "train").apply(view, subjects).values
    assert four.shape[1] == 4
    assert (np.diff(four.var(axis=0)) < 0).all()
    np.testing.assert_allclose(named, four[:, [3, 1]], atol=1e-5)


def test_a_lost_face_stays_a_gap(training):
    view, subjects = training
    faces = np.array([FACE[:, :2], np.full((20, 2), np.nan)])
    shaped = Shape().fit(view, subjects, "train").apply(view_of(faces), subjects[:1])
    assert shaped.present.tolist() == [True, False]


def test_face_statistics_do_not_depend_on_the_cameras_place_or_zoom():
    _, times, points = perform(hard=False, person=0, take=0, laughs=True)
    near, far = (
        FaceStatistics()
        .extract(avp.Media.from_arrays(face=avp.Track(times, p.astype("f4"))))
        .values
        for p in (points, points / 2 + 64)
    )
    np.testing.assert_allclose(near, far, atol=0.02)
