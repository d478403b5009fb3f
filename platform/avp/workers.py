"""Run tasks on this machine's cores or on a Dask cluster, with the same results on either."""

from __future__ import annotations

import contextvars
import itertools
import os
import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from typing import Any, Self, TypeVar

from avp.errors import AvpError, InputError, require
from avp.locations import cache_folder

Task = TypeVar("Task")
Result = TypeVar("Result")

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Starting a process costs about this long, so a job that will be over sooner starts none.
_START_SECONDS = 0.4
_CONNECT_SECONDS = 10
_WORKER_WAIT_SECONDS = 600
_cores = contextvars.ContextVar("cores", default=1)


def spare_cores() -> int:
    """How many cores the running task may use: more than one if there are few tasks."""
    return _cores.get()


def spread(function: Callable[[Task], Result], items: Sequence[Task]) -> list[Result]:
    """``function`` of each item, on threads if the running task has cores to spare."""
    if min(spare_cores(), len(items)) < 2:
        return [function(item) for item in items]
    with ThreadPoolExecutor(spare_cores()) as pool:
        return list(pool.map(function, items))


class Workers:
    """``jobs`` cores of this machine (all of them by default), or a Dask scheduler's workers."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs must be at least 1, not {jobs}.")
        self.jobs = jobs or _usable_cores()
        self._processes: dict[int, Any] = {}
        self._closed = False
        self._lock = threading.Lock()
        self._client = _connect(scheduler) if scheduler else None
        if self._client:
            self.jobs = sum(self._client.nthreads().values())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            for process in self._processes.values():
                process.shutdown(kill_workers=True)
        if self._client:
            self._client.close()

    def map(
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        count: int,
        *,
        one_by_one: bool = False,
    ) -> Iterator[tuple[int, Result]]:
        """Each of ``count`` tasks' position and result, as it finishes.

        ``one_by_one`` gives each local task every core in turn, for work with threads of its own.
        """
        if self._client:
            return self._on_cluster(function, enumerate(tasks))
        lanes = 1 if one_by_one else max(min(self.jobs, count), 1)
        cores = self.jobs // lanes
        if lanes == 1:
            return ((i, _call(function, task, cores)) for i, task in enumerate(tasks))
        return self._on_lanes(function, enumerate(tasks), count, lanes, cores)

    def _on_lanes(
        self,
        function: Callable[[Task], Result],
        tasks: Iterator[tuple[int, Task]],
        count: int,
        lanes: int,
        cores: int,
    ) -> Iterator[tuple[int, Result]]:
        """One lane works in this process at once; the others join as their processes come up."""
        results: queue.SimpleQueue[tuple[int, Result] | BaseException] = queue.SimpleQueue()
        over, taking, began, cache = threading.Event(), threading.Lock(), time.monotonic(), _cache()
        done = 0

        def lane(number: int) -> None:
            try:
                while number and number not in self._processes:
                    if over.wait(0.05):
                        return
                    if (time.monotonic() - began) * (count / (done + 1) - 1) > _START_SECONDS:
                        self._start_process(number)
                if process := self._processes.get(number):
                    process.submit(id, function).result()  # It imports the function's module.
                while not over.is_set():
                    with taking:
                        index, task = next(tasks)
                    if process:
                        result = process.submit(_call, function, task, cores, cache).result()
                    else:
                        result = _call(function, task, cores)
                    results.put((index, result))
            except StopIteration:
                pass
            except BaseException as error:
                results.put(error)

        for number in range(lanes):
            threading.Thread(target=lane, args=(number,), daemon=True).start()
        try:
            while done < count:
                try:
                    outcome = results.get(timeout=1)  # An endless wait ignores Ctrl-C on Windows.
                except queue.Empty:
                    continue
                if isinstance(outcome, BrokenExecutor):
                    raise AvpError(
                        "A worker process died, perhaps for lack of memory. Try fewer --jobs."
                    ) from outcome
                if isinstance(outcome, BaseException):
                    raise outcome
                done += 1
                yield outcome
        finally:
            over.set()

    def _start_process(self, lane: int) -> None:
        with self._lock:
            if not self._closed and lane not in self._processes:
                from loky import ProcessPoolExecutor
                from loky.backend.context import LokyContext

                # By name, "loky" may mean joblib's copy, which another thread is still importing.
                self._processes[lane] = ProcessPoolExecutor(
                    1,
                    context=LokyContext(),
                    env=ONE_THREAD,
                    initializer=_serve,
                    initargs=(os.getpid(),),
                )

    def _on_cluster(
        self, function: Callable[[Task], Result], tasks: Iterator[tuple[int, Task]]
    ) -> Iterator[tuple[int, Result]]:
        import distributed

        client, cache = self._client, _cache()
        assert client is not None
        running, positions = distributed.as_completed(loop=client.loop), {}

        def submit(most: int) -> None:
            for index, task in itertools.islice(tasks, most):
                # Wrapped, the task is opaque to Dask, which would search it for futures.
                future = client.submit(_Packed(function, task, cache), pure=False)
                positions[future.key] = index
                running.add(future)

        submit(4 * self.jobs)
        for future in running:
            try:
                result = future.result()
            except (distributed.KilledWorker, distributed.CancelledError) as error:
                raise AvpError(f"The cluster could not finish a task: {error}") from error
            submit(1)
            yield positions.pop(future.key), result


class _Packed:
    def __init__(self, function: Callable[[Any], Any], task: object, cache: str) -> None:
        self.arguments = (function, task, 1, cache)

    def __call__(self) -> Any:
        return _call(*self.arguments)


def _call(function: Callable[[Task], Result], task: Task, cores: int, cache: str = "") -> Result:
    from threadpoolctl import threadpool_limits

    if cache:
        os.environ["AVP_CACHE"] = cache
    token = _cores.set(cores)
    try:
        # The order of a threaded sum depends on the number of threads, and so would the result.
        with threadpool_limits(1):
            return function(task)
    finally:
        _cores.reset(token)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    import signal

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.getppid() == parent:  # On Windows a launcher may stand between the two.
        threading.Thread(target=watch, daemon=True).start()


def _cache() -> str:
    return str(cache_folder())


def _usable_cores() -> int:
    """A container's quota may allow far fewer than the machine has."""
    import loky

    return int(loky.cpu_count())


def _connect(address: str) -> Any:
    distributed = require("distributed", extra="cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    try:
        client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
    except TimeoutError as error:
        client.close()
        raise AvpError(f"No worker has joined the Dask scheduler at {address}.") from error
    return client
