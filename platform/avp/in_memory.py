"""Turn a user's own arrays into views."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from avp.arrays import Floats
from avp.dataset import subject_codes
from avp.errors import InputError, listing, unknown
from avp.views import Rows, Samples, View

ViewLike: TypeAlias = ArrayLike | Sequence[ArrayLike | Rows] | View
"""A ``(clips, dim)`` table, or a ``(rows, dim)`` array or ``Rows`` for each clip."""


def as_samples(
    views: Mapping[str, ViewLike], subjects: Sequence[object] | None, rates: Mapping[str, float]
) -> Samples:
    """Validate the arrays. ``rates`` gives frames per second, for the views that have a clock."""
    if not isinstance(views, Mapping) or not views:
        raise InputError("Give the features as a dictionary, such as {'audio': x, 'face': y}.")
    for name in rates.keys() - views.keys():
        raise unknown("view in frame_rates:", name, views)
    built = {name: _as_view(name, given, rates.get(name)) for name, given in views.items()}
    sizes = {f"the view '{name}'": len(view) for name, view in built.items()}
    sizes |= {} if subjects is None else {"subjects": len(subjects)}
    if len(set(sizes.values())) > 1:
        counts = listing(f"{what} has {size}" for what, size in sizes.items())
        raise InputError(f"The numbers of clips differ: {counts}.")
    names = [None] * max(sizes.values()) if subjects is None else [known(s) for s in subjects]
    return Samples(built, subject_codes(names))


def known(value: Any) -> Any:
    """``value``, or ``None`` for the NaN that a data frame puts in an empty cell."""
    return None if isinstance(value, float | np.floating) and np.isnan(value) else value


def _as_view(name: str, given: Any, rate: float | None) -> View:
    if isinstance(given, View):
        return given
    if rate is not None and not 0 < rate < np.inf:
        raise InputError(f"The frame rate of the view '{name}' must be above 0, not {rate}.")
    try:
        # Iterating over a data frame would give its column names.
        clips = given if isinstance(given, list | tuple) else np.asarray(given)
        if not len(clips):
            raise ValueError("it has no clips")
        if isinstance(clips[0], Rows) or np.ndim(clips[0]) == 2:
            return _stack([_rows(clip, rate) for clip in clips])
        if rate is not None:
            raise ValueError("it has a frame rate, but only one row for each clip")
        return View.per_clip(_table(clips))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The view '{name}' cannot be used: {error}. A view is a (clips, dim) array of "
            "numbers, or a list with a (rows, dim) array for each clip."
        ) from None


def _rows(clip: Any, rate: float | None) -> Rows:
    given, times = clip if isinstance(clip, Rows) else (clip, None)
    values = _table(given)
    if times is None:
        return Rows(values, np.arange(len(values)) / rate if rate else None)
    if np.shape(times) != (len(values),) or not (np.diff(times) > 0).all():
        raise ValueError("a clip's times must increase, with one for each row")
    return Rows(values, times)


def _stack(clips: Sequence[Rows]) -> View:
    if len(widths := {rows.values.shape[1] for rows in clips}) > 1:
        raise ValueError(f"its clips have different numbers of columns ({listing(sorted(widths))})")
    if len({rows.times is None for rows in clips}) > 1:
        raise ValueError("only some of its clips have times")
    return View.stack(clips)


def _table(given: ArrayLike) -> Floats:
    with np.errstate(over="ignore"):
        values = np.asarray(given, dtype=np.float32)
    if values.ndim != 2 or not values.shape[1]:
        raise ValueError(f"it holds an array of shape {values.shape}")
    if np.isinf(values).any():
        raise ValueError("it holds a value that is infinite as float32; NaN marks a missing one")
    return values
