"""Made-up runs and databases, for the tests of the store and of all that reads it."""

import os
import uuid

import numpy as np
import pytest
import sqlalchemy as sa

from avp.records import ClipRecord, FrameScores, Prediction, RunRecord, TracePoint, TrialRecord
from avp.store import Store

HOSTILE = ("<script>alert(1)</script>", "[bold]x\x1b[31m", "=SUM(1)", "_50%$a$ & \\b|{c}")


@pytest.fixture(params=["sqlite", "postgresql"])
def db(request, tmp_path):
    """An empty database of each kind. On PostgreSQL it is a schema of its own."""
    if request.param == "sqlite":
        yield str(tmp_path / "results.db")
        return
    if not os.environ.get("AVP_TEST_POSTGRES"):
        pytest.skip("needs a PostgreSQL server: set AVP_TEST_POSTGRES to its URL")
    url = sa.make_url(os.environ["AVP_TEST_POSTGRES"]).set(drivername="postgresql+psycopg")
    schema = f"test_{uuid.uuid4().hex[:12]}"
    engine = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE SCHEMA {schema}")
        options = {"options": f"-csearch_path={schema}"}
        yield url.update_query_dict(options).render_as_string(hide_password=False)
        for name in sa.inspect(connection).get_schema_names():
            if name.startswith(schema):
                connection.exec_driver_sql(f"DROP SCHEMA {name} CASCADE")


def make_clips(classes=("laughter", "speech"), subjects=8, each=6, media=None):
    """``each`` clips for each subject; with no subjects, ``each`` clips in all."""
    names = [f"s{number}" for number in range(subjects)] or [None]
    pairs = [(subject, classes[at % len(classes)]) for subject in names for at in range(each)]
    return [
        ClipRecord(f"clip{at}", label, subject, media, None, None)
        for at, (subject, label) in enumerate(pairs)
    ]


def make_record(name="run", settings=None, clips=None, **fields):
    clips = clips or make_clips()
    usual = {"data": "corpus", "protocol": "kfold", "normalize": "train", "fusion": "feature"}
    values = {
        "config": {"name": name},
        "settings": usual | (settings or {}),
        "key": name,
        "data_hash": "data",
        "folds_hash": "folds",
        "classes": sorted({clip.label for clip in clips}),
        "trials": 2,
        "versions": {"avp": "0.1.0"},
        "components": {"fusion.feature": "avp-platform 0.1.0"},
        "synthetic": False,
        "subject_independent": True,
        "transductive": False,
        "notes": [],
        "skipped": {},
    }
    return RunRecord(name=name, clips=clips, **values | fields)


def make_trial(record, repeat=0, skill=1.0, seed=0, parts=(), tested=None):
    """Scores that favour the true class by ``skill``. Each of the ``parts`` guesses."""
    random = np.random.default_rng([seed, repeat])
    count = len(record.classes)
    predictions = []
    for at in range(len(record.clips)) if tested is None else tested:
        scores = np.exp(random.normal(size=count))
        scores[record.classes.index(record.clips[at].label)] *= np.exp(skill)
        guesses = {part: int(random.integers(count)) for part in parts}
        predictions.append(
            Prediction(at, int(scores.argmax()), (scores / scores.sum()).tolist(), guesses)
        )
    traces = [TracePoint("weight_curve", w, "uar", 0.5 + w / 4 + repeat / 10) for w in (0, 0.5, 1)]
    traces += [TracePoint("adopted", 1, name, 2.0) for name in record.classes]
    frames = [
        FrameScores(row.clip, [0.0, 0.5], [row.scores, row.scores[::-1]])
        for row in predictions
        if record.classes[row.predicted] != record.clips[row.clip].label
    ]
    return TrialRecord(repeat, "1", seed, 0.25, predictions, traces, frames)


def measure(record, trial):
    truth = np.array([record.classes.index(record.clips[p.clip].label) for p in trial.predictions])
    said = np.array([row.predicted for row in trial.predictions])
    classes = list(enumerate(record.classes))
    recall = {f"recall.{name}": np.mean(said[truth == at] == at) for at, name in classes}
    f1 = {
        f"f1.{name}": 2 * np.sum(said[truth == at] == at) / np.sum([said == at, truth == at])
        for at, name in classes
    }
    found = {"uar": np.mean(list(recall.values())), "accuracy": np.mean(said == truth)}
    found |= {"f1": np.mean(list(f1.values()))} | f1 | recall
    for part in trial.predictions[0].parts:
        guess = np.array([row.parts[part] for row in trial.predictions])
        found[f"{part}.uar"] = np.mean([np.mean(guess[truth == at] == at) for at, _ in classes])
        found[f"{part}.accuracy"] = np.mean(guess == truth)
    return found


def log(db=None, name="run", settings=None, *, repeats=2, trial=None, sweep=(), **fields):
    """Store a finished run, and return its id. ``trial`` holds arguments of ``make_trial``."""
    record = make_record(name, settings, **fields)
    with Store.open(db, write=True) as store:
        (run,) = store.start_runs([record], None, sweep)
        trials = [make_trial(record, at, **{"seed": run} | (trial or {})) for at in range(repeats)]
        for one in trials:
            store.add_trial(run, one)
        store.finish_run(run, [measure(record, one) for one in trials])
    return run
