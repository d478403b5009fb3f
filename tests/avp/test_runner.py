import csv
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import avp
from avp import runner, workers
from avp.experiment import Experiment, extract_for, plan_runs
from avp.recipe import plan_batch
from avp.registry import installed
from avp.sources import load_corpus
from avp.store import Store
from avp.trial import run_trial

FUSIONS = installed().names("fusion")
QUICK = {"fusion": "feature", "predictor": "ridge"}


@pytest.fixture
def rows():
    """The easy site of the synthetic corpus as manifest rows, in two subject-disjoint folds."""
    return [
        {"id": c.id, "audio": c.audio, "landmarks": c.landmarks, "label": c.label}
        | {"subject": c.subject, "fold": "test" if c.subject[-1] in "12" else "train"}
        for c in load_corpus(["demo:easy"]).clips
    ]


def manifest(rows, name="clips.csv"):
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return name


def trials(run):
    with Store.open() as store:
        return store.clips(run.id), store.trials(run.id)


def scores(run):
    clips, done = trials(run)
    return {(t.repeat, clips[p.clip].id): list(p.scores) for t in done for p in t.predictions}


def scramble(rows):
    labels = np.random.default_rng(0).permutation([row["label"] for row in rows])
    for row, label in zip(rows, labels, strict=True):
        row["label"] = label


def test_the_two_first_commands_work_in_an_empty_folder(cli):
    ran = cli("run", "--fusion", "prediction")
    assert (ran.code, "synthetic" in ran.out) == (0, True)
    (row,) = cli("compare", "--format", "json").json
    assert 0.65 < row["metrics"]["uar"] < 0.97


@pytest.mark.parametrize("fusion", FUSIONS)
def test_scrambling_the_test_labels_leaves_the_scores_bit_identical(rows, fusion):
    (before,) = avp.run(data=manifest(rows), fusion=fusion, normalize="subject")
    scramble([row for row in rows if row["fold"] == "test"])
    (after,) = avp.run(data=manifest(rows), fusion=fusion, normalize="subject")
    assert scores(before) == scores(after)
    assert before.metrics["uar"] > after.metrics["uar"]


@pytest.mark.parametrize("fusion", FUSIONS)
def test_by_default_other_test_clips_do_not_affect_a_clips_score(rows, fusion):
    whole = scores(avp.run(data=manifest(rows), fusion=fusion)[0])
    laughs = [row for row in rows if row["fold"] == "train" or row["label"] == "laughter"]
    part = scores(avp.run(data=manifest(laughs), fusion=fusion)[0])
    assert len(part) == 12
    np.testing.assert_allclose(list(part.values()), [whole[key] for key in part], atol=1e-4)


@pytest.mark.parametrize("fusion", ["co-training", "soft-co-training"])
def test_the_hidden_labels_of_the_pool_change_only_the_count_of_right_adoptions(fusion):
    options = {"data": "demo:easy", "fusion": fusion, "protocol": "transductive", "label_budget": 8}
    ((plan, features),) = extract_for(
        plan_runs(plan_batch(None, options, {})), workers.Workers(1), avp.Progress()
    )
    trial = Experiment(plan, features, plan.folds()).trial(0, 0)
    flipped = trial.labels.copy()
    flipped[trial.fold.pool] ^= 1
    true, false = run_trial(trial), run_trial(replace(trial, labels=flipped))

    def total(record, name):
        return sum(point.value for point in record.traces if point.name == name)

    assert true.predictions == false.predictions
    assert total(true, "adopted_right") + total(false, "adopted_right") == total(true, "adopted")
    assert total(true, "adopted_right") > total(false, "adopted_right")


@pytest.mark.parametrize("options", [QUICK, {"predictor": "ridge"}, {"fusion": "kernel"}])
def test_shuffling_all_labels_gives_chance(rows, options):
    scramble(rows)
    (run,) = avp.run(data=manifest(rows), protocol="loso", **options)
    assert run.metrics["uar"] == pytest.approx(0.5, abs=0.12)


def test_the_same_seed_gives_the_same_scores_at_any_jobs_and_row_order(rows, monkeypatch):
    monkeypatch.setattr(workers, "_START_SECONDS", -1)
    options = {"protocol": "loso", "repeats": 2, "settings": {"w": 0.4}}
    (one,) = avp.run(data=manifest(rows), jobs=1, **options)
    (three,) = avp.run(data=manifest(rows[::-1]), jobs=3, **options)
    (reseeded,) = avp.run(data=manifest(rows), seed=1, **options)
    assert scores(one) == scores(three) != scores(reseeded)
    alone = [avp.run(data="clips.csv", jobs=jobs)[0] for jobs in (1, 2)]
    assert scores(alone[0]) == scores(alone[1])


@pytest.mark.parametrize("predictor", installed().names("predictor"))
def test_leaving_one_subject_out_scores_each_clip_once_per_repeat(predictor):
    options = {"views": ["pitch-35"], "predictor": predictor, "protocol": "loso", "repeats": 2}
    (run,) = avp.run(data="demo:easy", fusion="decision", **options)
    tested = sorted((t.repeat, p.clip) for t in trials(run)[1] for p in t.predictions)
    assert tested == [(repeat, clip) for repeat in (0, 1) for clip in range(128)]


