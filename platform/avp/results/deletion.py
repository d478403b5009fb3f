"""Delete runs."""

from collections.abc import Callable, Sequence
from pathlib import Path

from avp.results.comparison import choose
from avp.results.selection import RunName
from avp.store import Run, Store


def delete(
    runs: RunName | Sequence[RunName],
    *,
    db: str | Path | None = None,
    confirm: Callable[[Sequence[Run]], bool] | None = None,
) -> list[Run]:
    """Delete runs with all that they stored, if ``confirm`` agrees, and return those deleted."""
    # Looking first means that a wrong path creates no database.
    with Store.open(db) as store:
        chosen = choose(store.runs(), runs, ()) if runs or runs == 0 else []
    if not chosen or (confirm and not confirm(chosen)):
        return []
    with Store.open(db, write=True) as store:
        store.delete_runs([run.id for run in chosen])
    return chosen
