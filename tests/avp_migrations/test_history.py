import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from tests.stored_runs import log

import avp
import avp_migrations
from avp.store import Store, opening, schema
from avp.store.connection import Database

NEXT = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{previous}"

def upgrade():
    rebuild = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    with op.batch_alter_table("runs", recreate=rebuild) as table:
        table.add_column(sa.Column("extra", sa.Text))
    {then}
"""


def add_migration(monkeypatch, then=""):
    folder = shutil.copytree(Path(avp_migrations.__file__).parent, Path("history").absolute())
    (folder / "versions/9000_next.py").write_text(NEXT.format(previous=schema.REVISION, then=then))
    monkeypatch.setattr(opening, "MIGRATIONS", str(folder))
    monkeypatch.setattr(schema, "REVISION", "9000")


def migrated(place):
    database = Database.at(place, create=True)
    with database.writing(foreign_keys=False) as connection:
        opening.migrate(connection)
    return contextlib.closing(database)


def test_the_migrations_build_the_current_schema(db):
    with migrated(db) as database, database.reading() as connection:
        options = {"version_table": schema.version.name}
        context = MigrationContext.configure(connection, opts=options)
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []
    assert log(db) == 1


def test_a_new_file_is_the_same_as_a_migrated_one():
    def definitions(path):
        with contextlib.closing(sqlite3.connect(path)) as connection:
            rows = connection.execute("SELECT name, coalesce(sql, '') FROM sqlite_master")
            return {
                name: sorted(line.strip(", \t") for line in sql.split("\n")) for name, sql in rows
            }

    with migrated("migrated.db"), Store.open("new.db", write=True):
        assert definitions("migrated.db") == definitions("new.db")


def test_an_older_database_is_backed_up_and_upgraded_with_every_row(db, monkeypatch):
    run, previous = log(db), schema.REVISION
    with Store.open(db) as store:
        before = store.summary(run), store.trials(run)
    add_migration(monkeypatch)
    with Store.open(db) as store, store.database.reading() as connection:
        assert (store.summary(run), store.trials(run)) == before
        assert connection.exec_driver_sql("SELECT extra FROM runs").all() == [(None,)]
        assert connection.exec_driver_sql("SELECT run_id FROM run_results").all() == [(run,)]
        if store.database.sqlite:
            (backup,) = Path().glob("results.db.backup_*")
        else:
            own = connection.scalar(sa.select(sa.func.current_schema()))
            (copy,) = [n for n in sa.inspect(connection).get_schema_names() if f"{own}_" in n]
            backup = db.replace(own, copy)
    monkeypatch.setattr(schema, "REVISION", previous)
    with Store.open(backup) as store:
        assert (store.summary(run), store.trials(run)) == before


def test_a_failed_upgrade_changes_nothing(db, monkeypatch):
    run = log(db)
    with monkeypatch.context() as patch:
        add_migration(patch, then="raise KeyboardInterrupt")
        with pytest.raises(KeyboardInterrupt):
            Store.open(db)
    with Store.open(db) as store, store.database.reading() as connection:
        assert "extra" not in [c["name"] for c in sa.inspect(connection).get_columns("runs")]
        assert connection.exec_driver_sql("SELECT run_id FROM run_results").all() == [(run,)]


def test_a_database_of_every_revision_still_opens_with_its_results():
    dumps = sorted(Path(__file__).with_name("released").glob("*.sql"))
    assert dumps[-1].stem == schema.REVISION
    for dump in dumps:
        with contextlib.closing(sqlite3.connect(dump.stem)) as connection:
            connection.executescript(dump.read_text(encoding="utf-8"))
        shown = avp.show(1, db=dump.stem)
        right = sum(row[at] for at, row in enumerate(shown.confusion))
        assert shown.run.metrics["accuracy"] == pytest.approx(right / shown.run.items)
        assert log(dump.stem) == 2
