import contextlib
import os
import socket
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
import sqlalchemy as sa
from tests.stored_runs import log

from avp import AvpError, InputError
from avp.store import Store, schema

READERS = (["compare"], ["compare", "--baseline", "1"], ["show", "1"], ["report", "1"])


def test_the_database_is_the_argument_else_the_variable_else_the_default(monkeypatch):
    log()
    monkeypatch.setenv("AVP_DB", "variable.db")
    log()
    log("a b?#%é.db")
    assert {path.name for path in Path().iterdir()} == {
        "experiments.db",
        "variable.db",
        "a b?#%é.db",
    }


def test_reading_creates_nothing(cli):
    assert cli("compare", "--format", "json").json == []
    assert "no runs yet" in cli("show", "1").err
    for command in (*READERS, ["delete", "1", "--yes"]):
        called = cli(*command, "--db", "typo.db")
        assert called.code == 2
        assert "typo.db: there is no such database" in called.err
    assert not list(Path().iterdir())


def test_reading_changes_no_byte(cli):
    log(), log()
    assert [path.name for path in Path().iterdir()] == ["experiments.db"]
    before = Path("experiments.db").read_bytes()
    assert [cli(*command).code for command in READERS] == [0] * len(READERS)
    assert Path("experiments.db").read_bytes() == before


def test_a_database_that_is_still_being_created_has_no_runs(db):
    Path("results.db").touch()
    with Store.open(db) as store:
        assert store.runs() == []
    assert Path("results.db").stat().st_size == 0


@pytest.mark.parametrize("write", [False, True])
def test_a_foreign_file_is_refused_and_untouched(write):
    Path("notes.txt").write_text("audio,label\n" * 100)
    with contextlib.closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE runs (id)")
    for path in (Path("notes.txt"), Path("other.db")):
        before = path.read_bytes()
        with pytest.raises(InputError, match=f"{path}: not an avp results database"):
            Store.open(path, write=write)
        assert path.read_bytes() == before


def test_a_newer_database_is_refused(db):
    with Store.open(db, write=True) as store, store.database.writing() as connection:
        connection.execute(schema.version.update().values(version_num="9999"))
    with pytest.raises(InputError, match="newer avp"):
        Store.open(db)


def test_a_damaged_database_is_named(cli):
    log()
    os.truncate("experiments.db", 6000)
    called = cli("compare")
    assert (called.code, "experiments.db: the database is damaged" in called.err) == (1, True)


@pytest.mark.parametrize("place", [".", "missing/x.db"])
def test_a_path_that_cannot_be_a_database_is_refused(place):
    with pytest.raises(InputError, match="cannot be opened"):
        Store.open(place, write=True)


def test_a_read_only_database_is_read_but_refused_before_any_work():
    log()
    # A write version that SQLite does not know makes a file read-only, for root as well.
    with Path("experiments.db").open("r+b") as file:
        file.seek(18)
        file.write(b"\x03")
    with Store.open() as store:
        assert len(store.runs()) == 1
    with pytest.raises(InputError, match="read-only"):
        Store.open(write=True)


def test_logging_and_comparing_load_no_heavy_module_and_no_plugin():
    log("old.db")
    code = (
        "import sys; from avp.store import Store; from avp.cli.app import execute\n"
        "Store.open('new.db', write=True); assert execute(['compare', '--db', 'old.db']) == 0\n"
        "assert not {'alembic', 'numpy', 'pluggy', 'avp_plugins'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/avp",
        "postgres://me@127.0.0.1:{port}/avp?password=hunter2",
        "postgresql://me:hunter2@127.0.0.1:port/avp",
        "postgresql:/me:hunter2@127.0.0.1:{port}/avp",
        "postgresql://me:x@hunter2@127.0.0.1:{port}/avp",
        "postgresql://me:x@hunter2?y@127.0.0.1:{port}/avp",
        "mysql://me:hunter2@127.0.0.1:{port}/avp",
    ],
)
def test_a_password_is_in_no_error(url):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(AvpError) as caught:
            Store.open(url.format(port=closed.getsockname()[1]), write=True)
    assert "hunter2" not in str(caught.value)
    assert not list(Path().iterdir())


def test_a_password_is_in_no_output(db, cli):
    if not db.startswith("postgresql"):
        pytest.skip("files have no password")
    url = sa.make_url(db)
    password = url.password or "hunter2"
    db = url.set(password=password).render_as_string(hide_password=False)
    log(db), log(db)
    for command in (*READERS, ["show", "1", "--format", "json"], ["show", "7"]):
        called = cli(*command, "--db", db)
        assert f":{password}@" not in called.out + called.err
    assert f":{password}@" not in Path("report.html").read_text(encoding="utf-8")
