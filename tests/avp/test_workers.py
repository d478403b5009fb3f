import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import avp
from avp.workers import Workers

SWEEP = {"data": "demo:easy", "predictor": "ridge", "repeats": 2, "sweep": {"w": [0.2, 0.5, 0.8]}}


def meeting(folder, then):
    """A task that waits until two processes have come, and then does ``then(is_the_caller)``."""
    caller = os.getpid()

    def task(_):
        Path(folder, f"{os.getpid()}.here").touch()
        deadline = time.monotonic() + 60
        while len(list(Path(folder).glob("*.here"))) < 2 and time.monotonic() < deadline:
            time.sleep(0.01)
        return then(os.getpid() == caller)

    return task


def test_long_work_is_shared_between_processes(tmp_path):
    with Workers(2) as workers:
        results = dict(workers.map(meeting(str(tmp_path), lambda own: own), range(4), 4))
    assert sorted(results) == [0, 1, 2, 3]
    assert set(results.values()) == {True, False}


def test_a_workers_error_keeps_its_message_and_its_death_is_explained(tmp_path):
    def refuse(own):
        if not own:
            raise avp.BadFileError("a.wav", "it is empty")

    with Workers(2) as workers, pytest.raises(avp.BadFileError, match=r"a\.wav: it is empty"):
        list(workers.map(meeting(str(tmp_path), refuse), range(4), 4))
    (tmp_path / "again").mkdir()
    task = meeting(str(tmp_path / "again"), lambda own: own or os._exit(1))
    with Workers(2) as workers, pytest.raises(avp.AvpError, match="worker process died"):
        list(workers.map(task, range(4), 4))


def test_a_lone_task_gets_the_spare_cores():
    def task(_):
        return avp.spare_cores(), avp.spread(abs, [-1, -2, -3])

    assert list(Workers(3).map(task, [0], 1)) == [(0, (3, [1, 2, 3]))]


def test_a_sweep_on_a_cluster_survives_a_killed_worker_and_equals_a_local_one(tmp_path):
    distributed = pytest.importorskip("distributed")
    local = avp.run(**SWEEP, jobs=1, db="local.db")
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", scheduler_port=0, dashboard_address="127.0.0.1:0"
    ) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]

        class KillMidway(avp.Progress):
            def start(self, stage, total):
                self.left = total // 2 if stage == "Running trials" else -1

            def advance(self, steps=1):
                self.left -= steps
                if self.left == 0:
                    workers[0].kill()

        try:
            cluster.wait_for_workers(2, timeout=120)
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("AVP_CACHE", str(tmp_path / "cold"))
                remote = avp.run(
                    **SWEEP, scheduler=cluster.scheduler_address, progress=KillMidway()
                )
            assert workers[0].wait(10) in (-getattr(signal, "SIGKILL", 0), 1)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert [run.metrics for run in remote] == [run.metrics for run in local]
