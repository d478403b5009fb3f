"""``avp rerun``."""

from __future__ import annotations

from typing import TYPE_CHECKING

from avp.cli.options import Db, Format, FormatOption, Jobs
from avp.cli.show import OneRun
from avp.cli.summary import print_runs
from avp.cli.terminal import print_json, say, showing_progress
from avp.errors import listing

if TYPE_CHECKING:
    from avp.rerunning import Changes, Rerun


def command(
    run: OneRun, jobs: Jobs = None, db: Db = None, output: FormatOption = Format.TABLE
) -> None:
    """Repeat a stored run, and say whether its data, versions or results differ."""
    from avp.rerunning import rerun

    with showing_progress() as progress:
        found = rerun(run, db=db, jobs=jobs, progress=progress)
    if output is Format.JSON:
        print_json(found.to_json())
        return
    print_runs([found.before, found.after])
    say()
    say(f"Data: {'different ' + ' and '.join(found.data) if found.data else 'the same'}.")
    say(f"Versions: {_spelt(found.versions)}.")
    if found.settings:
        say(f"Settings: {_spelt(found.settings)}.")
    say(f"Results: {_results(found)}.")


def _spelt(changes: Changes) -> str:
    words = [f"{key} was {old} and is {new}" for key, (old, new) in changes.items()]
    return f"different: {listing(words)}" if words else "the same"


def _results(found: Rerun) -> str:
    if found.before.status != "finished":
        return f"run {found.before.id} is {found.before.status}, so it has none to compare with"
    if found.same_results:
        return "the same, to the last bit"
    return (
        f"different: {found.changed_predictions} predictions and {len(found.metrics)} metrics "
        f"changed, and scores by up to {found.largest_score_change:.2g}"
    )
