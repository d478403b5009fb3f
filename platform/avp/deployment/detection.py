"""Precision, recall and F1 of spotted events against reference annotations.

By event, a spotted and a reference event match if they have one label and their intersection
over union reaches a threshold; each matches at most once, and as many match as can. By segment,
a class is present in each second of the recording that one of its events touches.
"""

from __future__ import annotations

import bisect
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from avp.annotations import Event

ALL = "all classes"


@dataclass(frozen=True)
class Tally:
    """Counts, which add up over classes and recordings. An undefined measure is ``None``."""

    matched: int = 0
    spotted: int = 0
    reference: int = 0

    def __add__(self, other: Tally) -> Tally:
        return Tally(*(mine + vars(other)[name] for name, mine in vars(self).items()))

    @property
    def precision(self) -> float | None:
        return self.matched / self.spotted if self.spotted else None

    @property
    def recall(self) -> float | None:
        return self.matched / self.reference if self.reference else None

    @property
    def f1(self) -> float | None:
        total = self.spotted + self.reference
        return 2 * self.matched / total if total else None

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "precision": self.precision, "recall": self.recall, "f1": self.f1}


def evaluate_events(
    spotted: Sequence[Event], reference: Sequence[Event], classes: Sequence[str], iou: float
) -> dict[str, dict[str, Tally]]:
    """Under ``event`` and ``segment``, a tally for each class and for ``ALL`` together."""
    tallies: dict[str, dict[str, Tally]] = {"event": {}, "segment": {}}
    for label in classes:
        ours, theirs = (
            sorted(e for e in found if e.label == label) for found in (spotted, reference)
        )
        tallies["event"][label] = Tally(_matches(ours, theirs, iou), len(ours), len(theirs))
        said, true = _seconds(ours), _seconds(theirs)
        tallies["segment"][label] = Tally(len(said & true), len(said), len(true))
    return {kind: {**each, ALL: sum(each.values(), Tally())} for kind, each in tallies.items()}


def _matches(spotted: Sequence[Event], reference: Sequence[Event], iou: float) -> int:
    """Spotted events never overlap, so they are in order of their ends too."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    starts, ends = [event.start for event in spotted], [event.end for event in spotted]
    pairs = [
        (row, column)
        for row, true in enumerate(reference)
        for column in range(bisect.bisect(ends, true.start), bisect.bisect_left(starts, true.end))
        if _overlap(true, spotted[column]) >= iou - 1e-9
    ]
    if not pairs:
        return 0
    graph = csr_array(([1] * len(pairs), tuple(zip(*pairs, strict=True))))
    return int((maximum_bipartite_matching(graph) >= 0).sum())


def _overlap(one: Event, other: Event) -> float:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return shared / (max(one.end, other.end) - min(one.start, other.start))


def _seconds(events: Iterable[Event]) -> set[int]:
    return {s for event in events for s in range(math.floor(event.start), math.ceil(event.end))}
