"""Each hook, through the package that ``avp plugins new`` writes for it, installed unchanged."""

import shlex

import pytest
from tests.environments import Environment

import avp
from avp.registry import KINDS


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    return {kind: avp.new_plugin(f"my-{kind}", kind, folder) for kind in KINDS}


@pytest.fixture(scope="module")
def environment(made, tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("venv"))
    environment.pip("install", *(plugin.folder for plugin in made.values()))
    return environment


@pytest.fixture
def use(made, environment):
    """Run the command that ``avp plugins new`` suggests, and return what it logged."""

    def run(kind):
        arguments = shlex.split(made[kind].usage)[1:]
        runs = environment.avp(*arguments, "--data", "demo:easy", "--format", "json").json
        assert all(run["metrics"]["uar"] > 0.6 for run in runs)
        return environment.avp("show", "last", "--format", "json").json

    return run


def test_every_new_plugin_passes_its_own_tests(made, environment):
    called = environment.pytest(*(plugin.folder for plugin in made.values()))
    assert called.code == 0, called.out
    assert "skipped" not in called.out


def test_every_new_plugin_is_listed_with_its_package_and_settings(environment):
    listed = environment.avp("plugins", "--format", "json")
    own = {item["name"]: item for item in listed.json if item["package"].startswith("my-")}
    assert {name: (item["kind"], item["package"]) for name, item in own.items()} == {
        f"my-{kind}": (kind, f"my-{kind}") for kind in KINDS
    }
    assert own["my-extractor"]["version"] == "0.1.0"
    assert own["my-extractor"]["settings"] == [
        {"name": "window", "default": 0.02, "meaning": "The length of a frame in seconds."}
    ]
    assert not listed.err


def test_avp_readers(environment, tmp_path):
    recordings = avp.testing.write_recordings(tmp_path / "synthetic")
    (corpus := tmp_path / "corpus").mkdir()
    for number, clip in enumerate(avp.load_corpus([str(recordings)]).clips):
        (corpus / f"{clip.subject}_{clip.label}_{number}.wav").hardlink_to(clip.audio)
    flags = ["--data", f"my-reader:{corpus}", "--fusion", "feature", "--predictor", "ridge"]
    [run] = environment.avp("run", *flags, "--format", "json").json
    assert run["items"] == len(list(corpus.iterdir()))


def test_avp_extractors(use):
    assert use("extractor")["components"]["extractor.my-extractor"] == "my-extractor 0.1.0"


def test_avp_transforms(use):
    assert use("transform")["settings"]["transform.mfcc"] == "my-transform,scale"


def test_avp_predictors(use):
    assert use("predictor")["settings"]["my-predictor.depth"] == 6


def test_avp_fusions(use):
    assert use("fusion")["components"]["fusion.my-fusion"] == "my-fusion 0.1.0"


def test_avp_protocols(use):
    assert use("protocol")["settings"]["protocol"] == "my-protocol"


def test_avp_metrics(use):
    metrics = use("metric")["metrics"]
    assert metrics["my-metric"] == min(metrics["recall.laughter"], metrics["recall.speech"])


def test_avp_recipes(use):
    assert use("recipe")["name"] == "both"


def test_avp_commands(environment):
    speech = sum(clip.label == "speech" for clip in avp.load_corpus(["demo"]).clips)
    assert environment.avp("my-command", "demo", "--most", "1").out.splitlines() == [
        "demo (synthetic)",
        f"speech: {speech}",
    ]
    assert "Count the clips of each class" in environment.avp("--help").out
