"""Test each run of a comparison against its baseline."""

import functools
from collections.abc import Iterator, Sequence

from avp.errors import InputError
from avp.results.blocks import CONTROL, Block, Difference
from avp.results.pairing import Design, answers
from avp.results.statistics import holm, sign_flip_test
from avp.store import Run, Store

MAX_COMPARISONS = 500


def split_metric(metric: str, classes: Sequence[str]) -> tuple[str | None, str]:
    """The part of a run that a metric is of, if any, and the plain metric."""
    by_class = [f"{kind}.{name}" for kind in ("f1", "recall") for name in classes]
    if metric in ("uar", "accuracy", "f1", "auc", *by_class):
        return None, metric
    part, _, plain = metric.rpartition(".")
    if plain in ("uar", "accuracy") and (part == CONTROL or part.startswith("view.")):
        return part, plain
    raise InputError(
        f"There is no paired test for '{metric}'. "
        "There is for uar, accuracy, auc, f1, f1.CLASS and recall.CLASS."
    )


def differences(store: Store, blocks: Sequence[Block], metric: str) -> dict[int, Difference]:
    """By run. All that are made together are one family, and are corrected as one."""
    tested = [(block, runs) for block in blocks if (runs := _testable(block, metric))]
    family = sum(len(runs) for _, runs in tested)
    if family > MAX_COMPARISONS:
        raise InputError(
            f"That is {family} paired tests, and the limit is {MAX_COMPARISONS}. "
            "Name the runs, or narrow them with --where."
        )
    found: dict[int, Difference] = {}
    for block, runs in tested:
        found.update(_test_block(store, block, runs, metric, family))
    corrected = holm([difference.p for difference in found.values()])
    return {run: found[run]._replace(p=p) for run, p in zip(found, corrected, strict=True)}


def _testable(block: Block, metric: str) -> list[Run]:
    return [
        run
        for run in block.runs
        if run.id in block.baselines
        and metric in run.metrics
        and metric in (block.baselines[run.id] or run).metrics
    ]


def _test_block(
    store: Store, block: Block, runs: Sequence[Run], metric: str, family: int
) -> Iterator[tuple[int, Difference]]:
    # The runs of a block have one hash of their data, and so the same clips and classes.
    design = Design.of(store.clips(runs[0].id), store.summary(runs[0].id).classes)
    part, plain = split_metric(metric, design.classes)
    answers_of = functools.lru_cache(maxsize=1)(lambda run: answers(store.trials(run), part))
    for run in runs:
        other, trials = block.baselines[run.id], store.trials(run.id)
        if other is None and plain == "auc":
            raise InputError("A control's scores are not stored, so it has no AUC to test against.")
        theirs = answers_of(other.id) if other else answers(trials, CONTROL)
        if not trials or not theirs:
            continue
        paired = design.pair(answers(trials, part), theirs, plain)
        p, alone, together = sign_flip_test(paired.parts, paired.shares, family)
        yield (
            run.id,
            Difference(
                baseline=other.id if other else CONTROL,
                metric=metric,
                difference=float(paired.parts.sum()),
                interval=together,
                interval_uncorrected=alone,
                p=p,
                p_uncorrected=p,
                unit=design.unit,
                units=int((paired.shares > 0).sum()),
                same_clips=paired.same_clips,
            ),
        )
