"""Sort runs into blocks whose results can be compared, and find the settings that differ."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from avp.store import Run

CONTROL = "control"

TITLED = ("data", "test_data", "protocol", "classes", "normalize")
"""The settings that a block's title gives."""

_ASPECTS = ("data", "folds", "normalisation")


class Difference(NamedTuple):
    """A run's metric less its baseline's, on the same clips."""

    baseline: int | str
    """A run's id, or ``control``."""
    metric: str
    difference: float
    interval: tuple[float, float] | None
    """All the intervals of a comparison hold together with 95% confidence (Bonferroni)."""
    interval_uncorrected: tuple[float, float] | None
    """Either is None where there are too few subjects to rule any difference out."""
    p: float
    """After Holm's correction."""
    p_uncorrected: float
    unit: str
    """What was resampled: ``subjects`` or ``clips``."""
    units: int
    same_clips: bool
    """False if only the clips that both tested were used."""


@dataclass
class Block:
    """Runs on the same data, folds and normalisation."""

    number: int
    runs: list[Run]
    apart: str | None
    """Why these are not in an earlier block."""
    baselines: dict[int, Run | None] = field(default_factory=dict)
    """By id, the run that each run is tested against, or None for its own control."""

    @property
    def title(self) -> str:
        """What all of the runs have in common."""
        first = self.runs[0].settings

        def shared(key: str) -> Any:
            same = all(run.settings.get(key) == first.get(key) for run in self.runs)
            return first.get(key) if same else None

        data, test_data = shared("data"), shared("test_data")
        if data and test_data:
            words = [f"Train {data}, test {test_data}"]
        else:
            words = [", ".join(filter(None, [data, shared("protocol")]))]
        if classes := shared("classes"):
            words.append(classes if len(classes) <= 30 else f"{classes.count(',') + 1} classes")
        words.append(shared("normalize") and f"normalize {shared('normalize')}")
        marks = f" ({', '.join(self.marks)})" if self.marks else ""
        return f"{'; '.join(filter(None, words))}{marks}".strip()

    @property
    def references(self) -> dict[int, Run]:
        """The runs that serve as baselines, by id."""
        return {run.id: run for run in self.baselines.values() if run}

    @property
    def marks(self) -> list[str]:
        return [m for m in self.runs[0].marks if all(m in run.marks for run in self.runs)]


def make_blocks(runs: Sequence[Run], across: Sequence[str] = ()) -> list[Block]:
    """Group runs. Differences that the settings ``across`` account for keep no runs apart."""
    data = any(map(_decides_data, across))
    folds = data or any(_decides_folds(key, run) for key in across for run in runs)
    excused = (data, folds, "normalize" in across)
    # Where an aspect may vary across cells, each cell counts its own variants, so that a corpus
    # that changed under one name is still kept apart from its earlier self.
    variants: dict[Hashable, dict[Hashable, int]] = defaultdict(dict)
    groups: dict[tuple[Hashable, ...], list[Run]] = defaultdict(list)
    for run in runs:
        aspects: list[Hashable] = [
            (run.data_hash, run.synthetic),
            (run.folds_hash, run.transductive, run.subject_independent),
            run.settings.get("normalize"),
        ]
        if any(excused):
            cell = tuple(str(run.settings.get(key)) for key in across)
            for at in (at for at in range(3) if excused[at]):
                seen = variants[at, cell, *aspects[:at]]
                aspects[at] = seen.setdefault(aspects[at], len(seen))
        groups[tuple(aspects)].append(run)
    blocks = []
    earliest: dict[Hashable, tuple[Block, Sequence[Hashable]]] = {}
    for number, (key, members) in enumerate(groups.items(), 1):
        nearest = earliest.get(key[:2]) or earliest.get(key[:1]) or earliest.get(())
        blocks.append(Block(number, members, nearest and _why_apart(members[0], key, *nearest)))
        for length in range(3):
            earliest.setdefault(key[:length], (blocks[-1], key))
    return blocks


def _why_apart(run: Run, key: Sequence[Hashable], block: Block, other: Sequence[Hashable]) -> str:
    causes = [name for name, a, b in zip(_ASPECTS, key, other, strict=True) if a != b]
    if causes[:2] == ["data", "folds"]:
        del causes[1]
    ours, theirs = run.settings, block.runs[0].settings
    changed = [
        name
        for name in {**theirs, **ours}
        if ours.get(name) != theirs.get(name)
        and (
            _decides_data(name)
            if "data" in causes
            else "folds" in causes and _decides_folds(name, run)
        )
    ]
    detail = ", ".join(
        f"{name} {ours.get(name, 'unset')}" for name in changed if name not in TITLED
    )
    if "data" in causes and not changed:
        detail = "the same name, but other clips, labels or files"
    because = " and ".join(causes) + (f" ({detail})" if detail else "")
    return f"Kept apart from table {block.number}: different {because}."


def _decides_data(key: str) -> bool:
    return key in ("data", "test_data", "classes") or key.startswith(("filter.", "map."))


def _decides_folds(key: str, run: Run) -> bool:
    return key in ("protocol", "seed") or key.startswith(f"{run.settings.get('protocol')}.")


def differing(runs: Sequence[Run]) -> list[str]:
    """The settings that differ.

    A component's own setting counts only among the runs that have it: that ``prediction.w`` is
    missing from a run of another fusion says nothing new.
    """
    first: dict[str, Any] = {}
    found = set()
    shared = set(runs[0].settings) if runs else set()
    previous = None
    for run in runs:
        if run.settings != previous:
            previous = run.settings
            shared &= previous.keys()
            found.update([key for key, v in previous.items() if first.setdefault(key, v) != v])
    return [
        key
        for key, value in first.items()
        if key in found or ("." not in key and key not in shared and value is not None)
    ]
