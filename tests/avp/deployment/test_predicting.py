import csv
import io
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import avp


def test_files_folders_and_manifests_give_the_same_scores(cli, models, demo, manifest):
    Path("new").mkdir()
    files = [shutil.copy(clip.audio, "new") for clip in demo[80:]]
    table = manifest("m.csv", demo[80:], ["audio"])
    by_file, by_folder, by_table = (
        cli("predict", models["clips"], *data, "--format", "json", "--jobs", 1).json
        for data in (files, ["new"], [table])
    )
    assert [one["file"] for one in by_file] == files
    assert [o["scores"] for o in by_file] == [o["scores"] for o in by_folder]
    assert [o["scores"] for o in by_file] == [o["scores"] for o in by_table]
    assert np.mean([o["label"] == c.label for o, c in zip(by_file, demo[80:], strict=True)]) > 0.7
    assert [sum(one["scores"].values()) for one in by_file] == pytest.approx([1] * 16)


def test_clips_with_no_subject_are_each_treated_alone(cli, models, demo, manifest):
    def first(data, **options):
        return avp.predict(models["face"], data, jobs=1, **options)[0].scores

    clips = demo[80:]
    lone = first(clips[0].audio, landmarks=clips[0].landmarks)
    named = manifest("named.csv", clips)
    assert first(manifest("m.csv", clips, ["audio", "landmarks"])) == pytest.approx(lone)
    assert first(named, alone=True) == pytest.approx(lone)
    assert first(named) != pytest.approx(lone)
    assert "scaled together" in cli("predict", models["face"], named).err


def test_labels_stay_text_and_are_marked_as_the_models(cli, demo, manifest):
    names = {"laughter": "=SUM(1)", "speech": "[bold]\x1b[2J"}
    data = manifest("m.csv", [replace(clip, label=names[clip.label]) for clip in demo[:16]])
    avp.train("speech", data=data, output="m.avp", jobs=1)
    text = cli("predict", "m.avp", data, "--format", "csv").out
    assert next(csv.DictReader(io.StringIO(text)))["label"] == "'=SUM(1)"
    Path("out.csv").write_text(text, newline="")
    assert {clip.label for clip in avp.load_corpus(["out.csv"]).clips} == {None}
    table = cli("predict", "m.avp", data).out
    assert "[bold]" in table and "\x1b" not in table


def test_bad_files_are_all_listed_or_skipped(cli, models, demo):
    Path("empty.wav").touch()
    files = ("empty.wav", "absent.wav", demo[0].audio)
    called = cli("predict", models["frames"], *files)
    assert called.code == 2 and "empty.wav" in called.err and "absent.wav" in called.err
    assert len(cli("predict", models["frames"], *files, "--skip-bad", "--format", "json").json) == 1


def test_a_missing_face_or_a_wrong_model_is_explained(cli, models, demo):
    assert "--landmarks" in cli("predict", models["face"], demo[0].audio).err
    called = cli("predict", demo[0].audio, demo[0].audio)
    assert called.code == 2 and "not an avp model" in called.err


def test_a_precomputed_view_must_be_given_again(cli, demo, manifest):
    data = manifest("m.csv", demo[:32], ["id", "label"])
    manifest("v.csv", demo[:32], ["id"], x=[int(clip.label == "speech") for clip in demo])
    avp.train(data=data, fusion="kernel", view_files={"v": "v.csv"}, output="m.avp", jobs=1)
    assert "--view-file v=FILE" in cli("predict", "m.avp", data).err
    found = cli("predict", "m.avp", data, "--view-file", "v=v.csv", "--format", "json").json
    assert [one["label"] for one in found] == [clip.label for clip in demo[:32]]
    assert "precomputed" in cli("spot", "m.avp", demo[0].audio).err


def test_a_view_files_columns_are_matched_by_name(tmp_path):
    rows = [(n, n % 2, 3 * (n % 2) + n / 50, n % 3) for n in range(20)]
    (tmp_path / "m.csv").write_text("id,label\n" + "".join(f"{r[0]},{r[1]}\n" for r in rows))
    (tmp_path / "xy.csv").write_text("id,x,y\n" + "".join(f"{n},{x},{y}\n" for n, _, x, y in rows))
    (tmp_path / "yx.csv").write_text("id,y,x\n" + "".join(f"{n},{y},{x}\n" for n, _, x, y in rows))
    avp.train(data="m.csv", fusion="kernel", view_files={"v": "xy.csv"}, output="m.avp")
    same, swapped = (
        avp.predict("m.avp", "m.csv", view_files={"v": f}) for f in ("xy.csv", "yx.csv")
    )
    assert [one.scores for one in swapped] == [one.scores for one in same]
