"""Connections and transactions, with every database failure worded for the user."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sa

from avp.errors import AvpError, InputError, require

DEFAULT_FILE = "experiments.db"
BUSY_SECONDS = 60

_READ_ONLY = "the database or its folder is read-only. Name another with --db."
_SQLITE_CAUSES: dict[int, tuple[type[AvpError], str]] = {
    sqlite3.SQLITE_NOTADB: (InputError, "not an avp results database. It was left unchanged."),
    sqlite3.SQLITE_CORRUPT: (AvpError, "the database is damaged. Restore a copy of it."),
    sqlite3.SQLITE_READONLY: (InputError, _READ_ONLY),
    sqlite3.SQLITE_CANTOPEN: (
        InputError,
        "cannot be opened. Check that it is a file, in a folder that exists and is not read-only.",
    ),
    sqlite3.SQLITE_FULL: (AvpError, "the disk is full. All that was saved before is intact."),
    sqlite3.SQLITE_IOERR: (
        AvpError,
        "the disk failed or is full. All that was saved before is intact.",
    ),
    sqlite3.SQLITE_BUSY: (AvpError, f"another program kept it locked for {BUSY_SECONDS} s."),
}


def chosen_database(db: str | Path | None) -> str | None:
    """``db``, else ``AVP_DB``, else None for the default file."""
    return str(db) if db else os.environ.get("AVP_DB") or None


class Database:
    """An SQLite file or a PostgreSQL database. ``name`` never holds a password."""

    def __init__(self, engine: sa.Engine, name: str, path: Path | None = None) -> None:
        self.engine = engine
        self.name = name
        self.path = path
        self.sqlite = engine.dialect.name == "sqlite"
        self._has_journal = False

    @classmethod
    def at(cls, place: str, *, create: bool) -> "Database":
        """Connects on first use. Only with ``create`` does that make a missing file."""
        # pathlib folds a URL's two slashes into one, so the scheme alone decides.
        if place.lower().startswith(("postgresql:", "postgresql+", "postgres:")):
            return cls._postgres(place)
        place = place.removeprefix("sqlite:///")
        if "://" in place or "password=" in place:
            raise InputError("The database must be a file's path or a postgresql:// URL.")
        path = Path(place).expanduser().absolute()
        # Readers ask for "rw" too: only that can undo the half-done write of a killed process.
        return cls(_sqlite(f"{path.as_uri()}?mode={'rwc' if create else 'rw'}"), place, path)

    @classmethod
    def in_memory(cls, name: str) -> "Database":
        return cls(_sqlite("file::memory:"), name)

    @classmethod
    def _postgres(cls, place: str) -> "Database":
        require("psycopg", extra="cluster")
        # A raw @ in a password would make part of it the host, which errors then print.
        wrong = InputError(
            "The database URL must read postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with any @ in the user or the password written as %40."
        )
        try:
            url = sa.make_url(place)
        except (sa.exc.ArgumentError, ValueError):
            raise wrong from None
        if place.count("@") > 1 or "@" in f"{url.host}{url.database}":
            raise wrong
        shown = sa.URL.create("postgresql", url.username, None, url.host, url.port, url.database)
        engine = sa.create_engine(
            url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query}),
            pool_pre_ping=True,
        )
        return cls(engine, str(shown))

    @contextlib.contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """One consistent view. Fetch everything and leave: on SQLite it holds writers up."""
        with self._connected() as connection:
            connection.exec_driver_sql(
                "BEGIN"
                if self.sqlite
                else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
            )
            yield connection

    @contextlib.contextmanager
    def writing(self, *, foreign_keys: bool = True) -> Iterator[sa.Connection]:
        """One transaction. Writers take turns, so what it reads stays true until it ends."""
        with self._connected() as connection:
            if self.sqlite:
                # Reusing the journal file makes commits quicker, and is just as safe.
                if connection.info.get("foreign_keys") != foreign_keys:
                    connection.exec_driver_sql("PRAGMA journal_mode = PERSIST")
                    connection.exec_driver_sql(f"PRAGMA foreign_keys = {foreign_keys:d}")
                    connection.info["foreign_keys"] = foreign_keys
                    self._has_journal = True
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('avp'))")
            yield connection
            connection.commit()

    def close(self) -> None:
        if self._has_journal:
            # Changing from one mode to the other removes it, unless another process is writing.
            with contextlib.suppress(AvpError), self._connected() as connection:
                for mode in ("PERSIST", "DELETE"):
                    connection.exec_driver_sql(f"PRAGMA journal_mode = {mode}")
        self.engine.dispose()

    @contextlib.contextmanager
    def _connected(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (sa.exc.DBAPIError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
            kind, text = _SQLITE_CAUSES.get(code, (AvpError, str(cause).partition("\n")[0]))
            raise kind(f"{self.name}: {text}") from None


def _sqlite(uri: str) -> sa.Engine:
    # The journal is a rollback journal, since WAL fails on network disks. With no isolation
    # level the driver begins nothing by itself, which makes DDL transactional too.
    def connect() -> sqlite3.Connection:
        return sqlite3.connect(
            uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )

    engine = sa.create_engine("sqlite://", creator=connect, poolclass=sa.QueuePool)

    # On Ctrl-C SQLAlchemy would drop the connection with no rollback, and its lock would stay.
    @sa.event.listens_for(engine, "handle_error")
    def keep_connection(context: sa.engine.ExceptionContext) -> None:
        context.is_disconnect = False

    return engine
