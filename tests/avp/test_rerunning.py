import csv
import dataclasses
from pathlib import Path

import pytest

import avp
from avp import runner
from avp_plugins.readers.demo import Demo

QUICK = {"fusion": "feature", "views": "mfcc", "predictor": "ridge", "folds": 2, "jobs": 1}


def write_manifest(clips):
    with Path("clips.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [(clip.id, clip.audio, clip.label, clip.subject) for clip in clips]
        csv.writer(file).writerows([("id", "audio", "label", "subject"), *rows])


@pytest.fixture
def clips():
    clips = list(Demo().read("easy").clips[:40])
    write_manifest(clips)
    avp.run(data="clips.csv", **QUICK)
    return clips


def test_a_rerun_from_another_folder_is_the_same_to_the_last_bit(clips, cli, monkeypatch):
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    found = cli("rerun", 1, "--db", "../experiments.db", "--jobs", 1, "--format", "json").json
    assert (found["id"], found["rerun_of"], found["items"]) == (2, 1, len(clips))
    assert found["same_data"] and found["same_versions"] and found["same_results"]


def test_a_changed_label_shows_as_different_data_and_results(clips, cli):
    write_manifest([dataclasses.replace(clips[0], label="speech"), *clips[1:]])
    out = cli("rerun", "last", "--jobs", 1).out
    assert all(words in out for words in ("Data: different", "Results: different", "Kept apart"))


def test_a_changed_version_is_named(clips, monkeypatch):
    describe = runner.describe

    def upgraded(experiment):
        record = describe(experiment)
        return dataclasses.replace(record, versions={**record.versions, "numpy": "99"})

    monkeypatch.setattr(runner, "describe", upgraded)
    found = avp.rerun(1, jobs=1)
    assert found.versions == {"numpy": (found.before.versions["numpy"], "99")}
    assert (found.data, found.same_results) == ({}, True)


def test_missing_data_is_explained_and_logs_nothing(clips, cli):
    Path("clips.csv").unlink()
    called = cli("rerun", 1)
    assert (called.code, "clips.csv" in called.err, len(avp.compare().runs)) == (2, True, 1)
