"""The current tables and views. A change to a table needs a migration and a new ``REVISION``."""

from typing import Any

import sqlalchemy as sa

REVISION = "0001"

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _key(name: str, kind: Any = sa.Integer) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True)


def _owner(name: str, table: str, *, key: bool = True) -> sa.Column[int]:
    """A reference to the row that this one is deleted with."""
    parent = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.Integer, parent, primary_key=key, nullable=False)


# Not Alembic's default name, so that another program's database is never taken for ours.
version = sa.Table(
    "avp_version",
    metadata,
    _required("version_num", sa.String(32)),
    sa.PrimaryKeyConstraint("version_num", name="avp_version_pkc"),
)

batches = sa.Table(
    "batches",
    metadata,
    _key("id"),
    _required("name", sa.Text),
    sa.Column("recipe", sa.Text),
    _required("sweep_keys", sa.JSON),
    sqlite_autoincrement=True,
)

corpora = sa.Table("corpora", metadata, _key("id"), _required("hash", sa.Text, unique=True))

clips = sa.Table(
    "clips",
    metadata,
    _owner("corpus_id", "corpora"),
    _key("clip"),
    _required("name", sa.Text),
    sa.Column("label", sa.Text),
    sa.Column("subject", sa.Text),
    sa.Column("media", sa.Text),
    sa.Column("start_time", sa.Double),
    sa.Column("end_time", sa.Double),
    sqlite_with_rowid=False,
)

runs = sa.Table(
    "runs",
    metadata,
    _key("id"),
    sa.Column("batch_id", sa.Integer, sa.ForeignKey("batches.id"), nullable=False),
    sa.Column("corpus_id", sa.Integer, sa.ForeignKey("corpora.id"), nullable=False),
    _required("name", sa.Text),
    _required("key", sa.Text, index=True),
    _required("status", sa.Text),
    sa.Column("message", sa.Text),
    _required("started_at", sa.DateTime),
    sa.Column("ended_at", sa.DateTime),
    sa.Column("heartbeat_at", sa.DateTime),
    sa.Column("process", sa.Text),
    _required("data_hash", sa.Text),
    _required("folds_hash", sa.Text),
    _required("synthetic", sa.Boolean),
    _required("subject_independent", sa.Boolean),
    _required("transductive", sa.Boolean),
    _required("planned_trials", sa.Integer),
    _required("items", sa.Integer),
    _required("repeats", sa.Integer),
    _required("classes", sa.JSON),
    _required("notes", sa.JSON),
    # These three repeat `settings` and `metrics`, so that listing runs reads one row for each.
    _required("flat_settings", sa.JSON),
    _required("means", sa.JSON),
    _required("spreads", sa.JSON),
    _required("config", sa.JSON),
    _required("versions", sa.JSON),
    _required("components", sa.JSON),
    _required("skipped", sa.JSON),
    # The number of a deleted run may be in someone's notes, so it is never given out again.
    sqlite_autoincrement=True,
)

settings = sa.Table(
    "settings",
    metadata,
    _owner("run_id", "runs"),
    _key("key", sa.Text),
    sa.Column("value", sa.Text),
    sa.Column("number", sa.Double),
    sqlite_with_rowid=False,
)

metrics = sa.Table(
    "metrics",
    metadata,
    _owner("run_id", "runs"),
    _key("repeat"),
    _key("name", sa.Text),
    _required("value", sa.Double),
    sqlite_with_rowid=False,
)

trials = sa.Table(
    "trials",
    metadata,
    _key("id"),
    _owner("run_id", "runs", key=False),
    _required("repeat", sa.Integer),
    _required("fold", sa.Text),
    _required("seed", sa.BigInteger),
    _required("seconds", sa.Double),
    sa.UniqueConstraint("run_id", "repeat", "fold"),
)

predictions = sa.Table(
    "predictions",
    metadata,
    _owner("trial_id", "trials"),
    _key("clip"),
    _required("predicted", sa.Text),
    _required("confidence", sa.Double),
    _required("scores", sa.JSON),
    _required("parts", sa.JSON),
    sqlite_with_rowid=False,
)

traces = sa.Table(
    "traces",
    metadata,
    _owner("trial_id", "trials"),
    _key("point"),
    _required("name", sa.Text),
    _required("step", sa.Double),
    _required("key", sa.Text),
    _required("value", sa.Double),
    sqlite_with_rowid=False,
)

frames = sa.Table(
    "frames",
    metadata,
    _owner("trial_id", "trials"),
    _key("clip"),
    _required("times", sa.JSON),
    _required("scores", sa.JSON),
)


def _setting(key: str, column: str = "value") -> str:
    return f"(SELECT {column} FROM settings WHERE run_id = r.id AND key = '{key}') AS {key}"


def _mean(name: str) -> str:
    alias = name.replace(".", "_")
    return f"(SELECT avg(value) FROM metrics WHERE run_id = r.id AND name = '{name}') AS {alias}"


# Views hold no data, so they need no history: every upgrade drops them and makes them again.
VIEWS = {
    "run_results": f"""
        SELECT r.id AS run_id, r.name, r.batch_id,
            {_setting("data")}, {_setting("test_data")}, {_setting("fusion")}, {_setting("views")},
            {_setting("protocol")}, {_setting("normalize")}, {_setting("label_budget", "number")},
            {_mean("uar")}, {_mean("accuracy")}, {_mean("f1")}, {_mean("control.uar")},
            r.items, r.repeats, r.data_hash, r.folds_hash,
            r.synthetic, r.subject_independent, r.transductive
        FROM runs r WHERE r.status = 'finished'""",
    "run_metrics": """
        SELECT run_id, name AS metric, avg(value) AS mean, min(value) AS lowest,
            max(value) AS highest, count(*) AS repeats
        FROM metrics GROUP BY run_id, name""",
    "clip_results": """
        SELECT t.run_id, t.repeat, t.fold, c.name AS clip, c.subject, c.label, p.predicted,
            p.confidence, CASE WHEN p.predicted = c.label THEN 1 ELSE 0 END AS correct
        FROM trials t JOIN runs r ON r.id = t.run_id JOIN predictions p ON p.trial_id = t.id
        JOIN clips c ON c.corpus_id = r.corpus_id AND c.clip = p.clip""",
    "subject_results": """
        SELECT run_id, subject, count(DISTINCT clip) AS clips,
            avg(CAST(correct AS double precision)) AS accuracy
        FROM clip_results GROUP BY run_id, subject""",
}