@pytest.mark.parametrize("fusion", FUSIONS)
def test_one_label_for_each_class_is_enough(fusion):
    (run,) = avp.run(data="demo:easy", fusion=fusion, label_budget=2, protocol="holdout")
    assert run.status == "finished"
    assert ("control.uar" in run.metrics) == installed().get("fusion", fusion).semi_supervised


def test_a_class_that_a_training_fold_lacks_is_never_predicted(rows):
    rows[0]["label"] = "cough"
    (run,) = avp.run(data=manifest(rows), **QUICK)
    assert run.metrics["recall.cough"] == 0
    assert {row[0] for row in scores(run).values()} == {0}


def test_a_changed_label_changes_the_data_hash(rows, cli):
    avp.run(data=manifest(rows), **QUICK)
    rows[0]["label"] = "speech"
    avp.run(data=manifest(rows), **QUICK)
    with Store.open() as store:
        assert len({run.data_hash for run in store.runs()}) == 2


def test_without_subjects_every_output_says_so(rows, cli):
    path = manifest([{k: row[k] for k in ("audio", "label")} for row in rows])
    assert "not subject-independent" in cli("run", "speech", "--data", path).out
    assert "names no subjects" in cli("run", "speech", "--data", path, "--normalize", "subject").err


def test_a_test_corpus_is_scored_whole_and_must_not_bring_new_classes(rows):
    (run,) = avp.run(data="demo:hard", test_data=manifest(rows), **QUICK)
    assert (run.items, run.subject_independent) == (128, True)
    rows[0]["label"] = "giggle"
    with pytest.raises(avp.InputError, match="giggle"):
        avp.run(data="demo:hard", test_data=manifest(rows), **QUICK)
    mapped = avp.run(data="demo:hard", test_data="clips.csv", map={"giggle": "laughter"}, **QUICK)
    assert mapped[0].metrics == run.metrics


@pytest.mark.parametrize(("talk", "independent"), [("speech", False), ("talk", True)])
def test_a_numbered_subject_in_both_corpora_is_one_person_unless_they_are_unrelated(
    rows, talk, independent
):
    def corpus(part, place, speech):
        Path(place).mkdir(parents=True)
        copies = [
            {"audio": shutil.copy(row["audio"], place), "subject": f"0{index // 4}"}
            | {"label": row["label"].replace("speech", speech)}
            for index, row in enumerate(part)
        ]
        return manifest(copies, f"{part[0]['id']}.csv")

    sources = {"data": corpus(rows[:8], "a", "speech"), "test_data": corpus(rows[8:16], "b", talk)}
    assert avp.run(**sources, map={talk: "speech"}, **QUICK)[0].subject_independent == independent


def test_bad_files_can_be_skipped_and_are_recorded(rows):
    rows[0]["audio"] = "gone.wav"
    (run,) = avp.run(data=manifest(rows), skip_bad=True, protocol="loso", **QUICK)
    assert run.items == 127
    assert "1 clips with bad files" in " ".join(run.notes)


@pytest.mark.parametrize("fusion", FUSIONS)
def test_every_strategy_runs_on_precomputed_features_with_missing_cells(fusion):
    rng, rows = np.random.default_rng(0), []
    for index in range(60):
        frames = rng.normal(index % 2, 1, (20, 2))
        manifest(
            [{"timestamp": t / 50, "a": a, "b": b} for t, (a, b) in enumerate(frames)],
            f"{index}.csv",
        )
        rows.append({"id": index, "label": index % 2, "features.frames": f"{index}.csv"})
    table = [
        {"id": i, "x": "" if i % 7 == 0 else rng.normal(4 * (i % 2)), "y": 1} for i in range(60)
    ]
    views = ["table"] if fusion == "self-training" else ["frames", "table"]
    files = {"table": manifest(table[::-1], "table.csv")}
    (run,) = avp.run(data=manifest(rows), fusion=fusion, views=views, view_files=files, folds=2)
    assert run.metrics["uar"] > 0.8


def test_an_interrupted_sweep_resumes_without_redoing_a_trial(monkeypatch):
    options = {"data": "demo:easy", "sweep": {"seed": [0, 1, 2]}, "jobs": 1, **QUICK}
    whole, calls, real = avp.run(**options, db="whole.db"), [], runner.run_trial

    def counted(trial):
        calls.append(trial)
        if len(calls) == 8:
            raise KeyboardInterrupt
        return real(trial)

    monkeypatch.setattr(runner, "run_trial", counted)
    with pytest.raises(KeyboardInterrupt):
        avp.run(**options)
    with Store.open() as store:
        assert sorted(run.status for run in store.runs()) == [
            "finished",
            "interrupted",
            "interrupted",
        ]
    resumed = avp.run(**options, resume=True)
    assert len(calls) == 15 + 1
    assert [(run.id, run.metrics) for run in resumed] == [(run.id, run.metrics) for run in whole]


def test_a_strategy_that_raises_leaves_a_failed_run(monkeypatch):
    def broken(*_):
        raise RuntimeError("no luck")

    monkeypatch.setattr(installed().get("fusion", "feature"), "fit", broken)
    with pytest.raises(RuntimeError, match="no luck"):
        avp.run(data="demo:easy", jobs=1, **QUICK)
    with Store.open() as store:
        assert [run.status for run in store.runs()] == ["failed"]
