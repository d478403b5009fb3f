"""Logging runs. Each method is one transaction, so a crash leaves all of it or none."""

import contextlib
import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa

from avp.errors import AvpError, InputError
from avp.records import ClipRecord, RunRecord, TrialRecord
from avp.store import rows, schema
from avp.store.connection import Database
from avp.store.liveness import Heartbeat, now, this_process
from avp.store.opening import open_database
from avp.store.reading import Queries, live_status
from avp.store.schema import batches, corpora, predictions, runs, trials

# Built once: building a statement takes longer than SQLite takes to run it.
_THIS_RUN = runs.c.id == sa.bindparam("run")
_UPDATE = runs.update().where(_THIS_RUN)
_STATE = sa.select(*runs.c["status", "process", "heartbeat_at", "classes"]).where(_THIS_RUN)
_CORPUS = sa.select(corpora.c.id).where(corpora.c.hash == sa.bindparam("hash"))
_FINISH = _UPDATE.values(
    items=sa.select(sa.func.count(predictions.c.clip.distinct()))
    .join_from(predictions, trials)
    .where(trials.c.run_id == runs.c.id)
    .scalar_subquery()
)
_INSERT = {table: table.insert() for table in (batches, corpora, runs, trials)}


class Store(Queries):
    """A results database. Use ``with Store.open(...) as store``."""

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._running: set[int] = set()
        self._heartbeat: Heartbeat | None = None

    @classmethod
    def open(cls, db: str | Path | None = None, *, write: bool = False) -> Self:
        """Open a path or a PostgreSQL URL: ``db``, else ``AVP_DB``, else ./experiments.db."""
        return cls(open_database(db, write=write))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._heartbeat:
            self._heartbeat.stop()
        failed = isinstance(error, Exception)
        # On a full disk this fails as well. The first error matters more, and the runs turn lost.
        with contextlib.suppress(AvpError):
            for run_id in sorted(self._running):
                self.end_run(run_id, *(("failed", str(error)) if failed else ("interrupted", None)))
        self.database.close()

    def start_runs(
        self, records: Sequence[RunRecord], recipe: str | None = None, swept: Sequence[str] = ()
    ) -> list[int]:
        """Start the runs of one command as a batch. Waiting for the disk is most of the cost."""
        names = {"name": rows.storable(recipe or records[0].name), "recipe": rows.storable(recipe)}
        clip_lists = {id(record.clips): record.clips for record in records}
        ids = []
        with self.database.writing() as connection:
            batch = _insert(connection, batches, {**names, "sweep_keys": list(swept)})
            shared = {**_claimed(), "batch_id": batch, "started_at": now()}
            corpus_ids = {key: _corpus(connection, clips) for key, clips in clip_lists.items()}
            for record in records:
                row = {**rows.run_row(record), **shared, "corpus_id": corpus_ids[id(record.clips)]}
                ids.append(run_id := _insert(connection, runs, row))
                _insert_all(connection, schema.settings, rows.setting_rows(run_id, record.settings))
            # Before the commit, so that Ctrl-C during it cannot leave a run unmarked.
            for run_id in ids:
                self._keep_alive(run_id)
        return ids

    def resume_run(self, run_id: int) -> None:
        """Take over a run, unless another live process is running it."""
        with self.database.writing() as connection:
            state = self._state(connection, run_id)
            if state.process != this_process() and live_status(*state[:3]) == "running":
                raise InputError(f"Run {run_id} is still running in another process.")
            connection.execute(_UPDATE, {"run": run_id, **_claimed()})
            connection.execute(schema.metrics.delete().where(schema.metrics.c.run_id == run_id))
            self._keep_alive(run_id)

    def add_trial(self, run_id: int, trial: TrialRecord) -> None:
        head = {key: getattr(trial, key) for key in ("repeat", "fold", "seed", "seconds")}
        with self.database.writing() as connection:
            classes = self._own(connection, run_id).classes
            trial_id = _insert(connection, trials, {"run_id": run_id, **head})
            _insert_all(connection, predictions, rows.prediction_rows(trial_id, trial, classes))
            _insert_all(connection, schema.traces, rows.trace_rows(trial_id, trial))
            _insert_all(connection, schema.frames, rows.frame_rows(trial_id, trial))

    def finish_run(self, run_id: int, metrics: Sequence[Mapping[str, float]]) -> None:
        """Store the metrics of each repeat, less any that are not finite."""
        values = rows.metric_rows(run_id, metrics)
        means, spreads = rows.means_and_spreads(row[2:] for row in values)
        result = {"means": means, "spreads": spreads, "repeats": len(metrics)}
        with self.database.writing() as connection:
            self._own(connection, run_id)
            _insert_all(connection, schema.metrics, values)
            connection.execute(_FINISH, {"run": run_id, **result, **_released("finished", None)})
        self._running.discard(run_id)

    def end_run(self, run_id: int, status: str, message: str | None) -> None:
        """Mark a run that this process is running as failed or interrupted. Its trials stay."""
        with self.database.writing() as connection:
            mine = _UPDATE.where(runs.c.process == this_process())
            connection.execute(mine, {"run": run_id, **_released(status, message)})
        self._running.discard(run_id)

    def delete_runs(self, run_ids: Sequence[int]) -> None:
        """Delete all of these runs, and what only they use, or none if one is live."""
        with self.database.writing() as connection:
            for run_id in run_ids:
                if live_status(*self._state(connection, run_id)[:3]) == "running":
                    raise InputError(f"Run {run_id} is still running. Nothing was deleted.")
                connection.execute(runs.delete().where(runs.c.id == run_id))
            for table, used in ((corpora, runs.c.corpus_id), (batches, runs.c.batch_id)):
                connection.execute(table.delete().where(~table.c.id.in_(sa.select(used))))

    def _state(self, connection: sa.Connection, run_id: int) -> Any:
        state = connection.execute(_STATE, {"run": run_id}).first()
        if state is None:
            raise self._no_such_run(run_id)
        return state

    def _own(self, connection: sa.Connection, run_id: int) -> Any:
        state = self._state(connection, run_id)
        if state.process != this_process():
            raise AvpError(f"Run {run_id} has ended, or another process has resumed it.")
        return state

    def _keep_alive(self, run_id: int) -> None:
        self._running.add(run_id)
        if self._heartbeat is None:
            self._heartbeat = Heartbeat(self._beat)
            self._heartbeat.start()

    def _beat(self) -> None:
        with self.database.writing() as connection:
            mine = runs.c.process == this_process(), runs.c.id.in_(list(self._running))
            connection.execute(runs.update().where(*mine), {"heartbeat_at": now()})


