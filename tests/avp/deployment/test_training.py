import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import avp
from avp.registry import installed

QUICK = {"fusion": "feature", "views": "mfcc", "predictor": "ridge", "jobs": 1}
FLAGS = ("--fusion", "feature", "--views", "mfcc", "--predictor", "ridge", "--jobs", 1)
BUILT_IN = [e.name for e in installed().entries("fusion") if e.package == "avp-platform"]


def scores(model, data):
    return [list(one.scores.values()) for one in avp.predict(model, data, jobs=1)]


@pytest.mark.parametrize(
    "options",
    [
        *({"fusion": name} for name in BUILT_IN),
        {"recipe": "prediction-memory", "normalize": "subject"},
        QUICK | {"predictor": "sklearn.tree.DecisionTreeClassifier"},
    ],
    ids=str,
)
def test_a_reloaded_model_gives_the_same_scores(options, demo, manifest):
    clips = [clip if i % 4 else replace(clip, label=None) for i, clip in enumerate(demo[:32])]
    data = manifest("train.csv", clips)
    model = avp.train(data=data, output="model.avp", **options | {"jobs": 1})
    test = manifest("test.csv", demo[80:88])
    expected = scores(model, test)
    assert scores(avp.load_model("model.avp"), test) == expected
    assert np.ptp(expected, axis=0).min() > 0


def test_a_model_of_format_1_still_works():
    # Made by: avp train --data demo:easy --normalize subject -o format-1.avp
    found = avp.predict(Path(__file__).with_name("format-1.avp"), "demo:easy", jobs=1)
    assert np.mean([one.label == one.clip.label for one in found]) > 0.8


def test_the_reported_accuracy_is_that_of_predicting_unseen_clips_alone(demo, manifest):
    options, clips, right = QUICK | {"normalize": "subject"}, demo[:48], []
    model = avp.train(data=manifest("all.csv", clips), **options)
    for subject in {clip.subject for clip in clips}:
        rest = manifest("rest.csv", [clip for clip in clips if clip.subject != subject])
        own = manifest("own.csv", [clip for clip in clips if clip.subject == subject])
        found = avp.predict(avp.train(data=rest, **options), own, alone=True, jobs=1)
        right += [one.label == one.clip.label for one in found]
    assert (model.validation.folds, model.validation.subject_independent) == (3, True)
    assert model.validation.accuracy == np.mean(right)


def test_one_subject_is_split_by_clip_and_says_so(cli, demo, manifest):
    called = cli("train", "--data", manifest("one.csv", demo[:16]), "-o", "m.avp", *FLAGS)
    assert "5 folds, not subject-independent" in called.out


def test_subjects_of_one_class_each_are_split_by_clip(demo, manifest):
    clips = [replace(clip, subject=clip.label) for clip in demo[:16]]
    assert not avp.train(data=manifest("m.csv", clips), **QUICK).validation.subject_independent


def test_one_clip_of_each_class_trains_and_says_that_it_is_not_calibrated(cli, demo, manifest):
    assert cli("train", "--data", manifest("two.csv", demo[:2]), "-o", "m.avp", *FLAGS).code == 0
    called = cli("predict", "m.avp", demo[0].audio, demo[1].audio, "--format", "json")
    assert [one["label"] for one in called.json] == ["laughter", "speech"]
    assert "not calibrated" in called.err


def test_a_stored_run_gives_its_settings_but_not_its_label_budget(cli):
    run = ("--protocol", "transductive", "--label-budget", 6, "--set", "alpha=3")
    assert cli("run", "--data", "demo:easy", *run, *FLAGS).code == 0
    model = cli("train", "--from-run", "last", "-o", "m.avp", "--format", "json").json
    assert model["config"]["settings"]["ridge.alpha"] == 3
    clips = len(avp.load_corpus(["demo:easy"]).clips)
    assert model["labelled"] == model["single_clip"]["clips"] == clips and model["synthetic"]
    assert "not both" in cli("train", "speech", "--from-run", "last", "-o", "m.avp").err


def test_of_several_runs_the_best_is_kept(demo, manifest):
    Path("two.toml").write_text(
        '[[runs]]\nname = "level"\ncoefficients = 1\n[[runs]]\nname = "all"\ncoefficients = 13\n'
    )
    data = manifest("m.csv", demo[:48])
    each = [avp.train(data=data, settings={"coefficients": n}, **QUICK) for n in (1, 13)]
    model = avp.train("two.toml", data=data, **QUICK)
    assert model.validation.uar == each[1].validation.uar > each[0].validation.uar
    assert "'all' cross-validated best" in model.notes[-1]


def test_the_file_names_no_training_file_or_subject(models, demo):
    with zipfile.ZipFile(models["face"]) as file:
        text = file.read("state.json").decode()
    assert models["face"].parent.name not in text and demo[0].subject not in text


def test_only_a_model_is_replaced_and_never_by_accident(cli, demo, manifest):
    data = manifest("m.csv", demo[:16])
    before = data.read_bytes()
    called = cli("train", "--data", data, "-o", data, *FLAGS)
    assert (called.code, data.read_bytes()) == (2, before)
    assert [cli("train", "--data", data, "-o", "m.avp", *FLAGS).code for _ in "12"] == [0, 0]
    assert "--data" in cli("train", "-o", "m.avp").err
