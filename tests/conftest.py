import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from avp.cli.app import execute

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

_DATA = Path(os.environ["AVP_TEST_DATA"]).resolve() if os.environ.get("AVP_TEST_DATA") else None


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    if _DATA is None or not _DATA.is_dir():
        pytest.skip("needs real data: set AVP_TEST_DATA to its folder")
    return _DATA


@pytest.fixture(scope="session", autouse=True)
def _shared_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AVP_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("COLUMNS", "80")
        patch.delenv("AVP_DB", raising=False)
        yield


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """An empty feature cache."""
    monkeypatch.setenv("AVP_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@dataclass
class Called:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Call ``avp`` in this process: ``cli("run", "--format", "json").json``."""

    def call(*arguments):
        capsys.readouterr()
        code = execute([str(argument) for argument in arguments])
        return Called(code, *capsys.readouterr())

    return call
