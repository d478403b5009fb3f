"""Queries. Each fetches all of its rows at once, so that no writer waits on a slow caller."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from avp.errors import InputError
from avp.records import ClipRecord, FrameScores, Prediction, TracePoint, TrialRecord
from avp.store import schema
from avp.store.connection import Database
from avp.store.liveness import is_lost
from avp.store.runs import Run, RunSummary
from avp.store.schema import batches, clips, frames, metrics, predictions, runs, traces

_LARGEST_ID = 2**31 - 1
# In the order of the fields of `Run`, after those that decide its status.
_RUN = (
    *runs.c["id", "name", "status", "process", "heartbeat_at", "batch_id", "items", "repeats"],
    *runs.c["means", "spreads", "flat_settings", "data_hash", "folds_hash"],
    *runs.c["synthetic", "subject_independent", "transductive"],
)
_PROVENANCE = (
    *runs.c["message", "started_at", "ended_at"],
    *batches.c["recipe", "sweep_keys"],
    *runs.c["classes", "notes", "planned_trials"],
    sa.select(sa.func.count()).where(schema.trials.c.run_id == runs.c.id).scalar_subquery(),
    *runs.c["config", "versions", "components", "skipped"],
)


def live_status(status: str, process: str, heartbeat: Any) -> str:
    return "lost" if status == "running" and is_lost(process, heartbeat) else status


def _fields(row: Sequence[Any]) -> tuple[Any, ...]:
    return (*row[:2], live_status(*row[2:5]), *row[5:])


class Queries:
    """The half of ``Store`` that reads."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def runs(self) -> list[Run]:
        """Every run, oldest first."""
        return [Run(*_fields(row)) for row in self._all(sa.select(*_RUN).order_by(runs.c.id))]

    def summary(self, run_id: int) -> RunSummary:
        query = sa.select(*_RUN, *_PROVENANCE).join_from(runs, batches).where(runs.c.id == run_id)
        rows = self._all(query) if 0 < run_id <= _LARGEST_ID else []
        if not rows:
            raise self._no_such_run(run_id)
        return RunSummary(*_fields(rows[0]))

    def names(self) -> dict[int, str]:
        """The name of each run by id, oldest first."""
        query = sa.select(runs.c.id, runs.c.name).order_by(runs.c.id)
        return {row.id: row.name for row in self._all(query)}

    def find_run(self, key: str) -> tuple[int, str] | None:
        """The id and status of the newest run with this ``RunRecord.key``."""
        query = sa.select(*runs.c["id", "status", "process", "heartbeat_at"])
        rows = self._all(query.where(runs.c.key == key).order_by(runs.c.id.desc()).limit(1))
        return (rows[0].id, live_status(*rows[0][1:])) if rows else None

    def sweep_keys(self) -> dict[int, list[str]]:
        """The settings that each batch swept, by batch."""
        return {row.id: row.sweep_keys for row in self._all(sa.select(batches))}

    def clips(self, run_id: int) -> list[ClipRecord]:
        query = (
            sa.select(*clips.c["name", "label", "subject", "media", "start_time", "end_time"])
            .join_from(runs, clips, runs.c.corpus_id == clips.c.corpus_id)
            .where(runs.c.id == run_id)
        )
        return [ClipRecord(*row) for row in self._all(query.order_by(clips.c.clip))]

    def repeats(self, run_id: int) -> list[dict[str, float]]:
        """The metrics of each repeat."""
        found: dict[int, dict[str, float]] = defaultdict(dict)
        query = sa.select(*metrics.c["repeat", "name", "value"]).where(metrics.c.run_id == run_id)
        for repeat, name, value in self._all(query.order_by(metrics.c.repeat)):
            found[repeat][name] = value
        return list(found.values())

    def trials(self, run_id: int) -> list[TrialRecord]:
        """The finished trials, by repeat and fold."""
        trials = schema.trials
        mine = trials.c.run_id == run_id
        with self.database.reading() as connection:
            classes = connection.scalar(sa.select(runs.c.classes).where(runs.c.id == run_id))
            heads = connection.execute(sa.select(trials).where(mine)).all()
            predicted, traced, framed = (
                connection.execute(
                    sa.select(table).join(trials).where(mine).order_by(*table.primary_key)
                ).all()
                for table in (predictions, traces, frames)
            )
        position = {name: index for index, name in enumerate(classes or ())}
        parts: dict[int, tuple[list[Prediction], list[TracePoint], list[FrameScores]]]
        parts = {head.id: ([], [], []) for head in heads}
        for trial, clip, name, _, scores, by_part in predicted:
            parts[trial][0].append(Prediction(clip, position[name], scores, by_part))
        for trial, _, *point in traced:
            parts[trial][1].append(TracePoint(*point))
        for trial, *frame in framed:
            parts[trial][2].append(FrameScores(*frame))
        return [
            TrialRecord(head.repeat, head.fold, head.seed, head.seconds, *parts[head.id])
            for head in sorted(heads, key=lambda head: (head.repeat, head.fold))
        ]

    def _all(self, query: sa.Executable) -> Sequence[Any]:
        with self.database.reading() as connection:
            return connection.execute(query).all()

    def _no_such_run(self, run_id: int) -> InputError:
        return InputError(f"{self.database.name} has no run {run_id}. 'avp compare' lists them.")
