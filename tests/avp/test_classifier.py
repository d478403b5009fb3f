from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import avp
from avp.registry import installed

RATES = {"audio": 50, "face": 25}
NAMES = np.array(["laughter", "speech", "cough"])


def frames(clips=36, seed=0):
    """Plain lists of arrays, as a user would have them."""
    data = avp.testing.synthetic_views(clips, 3, seed=seed)
    views = {n: [view.clip(i).values for i in range(clips)] for n, view in data.views.items()}
    return views, NAMES[data.labels].tolist(), data.subjects.tolist()


def tables(clips=36, seed=0):
    data = avp.testing.synthetic_views(clips, 3, frames=False, seed=seed)
    return {name: view.values for name, view in data.views.items()}, data.labels.tolist()


@pytest.mark.parametrize("fusion", installed().names("fusion"))
def test_every_strategy_learns_from_arrays_and_writes_no_file(fusion, own_cache):
    views, labels, subjects = frames()
    used = ["audio"] if fusion == "self-training" else list(views)
    model = avp.Classifier(fusion, frame_rates={name: RATES[name] for name in used})
    model.fit({name: views[name] for name in used}, [*labels[:24], *[None] * 12], subjects)
    test, truth, _ = frames(seed=1)
    test = {name: test[name] for name in used}
    assert model.score(test, truth) > 0.9
    assert np.mean(model.transduction_ == labels) > 0.9
    shares = model.predict_proba(test)
    assert shares.sum(axis=1) == pytest.approx(1)
    assert (model.classes_[shares.argmax(axis=1)] == model.predict(test)).all()
    assert not list(Path().iterdir())


def test_a_frame_rate_is_the_same_as_giving_each_frames_time():
    views, labels, _ = frames()
    timed = {
        name: [avp.Rows(clip, np.arange(len(clip)) / RATES[name]) for clip in clips]
        for name, clips in views.items()
    }
    by_rate = avp.Classifier(predictor="ridge", frame_rates=RATES).fit(views, labels)
    by_times = avp.Classifier(predictor="ridge").fit(timed, labels)
    assert (by_rate.decision_function(views) == by_times.decision_function(timed)).all()


def test_data_frames_work_with_nan_for_unlabelled_and_minus_one_is_a_label():
    views, labels = tables()
    index = np.arange(36)[::-1] + 100
    given = pd.Series([label - 1 for label in labels[:30]] + [None] * 6, index)
    data = {name: pd.DataFrame(table, index, list("abcd")) for name, table in views.items()}
    model = avp.Classifier("co-training").fit(data, given, pd.Series(list("xyzw") * 9, index))
    assert model.classes_.tolist() == [-1, 0, 1]
    assert (model.predict(data) + 1).tolist() == labels


def test_missing_cells_are_tolerated_and_the_callers_arrays_are_left_alone():
    views, labels = tables()
    views["face"][::5, 1] = np.nan
    before = views["face"].copy()
    assert avp.Classifier("decision").fit(views, labels).score(views, labels) > 0.9
    assert np.array_equal(views["face"], before, equal_nan=True)


def test_the_seed_decides_the_result_and_the_cores_do_not():
    views, labels = tables()
    model = avp.Classifier("decision", settings={"hidden": 3}, jobs=1)
    same, other = clone(model).set_params(jobs=2), clone(model).set_params(seed=1)
    scores = [m.fit(views, labels).decision_function(views) for m in (model, same, other)]
    assert (scores[0] == scores[1]).all()
    assert (scores[0] != scores[2]).any()
    assert model.config_.settings["mlp.hidden"] == 3


def test_each_view_may_have_its_own_predictor():
    views, labels = tables()
    model = avp.Classifier("decision", predictor={"audio": "knn"}).fit(views, labels)
    assert model.config_.predictors == {"audio": "knn", "face": "mlp"}


def test_subject_normalisation_removes_a_new_subjects_offset():
    (views, labels), (test, truth) = tables(), tables(seed=1)
    shifted = {name: table + 50 for name, table in test.items()}
    model = avp.Classifier("feature", predictor="ridge", normalize="subject")
    assert model.fit(views, labels, ["a"] * 36).predict(shifted, ["b"] * 36).tolist() == truth
    assert model.set_params(normalize="train").fit(views, labels).score(shifted, truth) < 0.5


TABLE, LABELS = np.arange(12.0).reshape(6, 2), list("ababab")
FRAMES = [TABLE] * 6


@pytest.mark.parametrize(
    ("options", "views", "labels", "cause"),
    [
        ({}, TABLE, LABELS, "as a dictionary"),
        ({}, {"x": TABLE[:, 0]}, LABELS, r"shape \(6,\)"),
        ({}, {"x": []}, [], "no clips"),
        ({}, {"x": [["a", "b"]] * 6}, LABELS, "could not convert"),
        ({}, {"x": TABLE * 1e40}, LABELS, "infinite"),
        ({}, {"x": [*FRAMES[1:], TABLE.T]}, LABELS, r"different numbers of columns \(2, 6\)"),
        ({}, {"x": [avp.Rows(TABLE, np.zeros(6))] * 6}, LABELS, "times must increase"),
        ({}, {"x": TABLE, "y": TABLE[1:]}, LABELS, "'x' has 6, the view 'y' has 5"),
        ({}, {"x": TABLE}, LABELS[1:], "6 clips but 5 labels"),
        ({}, {"x": TABLE}, ["a", None] * 3, "At least two classes"),
        ({}, {"x": TABLE}, ["a", 1] * 3, "all text or all numbers"),
        ({"frame_rates": {"x": 0}}, {"x": FRAMES}, LABELS, "above 0"),
        ({"frame_rates": {"x": 25}}, {"x": TABLE}, LABELS, "only one row for each clip"),
        ({"frame_rates": {"fase": 25}}, {"face": FRAMES}, LABELS, "Did you mean 'face'"),
        ({"fusion": "featur"}, {"x": TABLE}, LABELS, "Did you mean 'feature'"),
        ({"fusion": "prediction"}, {"x": TABLE}, LABELS, "needs two views"),
        ({"normalize": "subject"}, {"x": TABLE}, LABELS, "pass subjects"),
        ({"settings": {"hiden": 3}}, {"x": TABLE}, LABELS, "Did you mean 'hidden'"),
        ({"settings": {"svm.cost": 3}}, {"x": TABLE}, LABELS, "no effect"),
        ({"predictor": {"y": "svm"}}, {"x": TABLE}, LABELS, "no effect"),
    ],
)
def test_bad_input_is_explained(options, views, labels, cause):
    with pytest.raises(avp.InputError, match=cause):
        avp.Classifier(**{"fusion": "feature"} | options).fit(views, labels)


def test_views_must_be_as_they_were_in_training():
    model = avp.Classifier("feature")
    with pytest.raises(NotFittedError):
        model.predict({"x": TABLE})
    model.fit({"x": TABLE}, LABELS)
    with pytest.raises(avp.InputError, match="'x' is missing"):
        model.predict({"y": TABLE})
    with pytest.raises(avp.InputError, match="has 6 columns without times; in training it has 2"):
        model.predict({"x": TABLE.T})
