"""The public API, the wheel, and what installing it brings."""

import ast
import re
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from tests.environments import ROOT, Environment

import avp
from avp.registry import KINDS

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def test_every_public_name_can_be_imported():
    assert all(getattr(avp, name) is not None for name in avp.__all__)


def test_built_ins_examples_and_new_plugins_use_only_public_names():
    for kind in KINDS:
        avp.new_plugin(f"new-{kind}", kind)
    used, imported = set(), set()
    for folder in (ROOT / "plugins", ROOT / "examples", Path()):
        for node in (n for f in folder.rglob("*.py") for n in ast.walk(ast.parse(f.read_bytes()))):
            match node:
                case ast.Attribute(value=ast.Name(id="avp"), attr=name):
                    used.add(name)
                case ast.ImportFrom(module="avp", names=names):
                    used |= {alias.name for alias in names}
                case ast.ImportFrom(module=str(module)):
                    imported.add(module)
                case ast.Import(names=names):
                    imported |= {alias.name for alias in names}
    assert {"hookimpl", "Extractor"} <= used <= set(avp.__all__), used - set(avp.__all__)
    assert not [module for module in imported if module.startswith("avp.")]


def test_the_source_folder_does_not_shadow_the_standard_library():
    assert not (ROOT / "platform" / "__init__.py").exists()


def test_the_wheel_built_from_the_source_archive_holds_every_file(tmp_path):
    environment = Environment(tmp_path / "venv")
    build = [environment.scripts / "python", "-m", "hatchling", "build", "-t", "sdist"]
    assert environment.call(*build, "-d", tmp_path, cwd=ROOT).code == 0
    environment.pip("wheel", "--no-cache-dir", next(tmp_path.glob("*.tar.gz")))
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    source = {
        file.relative_to(ROOT / folder).as_posix()
        for folder in ("platform", "plugins", "migrations")
        for file in (ROOT / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert packed == source
    assert {"avp/py.typed", "avp/__init__.pyi", "avp_plugins/py.typed"} <= packed


def core_distributions():
    found, waiting = {}, list(PROJECT["dependencies"])
    while waiting:
        wanted = Requirement(waiting.pop())
        name = canonicalize_name(wanted.name)
        if name not in found and (not wanted.marker or wanted.marker.evaluate({"extra": ""})):
            found[name] = metadata.distribution(name)
            waiting += found[name].requires or []
    return found


def test_the_core_brings_no_torch_and_nothing_gpl_or_non_commercial():
    found = core_distributions()
    assert "numpy" in found
    assert not found.keys() & {"torch", "opensmile", "praat-parselmouth"}
    for name, distribution in found.items():
        fields = distribution.metadata
        classifiers = [c for c in fields.get_all("Classifier", []) if c.startswith("License")]
        # A License field may go on to quote the licences of bundled libraries in full.
        declared = [
            fields.get(key, "").partition("\n")[0] for key in ("License-Expression", "License")
        ]
        licence = " ".join([*declared, *classifiers])
        assert not re.search(r"(?<!L)GPL|non-?commercial|-NC\b", licence, re.IGNORECASE), name


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    extras = [text for extra in PROJECT["optional-dependencies"].values() for text in extra]
    for wanted in map(Requirement, PROJECT["dependencies"] + extras):
        own = [p for p in pins if canonicalize_name(p.name) == canonicalize_name(wanted.name)]
        assert own or wanted.name == "torch", f"{wanted.name} is not in constraints.txt"
        assert all(next(iter(pin.specifier)).version in wanted.specifier for pin in own), wanted


def test_version(cli):
    assert cli("--version").out == f"avp {metadata.version('avp-platform')}\n"


@pytest.mark.parametrize(
    ("typed", "offered"), [("avp comp", "compare"), ("avp run --fus", "--fusion")]
)
def test_the_shell_is_offered_completions(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_AVP_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", typed)
    monkeypatch.setenv("COMP_CWORD", str(typed.count(" ")))
    assert cli().out.split() == [offered]
