"""The example database, and the documentation that rests on it."""

import getpass
import platform
import re
import shlex
import shutil
from pathlib import Path

import pytest
import sqlalchemy as sa
from tests.stored_runs import log

from avp.store import Store, schema

ROOT = Path(__file__).parents[3]
EXAMPLE = "experiments.db.example"


@pytest.fixture(autouse=True)
def example(_empty_folder):
    return Path(shutil.copy(ROOT / EXAMPLE, EXAMPLE))


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    found = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    assert found
    return found


def test_it_holds_finished_synthetic_runs_and_nothing_of_this_machine(example):
    with Store.open(example) as store:
        assert {(run.status, run.synthetic) for run in store.runs()} == {("finished", True)}
    content = example.read_bytes()
    assert not re.search(rb"/(home|root|Users|tmp|work)/|[A-Z]:\\\\?Users|\.wav", content)
    for name in (platform.node(), getpass.getuser()):
        assert f'"{name}"'.encode() not in content


def test_the_documented_commands_work_and_change_no_byte(example, cli):
    for line in "".join(blocks("comparing.md", "console")).splitlines():
        called = cli(*shlex.split(line)[2:], "--db", example)
        assert (called.code, called.err) == (0, ""), line
        assert "synthetic" in called.out or "Wrote" in called.out, line
    assert example.read_bytes() == (ROOT / EXAMPLE).read_bytes()


def test_the_documented_python_works(capsys):
    for code in blocks("database.md", "python"):
        exec(code, {})
    assert "both directions" in capsys.readouterr().out


def test_the_documented_queries_find_rows(db, example):
    log(db, settings={"prediction.direction": "both"})
    for place in (db, example):
        with Store.open(place) as store, store.database.reading() as connection:
            for query in blocks("database.md", "sql"):
                assert connection.exec_driver_sql(query).all(), query


def test_the_views_agree_with_the_python_api(db):
    log(db, settings={"label_budget": 10})
    with Store.open(db) as store:
        metrics = store.summary(1).metrics
        with store.database.reading() as connection:
            ask = connection.exec_driver_sql
            assert ask("SELECT label_budget, uar FROM run_results").one() == pytest.approx(
                (10, metrics["uar"])
            )
            assert dict(ask("SELECT metric, mean FROM run_metrics").all()) == pytest.approx(metrics)
            accuracy = ask("SELECT avg(accuracy) FROM subject_results").scalar()
    assert accuracy == pytest.approx(metrics["accuracy"])


def test_every_table_view_and_column_is_documented(example):
    page = (ROOT / "docs/database.md").read_text(encoding="utf-8")
    with Store.open(example) as store, store.database.reading() as connection:
        for name in (*schema.metadata.tables, *schema.VIEWS):
            (row,) = re.findall(rf"^\| `{name}` .*", page, re.MULTILINE)
            columns = {column["name"] for column in sa.inspect(connection).get_columns(name)}
            assert columns <= set(re.findall(r"`(\w+)`", row))
