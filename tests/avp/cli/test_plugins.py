import subprocess
import sys
from pathlib import Path

import pytest

import avp
from avp.registry import KINDS


def test_every_component_is_listed_with_its_package_and_the_meaning_of_its_settings(cli):
    listed = cli("plugins", "--only", "avp-platform", "--format", "json").json
    assert {item["kind"] for item in listed} == set(KINDS) - {"command"}
    assert {item["version"] for item in listed} == {avp.__version__}
    assert all(item["summary"] for item in listed)
    assert all(setting["meaning"] for item in listed for setting in item["settings"])


def test_the_table_shows_defaults_and_fits_the_terminal(cli):
    out = cli("plugins").out
    assert f"Predictors of avp-platform {avp.__version__}" in out
    assert "hidden = 15" in out
    assert max(map(len, out.splitlines())) <= 80


@pytest.mark.parametrize("only", ["metric", "metrics"])
def test_only_takes_a_kind(cli, only):
    listed = cli("plugins", "--only", only, "--format", "json").json
    assert {item["kind"] for item in listed} == {"metric"}


def test_only_takes_a_scikit_learn_estimator(cli):
    [item] = cli("plugins", "--only", "sklearn.svm.SVC", "--format", "json").json
    assert {"name": "C", "default": 1.0, "meaning": ""} in item["settings"]
    assert "Support Vector" in item["summary"]


def test_a_misspelt_name_gets_the_nearest(cli):
    called = cli("plugins", "--only", "mfc")
    assert (called.code, "Did you mean 'mfcc'?" in called.err) == (2, True)


def test_new_reports_what_it_wrote_and_depends_on_the_right_distribution(cli):
    made = cli("plugins", "new", "demo-plugin", "--format", "json").json
    written = {path for path in Path("demo-plugin").rglob("*") if path.is_file()}
    assert set(map(Path, made["files"])) == written
    assert '["avp-platform>=' in Path("demo-plugin", "pyproject.toml").read_text()


def test_new_never_overwrites(cli):
    Path("mine").mkdir()
    Path("mine", "README.md").write_text("my notes")
    called = cli("plugins", "new", "mine")
    assert (called.code, "already exists" in called.err) == (2, True)
    assert [path.read_text() for path in Path("mine").iterdir()] == ["my notes"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *(([name], "cannot name a package") for name in ("../up", "My Plugin", "3d", "class", "")),
        *(([name], "already installed") for name in ("json", "avp", "avp-platform", "numpy")),
        (["mfcc"], "already an installed extractor"),
        (["compare", "--kind", "command"], "its own command"),
        (["fine", "--kind", "fusoin"], "Did you mean 'fusion'?"),
    ],
)
def test_new_refuses_a_name_that_would_not_work(cli, arguments, cause):
    called = cli("plugins", "new", *arguments)
    assert (called.code, cause in called.err) == (2, True), called.err
    assert not list(Path().iterdir())


def test_new_plugins_are_tidy_python():
    pytest.importorskip("ruff")
    for kind in KINDS:
        avp.new_plugin(f"tidy-{kind}", kind)
    for command in (["check"], ["format", "--diff"]):
        done = subprocess.run([sys.executable, "-m", "ruff", *command], capture_output=True)
        assert done.returncode == 0, done.stdout.decode()
