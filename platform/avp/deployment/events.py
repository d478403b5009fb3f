"""From probabilities over time to events, a section at a time."""

import heapq
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from avp.arrays import Floats

SILENCE = -1


class Run(NamedTuple):
    """Consecutive ticks with one label, and the sum of their probabilities of each class."""

    start: int
    end: int
    label: int
    sums: Floats

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def confidence(self) -> float:
        return float(self.sums[self.label] / self.length)


def find_events(sections: Iterable[Floats], least: int) -> Iterator[Run]:
    """The likeliest class of each tick, as runs of ``least`` ticks or more. NaN is silence.

    A shorter run joins the neighbour that it most resembles, or is dropped if it has none.
    """
    runs = _joined(_runs(sections))
    for silent, stretch in itertools.groupby(runs, lambda run: run.label == SILENCE):
        if not silent:
            merged = (r._replace(label=int(r.sums.argmax())) for r in _absorbed(stretch, least))
            yield from (run for run in _joined(merged) if run.length >= least)


def _runs(sections: Iterable[Floats]) -> Iterator[Run]:
    first = 0
    for shares in sections:
        labels = np.where(np.isnan(shares[:, 0]), SILENCE, shares.argmax(axis=1))
        edges = [0, *(np.flatnonzero(np.diff(labels)) + 1).tolist(), len(labels)]
        for a, b in itertools.pairwise(edges):
            yield Run(first + a, first + b, int(labels[a]), shares[a:b].sum(axis=0))
        first += len(shares)


def _joined(runs: Iterable[Run]) -> Iterator[Run]:
    for label, alike in itertools.groupby(runs, lambda run: run.label):
        yield _as_one(list(alike), label)


def _as_one(runs: Sequence[Run], label: int) -> Run:
    return Run(runs[0].start, runs[-1].end, label, np.sum([run.sums for run in runs], axis=0))


def _absorbed(stretch: Iterable[Run], least: int) -> list[Run]:
    """Relabel the shortest run again and again, until all are long enough or one is left."""
    starting = {run.start: run for run in stretch}
    ending = {run.end: run for run in starting.values()}
    queue = sorted((run.length, run.start) for run in starting.values())
    while len(starting) > 1 and queue[0][0] < least:
        length, start = heapq.heappop(queue)
        if (short := starting.get(start)) is None or short.length != length:
            continue
        beside = [run for run in (ending.get(short.start), starting.get(short.end)) if run]
        label = int(max((short.sums[run.label], run.label) for run in beside)[1])
        parts = [short, *(run for run in beside if run.label == label)]
        for run in parts:
            del starting[run.start], ending[run.end]
        whole = _as_one(sorted(parts, key=lambda run: run.start), label)
        starting[whole.start] = ending[whole.end] = whole
        heapq.heappush(queue, (whole.length, whole.start))
    return [starting[start] for start in sorted(starting)]
