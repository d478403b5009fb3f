import dataclasses
import statistics
import subprocess
import sys
import threading
from datetime import timedelta

import pytest
import sqlalchemy as sa
from tests.stored_runs import HOSTILE, log, make_clips, make_record, make_trial

from avp import AvpError, InputError
from avp.store import Store, liveness, schema


def start(store, record=None):
    return store.start_runs([record or make_record()], "recipe", ["seed"])[0]


def count(store, table):
    with store.database.reading() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(table))


def hand_over(store, process, age=timedelta()):
    with store.database.writing() as connection:
        values = {"process": process, "heartbeat_at": liveness.now() - age}
        connection.execute(schema.runs.update().values(values))


def test_a_run_comes_back_as_it_was_logged(db):
    record = make_record("né", {"w": 0.4, "none": None}, make_clips(HOSTILE), notes=["A note."])
    trials = [make_trial(record, repeat, parts=["control"]) for repeat in (0, 1)]
    with Store.open(db, write=True) as store:
        run = start(store, record)
        for trial in reversed(trials):
            store.add_trial(run, trial)
        store.finish_run(run, [{"uar": 0.5, "auc": float("nan")}, {"uar": 0.7}])
    with Store.open(db) as store:
        summary = store.summary(run)
        assert store.clips(run) == record.clips
        for stored, trial in zip(store.trials(run), trials, strict=True):
            assert dataclasses.replace(stored, frames=trial.frames) == trial
            assert stored.frames[0].scores[0] == pytest.approx(trial.frames[0].scores[0], rel=1e-4)
    assert (summary.status, summary.items, summary.finished_trials) == ("finished", 48, 2)
    assert summary.metrics == {"uar": pytest.approx(0.6)}
    assert summary.spread == {"uar": pytest.approx(statistics.stdev([0.5, 0.7]))}
    for field in ("name", "settings", "config", "classes", "notes", "versions", "components"):
        assert getattr(summary, field) == getattr(record, field)


def test_a_trial_is_stored_whole_or_not_at_all(db):
    trial = make_trial(make_record())
    twice = dataclasses.replace(trial, predictions=[*trial.predictions, trial.predictions[0]])
    with Store.open(db, write=True) as store:
        run = start(store)
        with pytest.raises(AvpError):
            store.add_trial(run, twice)
        assert store.trials(run) == []


def test_clips_are_stored_once_and_deleted_with_their_last_run(db):
    first, second = log(db), log(db)
    with Store.open(db, write=True) as store:
        assert count(store, schema.clips) == 48
        store.delete_runs([second])
        assert len(store.clips(first)) == len(store.trials(first)[0].predictions) == 48
        store.delete_runs([first])
        for table in schema.metadata.tables.values():
            assert table is schema.version or count(store, table) == 0
    assert log(db) > second


@pytest.mark.parametrize(
    ("error", "status"), [(KeyboardInterrupt(), "interrupted"), (ValueError("why"), "failed")]
)
def test_a_stopped_run_keeps_its_trials_and_resumes(db, error, status):
    with pytest.raises(type(error)), Store.open(db, write=True) as store:
        run = start(store)
        store.add_trial(run, make_trial(make_record()))
        raise error
    with Store.open(db, write=True) as store:
        assert store.find_run("run") == (run, status)
        assert store.find_run("other") is None
        store.resume_run(run)
        assert store.summary(run).status == "running"
        assert len(store.trials(run)) == 1


def test_a_run_of_a_live_process_is_left_alone_until_that_process_dies(db):
    waiting = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with Store.open(db, write=True) as store:
        run = start(store)
        with subprocess.Popen(waiting, stdin=subprocess.PIPE) as other:
            hand_over(store, f"{liveness.this_process().partition(':')[0]}:{other.pid}")
            with pytest.raises(InputError, match="still running"):
                store.resume_run(run)
            with pytest.raises(InputError, match="still running"):
                store.delete_runs([run])
            with pytest.raises(AvpError, match="another process"):
                store.finish_run(run, [])
        assert store.summary(run).status == "lost"
        store.resume_run(run)
        assert store.summary(run).status == "running"


def test_a_run_on_another_machine_is_lost_once_its_heartbeat_stops(db):
    with Store.open(db, write=True) as store:
        run = start(store)
        hand_over(store, "elsewhere:1", timedelta(seconds=30))
        assert store.summary(run).status == "running"
        hand_over(store, "elsewhere:1", timedelta(minutes=5))
        assert [one.status for one in store.runs()] == ["lost"]


def test_the_heartbeat_keeps_a_run_alive(db, monkeypatch):
    monkeypatch.setattr(liveness, "BEAT_SECONDS", 0.01)
    beats, beat = threading.Semaphore(0), Store._beat
    monkeypatch.setattr(Store, "_beat", lambda store: (beat(store), beats.release()))
    with Store.open(db, write=True) as store:
        run = start(store)
        hand_over(store, liveness.this_process(), timedelta(minutes=5))
        while beats.acquire(blocking=False):
            pass
        assert all(beats.acquire(timeout=60) for _ in range(2))
        assert store.summary(run).status == "running"


def test_a_file_name_that_is_not_unicode_does_not_stop_a_run(db):
    run = log(db, clips=make_clips(media="caf\udce9.wav"))
    with Store.open(db) as store:
        assert store.clips(run)[0].media == "caf\\udce9.wav"


def test_a_full_disk_is_named_and_loses_nothing():
    kept = log("full.db")
    large = make_record(clips=make_clips(each=500))
    with Store.open("full.db", write=True) as store:
        run = start(store, large)
        with store.database.reading() as connection:
            connection.exec_driver_sql("PRAGMA max_page_count = 1")
        with pytest.raises(AvpError, match=r"full\.db: the disk is full"):
            store.add_trial(run, make_trial(large))
    with Store.open("full.db") as store, store.database.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        assert (len(store.trials(kept)), store.trials(run)) == (2, [])


def test_ctrl_c_in_the_middle_of_a_write_leaves_no_lock_behind(monkeypatch):
    def interrupted(cursor, statement, parameters, context=None):
        cursor.executemany(statement, parameters)
        raise KeyboardInterrupt

    monkeypatch.setattr("avp.store.connection.BUSY_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt), Store.open(write=True) as store:
        run = start(store)
        monkeypatch.setattr(store.database.engine.dialect, "do_executemany", interrupted)
        store.add_trial(run, make_trial(make_record()))
    with Store.open() as store:
        assert (store.summary(run).status, store.trials(run)) == ("interrupted", [])