def _claimed() -> rows.Row:
    return {
        "status": "running",
        "process": this_process(),
        "heartbeat_at": now(),
        "message": None,
        "ended_at": None,
    }


def _released(status: str, message: str | None) -> rows.Row:
    message = rows.storable(message) or None
    return {"status": status, "process": None, "message": message, "ended_at": now()}


def _corpus(connection: sa.Connection, clips: Sequence[ClipRecord]) -> int:
    """The id of this list of clips, which is stored once however many runs use it."""
    key = {"hash": hashlib.sha256(json.dumps(list(clips)).encode()).hexdigest()}
    corpus_id: int | None = connection.scalar(_CORPUS, key)
    if corpus_id is None:
        corpus_id = _insert(connection, corpora, key)
        _insert_all(connection, schema.clips, rows.clip_rows(corpus_id, clips))
    return corpus_id


def _insert(connection: sa.Connection, table: sa.Table, row: rows.Row) -> int:
    key: Any = connection.execute(_INSERT[table], row).inserted_primary_key
    return int(key[0])


def _insert_all(connection: sa.Connection, table: sa.Table, many: list[rows.Values]) -> None:
    """Straight to the driver: SQLAlchemy's work on each row would cost more than storing it."""
    if many:
        marks = ", ".join(["?" if connection.dialect.name == "sqlite" else "%s"] * len(table.c))
        columns = ", ".join(table.c.keys())
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({columns}) VALUES ({marks})", many)
