"""Time logging and listing runs against MLflow on SQLite. The runs are made up.

    python benchmarks/results_database.py

Both sides log each run as it happens, with 10 settings and 20 metrics, each in its own quickest
way: MLflow with one ``log_batch`` for each run. avp starts the runs of a sweep together, so
it is timed that way too. Creating the database is not timed. Listing is
timed as a whole process, and both sides print every run.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from harness import compile_avp, measure, peer_python

METRICS = ["uar", "accuracy", "f1", *(f"metric{number}" for number in range(17))]


def made_up_runs(count: int) -> Iterator[tuple[str, dict[str, object], dict[str, float]]]:
    draw = random.Random(0)
    fixed = {"data": "corpus", "protocol": "kfold", "normalize": "train", "views": "mfcc,shape"}
    fixed |= {"fusion": "prediction", "repeats": 1, "seed": 0, "kfold.folds": 5}
    for number in range(count):
        swept = {"prediction.w": number % 11 / 10, "mlp.hidden": 1 + number // 11}
        yield f"run {number}", fixed | swept, {name: draw.random() for name in METRICS}


def log_with_avp(path: Path, count: int, sweep: int) -> float:
    from avp.records import ClipRecord, RunRecord
    from avp.store import Store

    clips = [ClipRecord("clip", "laughter", "subject", None, None, None)]
    with Store.open(path, write=True) as store:
        began = time.perf_counter()
        made = list(made_up_runs(count))
        for first in range(0, count, sweep):
            part = made[first : first + sweep]
            records = [
                RunRecord(
                    *(name, settings, settings, name, "data", "folds", ["laughter"], clips, 0),
                    *({}, {}, True, True, False, [], {}),
                )
                for name, settings, _ in part
            ]
            for run, (*_, metrics) in zip(store.start_runs(records), part, strict=True):
                store.finish_run(run, [metrics])
        return time.perf_counter() - began


def log_with_mlflow(path: Path, count: int) -> float:
    from mlflow import MlflowClient
    from mlflow.entities import Metric, Param

    client = MlflowClient(f"sqlite:///{path}")
    client.get_experiment("0")
    began = time.perf_counter()
    for name, settings, metrics in made_up_runs(count):
        run = client.create_run("0", run_name=name).info.run_id
        client.log_batch(
            run,
            metrics=[Metric(key, value, 0, 0) for key, value in metrics.items()],
            params=[Param(key, str(value)) for key, value in settings.items()],
        )
        client.set_terminated(run)
    return time.perf_counter() - began


def run_process(command: list[object], folder: Path) -> tuple[float, str]:
    settings = {"MLFLOW_TRACKING_URI": f"sqlite:///{folder / 'mlflow.db'}", "COLUMNS": "80"}
    done = measure(*command, folder=folder, env=settings)
    return done.seconds, done.output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--as-peer", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    runs = arguments.runs
    if arguments.as_peer:
        print(log_with_mlflow(arguments.as_peer, runs))
        return
    compile_avp()
    peer = peer_python("mlflow")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        as_peer = [
            peer,
            Path(__file__).absolute(),
            "--runs",
            runs,
            "--as-peer",
            folder / "mlflow.db",
        ]
        their_log = float(run_process(as_peer, folder)[1].split()[-1])
        our_log = log_with_avp(folder / "small.db", runs, sweep=1)
        our_sweep = log_with_avp(folder / "sweep.db", runs, sweep=runs)
        log_with_avp(folder / "large.db", 10 * runs, sweep=runs)
        commands = [
            ([peer, "-m", "mlflow", "runs", "list", "--experiment-id", "0"], runs),
            ([sys.executable, "-m", "avp", "compare", "--db", "small.db"], runs),
            ([sys.executable, "-m", "avp", "compare", "--db", "large.db"], 10 * runs),
        ]
        # Taking turns spreads any disturbance over all three.
        times: list[list[float]] = [[], [], []]
        for _ in range(7):
            for taken, (command, count) in zip(times, commands, strict=True):
                seconds, listed = run_process(command, folder)
                assert f"run {count - 1} " in listed, "the last run was not listed"
                taken.append(seconds)
        version = run_process([peer, "-m", "mlflow", "--version"], folder)[1].split()[-1]
    their_list, small, large = map(statistics.median, times)
    print(f"MLflow {version}; {runs} made-up runs of {len(METRICS)} metrics; lists: median of 7")
    for what, ours, theirs, target in (
        ("logging separate runs", our_log, their_log, 10),
        ("logging a sweep", our_sweep, their_log, 10),
        ("listing", small, their_list, 5),
    ):
        print(
            f"{what}: avp {ours:.2f} s, MLflow {theirs:.2f} s: "
            f"{theirs / ours:.1f} times as fast (target: at least {target})"
        )
    print(
        f"listing {10 * runs}: {large:.2f} s: {large / small:.1f} times as long (target: at most 3)"
    )


if __name__ == "__main__":
    main()
