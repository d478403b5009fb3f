import csv
import io

import pytest
from sklearn import metrics
from tests.stored_runs import HOSTILE, log, make_clips

import avp
from avp.cli.summary import print_runs


def test_show_agrees_with_scikit_learn_on_the_stored_predictions(db, cli):
    log(db, clips=make_clips("abc", each=7))
    shown = cli("show", "last", "--db", db, "--format", "json").json
    table = avp.load_predictions(1, db)
    assert len(table) == 2 * shown["items"] == 112
    assert shown["confusion"] == metrics.confusion_matrix(table.label, table.predicted).tolist()
    precision = metrics.precision_score(table.label, table.predicted, average=None)
    assert [one["precision"] for one in shown["per_class"].values()] == pytest.approx(precision)
    for subject, (name, own) in zip(shown["subjects"], table.groupby("subject"), strict=True):
        assert subject == {
            "subject": name,
            "clips": 7,
            "accuracy": pytest.approx(metrics.accuracy_score(own.label, own.predicted)),
            "uar": pytest.approx(metrics.balanced_accuracy_score(own.label, own.predicted)),
            "class_mix": {"a": 3, "b": 2, "c": 2},
        }
    wrong = table.query("repeat == 0 and label != predicted").filter(like="score.").max(axis=1)
    assert [error["confidence"] for error in shown["errors"]] == wrong.nlargest(10).tolist()
    assert shown["traces"]["weight_curve"]["uar"][-1] == [1, pytest.approx(0.8)]


def test_subject_normalisation_shows_each_subjects_class_mix(cli):
    log(settings={"normalize": "subject"}), log()
    assert ["class mix" in cli("show", run).out for run in (1, 2)] == [True, False]


def test_show_fits_80_columns_and_prints_labels_as_text(cli):
    classes = [*HOSTILE, *(f"a long class name {number}" for number in range(9))]
    log(clips=make_clips(classes, each=13), synthetic=True, skipped={"bad.wav": "is empty"})
    out = cli("show", 1).out
    assert max(map(len, out.splitlines())) <= 80
    assert all(
        text in out for text in ("(synthetic)", "[bold]x\\x1b[31m", "is empty", "folds hash")
    )
    rows = list(csv.DictReader(io.StringIO(cli("show", 1, "--format", "csv").out)))
    assert {row["label"] for row in rows} == {*classes, "'=SUM(1)"} - {"=SUM(1)"}
    assert {row["marks"] for row in rows} == {"synthetic"}


def test_a_semi_supervised_run_prints_its_control_views_and_notes(capsys):
    trial = {"parts": ["control", "view.pitch"]}
    run = avp.show(log(settings={"predictor.pitch": "knn"}, trial=trial, notes=["Kept 9."])).run
    print_runs([run])
    out = " ".join(capsys.readouterr().out.split())
    assert f"pitch knn {run.metrics['view.pitch.accuracy']:.3f}" in out
    assert f"{run.metrics['control.uar']:.3f}" in out
    assert out.endswith("Kept 9.")


def test_a_name_that_several_runs_share_is_not_guessed_at(cli):
    log(), log()
    assert "names runs 1, 2" in cli("show", "run").err


def test_runs_load_as_a_data_frame(db):
    assert avp.load_runs().empty
    log(db, settings={"w": 0.3}), log(db, settings={"w": 0.6})
    frame = avp.load_runs(db, where="w > 0.5")
    assert (list(frame.index), frame.w[2], frame.fusion[2]) == ([2], 0.6, "feature")
    assert frame["uar.sd"][2] == avp.show(2, db=db).run.spread["uar"]
