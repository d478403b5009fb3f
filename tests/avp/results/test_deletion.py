import io

import pytest
from tests.stored_runs import log

import avp


def remaining(db=None):
    return [run.id for run in avp.compare(db=db).runs]


@pytest.mark.parametrize(("answer", "left"), [("", [1, 2]), ("\n", [1, 2]), ("y\n", [2])])
def test_delete_asks_first(cli, monkeypatch, answer, left):
    log(name="doomed"), log()
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    called = cli("delete", 1)
    assert "doomed" in called.err
    assert (called.code, remaining()) == (len(left) - 1, left)


def test_one_wrong_id_deletes_nothing(db, cli):
    log(db), log(db, name="9")
    assert cli("delete", 1, 9, "--yes", "--db", db).code == 2
    assert avp.delete([], db=db) == []
    assert remaining(db) == [1, 2]
    assert cli("delete", 1, "--yes", "--db", db, "--format", "json").json[0]["id"] == 1
    assert remaining(db) == [2]
