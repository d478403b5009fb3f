"""Compare runs: choose them, group those that are comparable, and test them against a baseline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from avp.errors import InputError, unknown
from avp.results.baselines import AUTO, with_baselines
from avp.results.blocks import Block, Difference, differing, make_blocks
from avp.results.selection import RunName, check_keys, metric_names, named_runs, sort_key, value_of
from avp.results.where import Where
from avp.store import Run, Store


@dataclass(frozen=True)
class Comparison:
    """Blocks of comparable runs. ``print`` shows it as ``avp compare`` does."""

    blocks: Sequence[Block]
    metrics: Sequence[str] = ()
    """Those asked for. With none, each block shows those that suit it."""
    differences: Mapping[int, Difference] = field(default_factory=dict)
    """From the baseline, by run."""
    pivot: Sequence[str] = ()
    tested: bool = False
    """Whether the user named a baseline, and so should hear of runs that it does not suit."""

    @property
    def metric(self) -> str:
        """The one that is tested and pivoted."""
        return self.metrics[0] if self.metrics else "uar"

    @property
    def runs(self) -> list[Run]:
        return [run for block in self.blocks for run in block.runs]

    def to_json(self) -> list[dict[str, Any]]:
        """A row for each run."""
        return list(self._rows())

    def _rows(self) -> Iterator[dict[str, Any]]:
        for block in self.blocks:
            keys = differing(block.runs)
            for run in block.runs:
                difference = self.differences.get(run.id)
                yield {
                    **run.to_json(),
                    "block": block.number,
                    "kept_apart": block.apart,
                    "differing": {key: run.settings.get(key) for key in keys},
                    "paired": difference and difference._asdict(),
                }

    def __str__(self) -> str:
        from avp.results.comparison_tables import comparison_tables
        from avp.results.plain_text import plain_text

        return plain_text(comparison_tables(self), width=80)


def compare(
    runs: RunName | Sequence[RunName] = (),
    *,
    db: str | Path | None = None,
    baseline: RunName | None = None,
    metric: str | Sequence[str] = (),
    where: str | Sequence[str] = (),
    sort: str | None = None,
    top: int | None = None,
    pivot: str | Sequence[str] = (),
) -> Comparison:
    """Compare stored runs, or all of them. ``docs/comparing.md`` describes each argument."""
    metrics, across = _many(metric), _many(pivot)
    if len(across) > 2 or len(set(across)) < len(across):
        raise InputError("--pivot takes COLUMNS or ROWS,COLUMNS: one setting, or two.")
    if across and (baseline is not None or sort or top):
        raise InputError("--pivot cannot be combined with --baseline, --sort or --top.")
    if top is not None and top < 1:
        raise InputError("--top must be at least 1.")
    with Store.open(db) as store:
        stored = store.runs()
        chosen = choose(stored, runs, where)
        if not chosen:
            return Comparison([], metrics)
        check_keys([*across, *([sort.removeprefix("-")] if sort else [])], stored)
        for name in metrics:
            if not any(name in run.metrics for run in stored):
                raise unknown("metric", name, metric_names(stored))
        if baseline is None:
            comparison = Comparison(make_blocks(chosen, across), metrics, pivot=across)
        else:
            # Only here does comparing need numpy, which is slow to import.
            from avp.results.significance import differences

            blocks = with_baselines(chosen, stored, str(baseline))
            tests = differences(store, blocks, Comparison(blocks, metrics).metric)
            comparison = Comparison(blocks, metrics, tests, tested=baseline != AUTO)
    # After the tests, so that showing only the best does not escape the correction for the rest.
    for block in comparison.blocks:
        _arrange(block, sort or (comparison.metric if top else None), top)
    return comparison


def choose(
    stored: Sequence[Run], runs: RunName | Sequence[RunName], where: str | Sequence[str]
) -> list[Run]:
    """The runs named, or else all, that match every expression."""
    chosen = named_runs(_many(runs), stored) or list(stored)
    for expression in map(Where, _many(where)):
        if stored:
            check_keys(expression.keys, stored)
        chosen = list(filter(expression.matches, chosen))
    return chosen


def _many(value: RunName | Sequence[RunName]) -> list[str]:
    return [str(value)] if isinstance(value, int | str) else [str(one) for one in value]


def _arrange(block: Block, sort: str | None, top: int | None) -> None:
    if sort:
        key = sort.removeprefix("-")
        descending = any(key in run.metrics for run in block.runs) != sort.startswith("-")
        known = [run for run in block.runs if value_of(run, key) is not None]
        known.sort(key=lambda run: sort_key(value_of(run, key)), reverse=descending)
        block.runs = known + [run for run in block.runs if value_of(run, key) is None]
    if top:
        best = block.runs[:top]
        needed = {other.id for run in best if (other := block.baselines.get(run.id))}
        block.runs = best + [run for run in block.runs[top:] if run.id in needed]
