"""Decide what each run of a comparison is tested against."""

from collections.abc import Sequence

from avp.errors import InputError
from avp.results.blocks import CONTROL, Block, differing, make_blocks
from avp.results.selection import named_runs
from avp.store import Run

AUTO = "auto"


def with_baselines(chosen: Sequence[Run], stored: Sequence[Run], baseline: str) -> list[Block]:
    """The blocks of the ``chosen`` runs, with any baselines that they need added."""
    if baseline not in (CONTROL, AUTO):
        return _against_named(chosen, named_runs([baseline], stored), baseline)
    if baseline == CONTROL and not any(run.has_control for run in chosen):
        raise InputError("None of these runs has a control. Semi-supervised runs do.")
    blocks = make_blocks(chosen)
    for block in blocks:
        finished = _finished(block.runs)
        controlled = [run.id for run in finished if run.has_control]
        if baseline == CONTROL or len(controlled) == len(finished):
            block.baselines = dict.fromkeys(controlled)
        else:
            block.baselines = {run.id: finished[0] for run in finished[1:]}
    return blocks


def _against_named(chosen: Sequence[Run], named: Sequence[Run], baseline: str) -> list[Block]:
    candidates = {run.id for run in _finished(named)}
    if not candidates:
        raise InputError(f"The baseline '{baseline}' has no results: it is {named[-1].status}.")
    shown = {run.id for run in chosen}
    added = candidates - shown
    blocks = make_blocks([*chosen, *(run for run in named if run.id in added)])
    for block in blocks:
        # Those asked for come first, and then the newest.
        own = [run for run in block.runs if run.id in candidates]
        own.sort(key=lambda run: (run.id in shown, run.id), reverse=True)
        others = [run for run in _finished(block.runs) if run.id not in candidates]
        block.baselines = {run.id: own[0] for run in own[1:] if run.id in shown and not others}
        # Where the name covers a sweep, like is tested against like: 10 labels against 10.
        keys = differing(own)
        for run in others:
            same = [key for key in keys if key in run.settings]
            for other in own:
                if all(other.settings.get(key) == run.settings[key] for key in same):
                    block.baselines[run.id] = other
                    break
    if not any(block.baselines for block in blocks):
        return blocks  # The baseline's own block shows why nothing could be tested.
    for block in blocks:
        needed = shown | block.references.keys()
        block.runs = [run for run in block.runs if run.id in needed]
    return [block for block in blocks if block.runs]


def _finished(runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if run.status == "finished"]
