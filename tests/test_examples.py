"""The example package, really installed."""

import pytest
from tests.environments import ROOT, Environment

import avp

EXAMPLE = ROOT / "examples" / "avp-example"
FLAGS = ["--fusion", "weighted-vote", "--predictor", "forest", "--set", "trees=10"]


def installed(folder):
    environment = Environment(folder)
    environment.pip("install", EXAMPLE)
    return environment


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    return installed(tmp_path_factory.mktemp("venv"))


def test_it_passes_its_own_tests(environment):
    called = environment.pytest(EXAMPLE)
    assert called.code == 0, called.out


def test_its_command_runs_and_explains_bad_input(environment):
    counts = environment.avp("balance", "demo:easy", "--format", "json").json
    assert counts["subjects"]["easy-1"] == {"laughter": 6, "speech": 10}
    called = environment.avp("balance", "absent.csv")
    assert (called.code, called.err) == (2, "Error: absent.csv: no such file or folder\n")


def test_it_runs_trains_and_predicts_and_its_results_outlive_it(tmp_path):
    environment = installed(tmp_path / "venv")
    data = avp.testing.write_recordings(tmp_path / "practice")
    [run] = environment.avp("run", *FLAGS, "--data", data, "--format", "json").json
    assert run["metrics"]["uar"] > 0.7
    assert {"view.timbre.uar", "view.face.uar"} <= run["metrics"].keys()

    trained = environment.avp("train", *FLAGS, "--views", "timbre", "--data", data, "-o", "m.avp")
    assert trained.code == 0, trained.err
    clips = avp.load_corpus([str(data)]).clips[:8]
    files = [clip.audio for clip in clips]
    predicted = environment.avp("predict", "m.avp", *files, "--format", "json").json
    assert [row["label"] for row in predicted] == [clip.label for clip in clips]

    before = environment.avp("compare", "--format", "json").json
    environment.pip("uninstall", "--yes", "avp-example")
    assert environment.avp("run", *FLAGS).code == 2
    assert environment.avp("compare", "--format", "json").json == before
    assert [row["id"] for row in before] == [run["id"]]
    shown = environment.avp("show", run["id"], "--format", "json").json
    assert shown["components"]["fusion.weighted-vote"] == "avp-example 1.0.0"
    assert (shown["settings"]["forest.trees"], shown["settings"]["timbre.window"]) == (10, 0.032)
    refused = environment.avp("predict", "m.avp", files[0])
    assert (refused.code, "avp-example 1.0.0" in refused.err) == (2, True), refused.err
