"""Turn the way that users name runs into ids, and look up a run's values by key."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from avp.errors import InputError, listing, unknown
from avp.store import Run

RunName = int | str
"""An id, a range such as ``3-7``, a run's name, or ``last``."""

FIELDS = (
    *("id", "name", "status", "batch", "items", "repeats", "data_hash", "folds_hash"),
    *("synthetic", "subject_independent", "transductive"),
)
_IDS = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18}))?")


def named_runs(wanted: Iterable[RunName], stored: Sequence[Run]) -> list[Run]:
    """The runs that ``wanted`` stands for, in the order asked for and each once."""
    by_id, names = {run.id: run for run in stored}, {run.id: run.name for run in stored}
    ids = dict.fromkeys(found for one in wanted for found in _find(str(one), names))
    return [by_id[found] for found in ids]


def find_run(wanted: RunName, names: Mapping[int, str]) -> int:
    first, *others = _find(str(wanted), names)
    if others:
        raise InputError(f"'{wanted}' names runs {listing([first, *others])}. Give one id.")
    return first


def _find(wanted: str, names: Mapping[int, str]) -> list[int]:
    if not names:
        raise InputError(f"There is no run '{wanted}': the database holds no runs yet.")
    if wanted == "last":
        return [max(names)]
    # Digits are always ids, so that a mistyped id cannot delete a run that has it as a name.
    if ids := _IDS.fullmatch(wanted):
        low, high = int(ids[1]), int(ids[2] or ids[1])
        if found := [run for run in names if low <= run <= high]:
            return found
        raise InputError(f"There is no run {wanted}. 'avp compare' lists the runs.")
    if found := [run for run, name in names.items() if name == wanted]:
        return found
    raise unknown("run", wanted, names.values())


def value_of(run: Run, key: str) -> Any:
    """A run's field, metric or setting, or None if it has no such thing."""
    if key in FIELDS:
        return getattr(run, key)
    return run.metrics[key] if key in run.metrics else run.settings.get(key)


def metric_names(runs: Sequence[Run]) -> list[str]:
    return list(dict.fromkeys(name for run in runs for name in run.metrics))


def check_keys(keys: Iterable[str], runs: Sequence[Run]) -> None:
    """Refuse a key that no run has, since it would silently match or sort nothing."""
    for key in keys:
        if key in FIELDS or any(key in run.metrics or key in run.settings for run in runs):
            continue
        settings = {name for run in runs for name in run.settings}
        raise unknown("setting or metric", key, [*FIELDS, *settings, *metric_names(runs)])


def sort_key(value: Any) -> tuple[int, Any]:
    """Orders numbers, then text, then missing values."""
    if value is None:
        return 2, 0
    return (0, value) if isinstance(value, int | float) else (1, str(value))
