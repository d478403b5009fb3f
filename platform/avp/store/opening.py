"""Open a database at the current schema: create it, or back it up and upgrade it, or refuse it."""

import contextlib
import sqlite3
from datetime import datetime
from pathlib import Path

import sqlalchemy as sa

from avp.errors import InputError
from avp.locations import replacing
from avp.store import schema
from avp.store.connection import DEFAULT_FILE, Database, chosen_database

MIGRATIONS = "avp_migrations:"


def open_database(db: str | Path | None, *, write: bool) -> Database:
    """Without ``write``, nothing is created, and a current database stays byte for byte."""
    chosen = chosen_database(db)
    database = Database.at(chosen or DEFAULT_FILE, create=write)
    if not write and database.path and not database.path.exists():
        if chosen:
            raise InputError(f"{database.name}: there is no such database. 'avp run' creates it.")
        return _empty(database.name)
    with contextlib.ExitStack() as on_failure:
        on_failure.callback(database.close)
        with database.reading() as connection:
            revision = _revision(connection, database.name)
        if revision is None and not write:
            return _empty(database.name)
        if revision != schema.REVISION:
            _make_current(database)
        elif write:
            # A write that is undone shows a read-only file or folder before any work is done.
            with database.writing() as connection:
                connection.execute(schema.version.delete())
                connection.rollback()
        on_failure.pop_all()
    return database


def migrate(connection: sa.Connection) -> None:
    """Apply every migration that the database lacks, inside the caller's transaction."""
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", MIGRATIONS)
    for name in reversed(sa.inspect(connection).get_view_names()):
        if name in schema.VIEWS:
            cascade = " CASCADE" if connection.dialect.name == "postgresql" else ""
            connection.exec_driver_sql(f"DROP VIEW IF EXISTS {name}{cascade}")
    command.upgrade(settings, "head")
    _create_views(connection)


def _empty(name: str) -> Database:
    database = Database.in_memory(name)
    _make_current(database)
    return database


def _revision(connection: sa.Connection, name: str) -> str | None:
    """The database's revision, or None if it holds nothing yet."""
    tables = sa.inspect(connection).get_table_names()
    if not tables:
        return None
    found = connection.scalar(sa.select(schema.version)) if schema.version.name in tables else None
    if found is None:
        raise InputError(f"{name}: not an avp results database. It was left unchanged.")
    if found > schema.REVISION:
        raise InputError(
            f"{name}: written by a newer avp (schema {found}; this one knows {schema.REVISION}). "
            "Upgrade avp to use it. It was left unchanged."
        )
    return str(found)


def _make_current(database: Database) -> None:
    # With foreign keys on, Alembic's rebuilding of an SQLite table deletes all of its child rows.
    with database.writing(foreign_keys=False) as connection:
        # Another process may have done the work while this one waited for its turn.
        revision = _revision(connection, database.name)
        if revision is None:
            # Importing Alembic takes longer than a small run. A test holds the two ways equal.
            schema.metadata.create_all(connection, checkfirst=False)
            connection.execute(schema.version.insert(), {"version_num": schema.REVISION})
            _create_views(connection)
        elif revision != schema.REVISION:
            _back_up(database, connection, f"{revision}_{datetime.now():%Y%m%d_%H%M%S}")
            migrate(connection)


def _create_views(connection: sa.Connection) -> None:
    for name, query in schema.VIEWS.items():
        connection.exec_driver_sql(f"CREATE VIEW {name} AS {query}")


def _back_up(database: Database, connection: sa.Connection, tag: str) -> None:
    """Copy a file to one beside it, or PostgreSQL's tables to a schema beside theirs."""
    if database.path:
        with (
            replacing(database.path.with_name(f"{database.path.name}.backup_{tag}")) as partial,
            contextlib.closing(sqlite3.connect(database.path)) as source,
            contextlib.closing(sqlite3.connect(partial)) as copy,
        ):
            source.backup(copy)
        return
    quote = connection.dialect.identifier_preparer.quote
    target = quote(f"{connection.scalar(sa.select(sa.func.current_schema()))}_backup_{tag}")
    connection.exec_driver_sql(f"CREATE SCHEMA {target}")
    for table in map(quote, sa.inspect(connection).get_table_names()):
        connection.exec_driver_sql(f"CREATE TABLE {target}.{table} AS TABLE {table}")
