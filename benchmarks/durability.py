"""Check that the results database survives many writers at once, and writers that are killed.

    python benchmarks/durability.py [--processes 32] [--kills 100] [--db URL]

A writer announces a run only once the store has finished it, so every announced run must be found
whole. The runs are made up. Exits with 1 if anything failed or was lost.
"""

import argparse
import itertools
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from avp.records import ClipRecord, Prediction, RunRecord, TrialRecord
from avp.store import Store

CLIPS, TRIALS = 300, 3


def write(db: str, runs: int | None) -> None:
    """Log runs, for ever if no number is given, once told to start."""
    clips = [ClipRecord(str(at), "a", "s", None, None, None) for at in range(CLIPS)]
    record = RunRecord(
        *("run", {}, {"fusion": "none"}, "key", "data", "folds", ["a", "b"], clips, TRIALS, {}, {}),
        *(True, True, False, [], {}),
    )
    predictions = [Prediction(at, 0, [0.6, 0.4], {}) for at in range(CLIPS)]
    print("ready", flush=True)
    sys.stdin.readline()
    with Store.open(db, write=True) as store:
        for _ in itertools.islice(itertools.count(), runs):
            (run,) = store.start_runs([record])
            for repeat in range(TRIALS):
                store.add_trial(run, TrialRecord(repeat, "1", 0, 0.0, predictions, [], []))
            store.finish_run(run, [{"uar": 0.5}] * TRIALS)
            print(run, flush=True)


def start_writers(db: str, count: int, *options: str) -> list[subprocess.Popen[bytes]]:
    """Processes that all open the database in the same instant."""
    command = [sys.executable, __file__, "--db", db, "--write", *options]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    writers = [subprocess.Popen(command, **pipes) for _ in range(count)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
    return writers


def announced(writer: subprocess.Popen[bytes]) -> list[int]:
    # A line that the kill cut short has no line break yet.
    return [int(line) for line in writer.communicate()[0].split(b"\n")[:-1]]


def faults(db: str, finished: list[int]) -> list[str]:
    """What is wrong with the database, now that none of its writers is alive."""
    with Store.open(db) as store:
        statuses = {run.id: run.status for run in store.runs()}
        found = [f"run {run} was lost" for run in finished if statuses.get(run) != "finished"]
        for run, status in statuses.items():
            sizes = [len(trial.predictions) for trial in store.trials(run)]
            if status == "finished":
                whole = sizes == [CLIPS] * TRIALS and len(store.repeats(run)) == TRIALS
            else:
                whole = status == "lost" and set(sizes) <= {CLIPS}
            if not whole:
                found.append(f"run {run} is {status}, with trials of {sizes} clips")
        if store.database.sqlite:
            with store.database.reading() as connection:
                found += connection.exec_driver_sql("PRAGMA integrity_check").scalars().all()
                found += map(str, connection.exec_driver_sql("PRAGMA foreign_key_check"))
    return [fault for fault in found if fault != "ok"]


def crowd(db: str, processes: int) -> list[str]:
    writers = start_writers(db, processes, "--runs", "2")
    reads = 0
    while any(writer.poll() is None for writer in writers):
        if "://" in db or Path(db).exists():
            with Store.open(db) as store:
                store.runs()
            reads += 1
        time.sleep(0.01)
    finished = [run for writer in writers for run in announced(writer)]
    failed = [f"a writer exited with {w.returncode}" for w in writers if w.returncode]
    print(
        f"{processes - len(failed)} of {processes} processes succeeded on a new database, "
        f"finishing {len(finished)} runs during {reads} reads"
    )
    return failed + faults(db, finished)


def kill(db: str, kills: int) -> list[str]:
    draw, finished, failed = random.Random(0), [], []
    for done in range(0, kills, 2):
        writers = start_writers(db, min(2, kills - done))
        for writer in writers:
            time.sleep(draw.uniform(0, 0.2))
            if writer.poll() is not None:
                failed.append(f"a writer exited by itself with {writer.returncode}")
            writer.kill()
        finished += [run for writer in writers for run in announced(writer)]
    found = faults(db, finished)
    print(f"{kills} kills at random moments: {len(finished)} finished runs, {len(found)} faults")
    return failed + found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--processes", type=int, default=32)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--db", help="an empty database to fill [default: a temporary file]")
    parser.add_argument("--write", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--runs", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.write:
        write(arguments.db, arguments.runs)
        return
    with tempfile.TemporaryDirectory() as folder:
        db = arguments.db or str(Path(folder, "results.db"))
        found = crowd(db, arguments.processes) + kill(db, arguments.kills)
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
