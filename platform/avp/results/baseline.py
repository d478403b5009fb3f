"""Test each run of a comparison against its block's baseline."""

from collections.abc import Mapping, Sequence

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
    count = sum(len(runs) for _, runs in tested)
    if count > MAX_COMPARISONS:
        raise InputError(
            f"That is {count} paired tests, and the limit is {MAX_COMPARISONS}. "
            "Name the runs, or narrow them with --where."
        )
    found: dict[int, Difference] = {}
    for block, runs in tested:
        found.update(_test_block(store, block, runs, metric, count))
    corrected = holm([difference.p for difference in found.values()])
    return {run: found[run]._replace(p=p) for run, p in zip(found, corrected, strict=True)}


def _testable(block: Block, metric: str) -> list[Run]:
    runs = [run for run in block.runs if metric in run.metrics]
    if block.baseline == CONTROL:
        return [run for run in runs if run.has_control]
    if isinstance(block.baseline, Run) and metric in block.baseline.metrics:
        return [run for run in runs if run.id != block.baseline.id]
    return []


def _test_block(
    store: Store, block: Block, runs: Sequence[Run], metric: str, family: int
) -> Mapping[int, Difference]:
    first = block.baseline if isinstance(block.baseline, Run) else runs[0]
    clips, classes = store.clips(first.id), store.summary(first.id).classes
    design = Design.of(clips, classes)
    part, plain = split_metric(metric, classes)
    if block.baseline == CONTROL and plain == "auc":
        raise InputError("A control's scores are not stored, so it has no AUC to test against.")
    theirs = [] if block.baseline == CONTROL else answers(store.trials(first.id), part)
    found = {}
    for run in runs:
        trials = store.trials(run.id)
        if not trials or list(store.summary(run.id).classes) != list(classes):
            continue
        paired = design.pair(answers(trials, part), theirs or answers(trials, CONTROL), plain)
        p, alone, together = sign_flip_test(paired.parts, paired.shares, family)
        found[run.id] = Difference(
            baseline=first.id if theirs else CONTROL,
            metric=metric,
            difference=float(paired.parts.sum()),
            interval=together,
            interval_uncorrected=alone,
            p=p,
            p_uncorrected=p,
            unit=design.unit,
            units=int((paired.shares > 0).sum()),
            same_clips=paired.same_clips,
        )
    return found
