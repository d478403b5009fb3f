"""Views: one kind of features for many clips, as a ragged array."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from avp.arrays import Bools, Floats, Ints, allocate
from avp.errors import InputError

BLOCK_CELLS = 2**20
# Work on a block may be quadratic in its clips, as when each is a subject of its own.
BLOCK_CLIPS = 2048


class Rows(NamedTuple):
    """One clip's features.

    Frames have ``times``; voiced segments (any number of rows) and utterances (one row) do not.
    NaN marks a missing cell, and a row of NaN a gap such as a lost face.
    """

    values: Floats
    """``(rows, dim)``."""
    times: Floats | None = None
    """``(rows,)``: each frame's centre, in seconds from the clip's start, increasing."""


@dataclass(frozen=True, eq=False)
class View:
    """The rows of many clips, end to end: clip ``i`` is ``values[offsets[i]:offsets[i + 1]]``."""

    values: Floats
    """``(rows, dim)`` float32, possibly memory-mapped and read-only."""
    offsets: Ints
    """``(clips + 1,)``."""
    times: Floats | None = None
    """``(rows,)``, for frames: seconds from the start of each row's clip."""

    @classmethod
    def stack(cls, clips: Sequence[Rows]) -> View:
        values = np.concatenate([rows.values for rows in clips], dtype=np.float32)
        clocks = [rows.times for rows in clips if rows.times is not None]
        times = np.concatenate(clocks, dtype=np.float32) if len(clocks) == len(clips) else None
        return cls(values, offsets_of([len(rows.values) for rows in clips]), times)

    @classmethod
    def per_clip(cls, table: ArrayLike) -> View:
        """A view with one row for each clip."""
        values = np.asarray(table, dtype=np.float32)
        return cls(values, np.arange(len(values) + 1))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def dim(self) -> int:
        return int(self.values.shape[1])

    @property
    def counts(self) -> Ints:
        """How many rows each clip has."""
        return np.diff(self.offsets)

    @property
    def owners(self) -> Ints:
        """The clip that each row belongs to."""
        return np.repeat(np.arange(len(self)), self.counts)

    @property
    def present(self) -> Bools:
        """The mask of rows that are not gaps."""
        present = ~np.isnan(self.values[:, 0])
        doubtful = np.flatnonzero(~present)
        present[doubtful] = ~np.isnan(self.values[doubtful]).all(axis=1)
        return present

    @property
    def is_per_clip(self) -> bool:
        return self.times is None and bool((self.counts == 1).all())

    def clip(self, index: int) -> Rows:
        rows = slice(self.offsets[index], self.offsets[index + 1])
        return Rows(self.values[rows], None if self.times is None else self.times[rows])

    def part(self, clips: slice) -> View:
        """Consecutive clips, without a copy."""
        offsets = self.offsets[clips.start : clips.stop + 1]
        rows = slice(offsets[0], offsets[-1])
        times = None if self.times is None else self.times[rows]
        return View(self.values[rows], offsets - offsets[0], times)

    def take(self, clips: Ints) -> View:
        """A copy of the given clips, in the given order."""
        starts = self.offsets[clips]
        offsets = offsets_of(self.offsets[clips + 1] - starts)
        total = int(offsets[-1])
        values = allocate((total, self.dim))
        times = None if self.times is None else allocate((total,))
        for block in split_blocks(offsets, self.dim):
            first, last = offsets[block.start], offsets[block.stop]
            counts = np.diff(offsets[block.start : block.stop + 1])
            rows = np.repeat(starts[block] - offsets[block], counts) + np.arange(first, last)
            np.take(self.values, rows, axis=0, out=values[first:last], mode="clip")
            if times is not None and self.times is not None:
                times[first:last] = self.times[rows]
        return View(values, offsets, times)

    def keep_rows(self, mask: Bools) -> View:
        """The same clips with only the rows in ``mask``."""
        if mask.all():
            return self
        times = None if self.times is None else self.times[mask]
        return View(self.values[mask], offsets_of(mask)[self.offsets], times)

    def blocks(self) -> Iterator[tuple[slice, View]]:
        """The view a few megabytes at a time, each with the clips that it covers."""
        for clips in split_blocks(self.offsets, self.dim):
            yield clips, self.part(clips)

    def map(self, compute: Callable[[slice, View], Floats]) -> View:
        """Replace the rows block by block, so that memory stays flat."""
        result: Floats | None = None
        for clips, block in self.blocks():
            values = compute(clips, block)
            if result is None:
                result = allocate((len(self.values), values.shape[1]))
            result[self.offsets[clips.start] : self.offsets[clips.stop]] = values
        assert result is not None
        return replace(self, values=result)

    def sums(self, rows: Floats | Bools) -> Floats:
        """Sum ``(rows, k)`` over each clip, in float64. A clip with no rows gives zeros."""
        if len(rows) == len(self) and self.is_per_clip:
            return rows.astype(np.float64)
        sums = np.zeros((len(self), *rows.shape[1:]))
        filled = self.counts > 0
        if filled.any():
            sums[filled] = np.add.reduceat(rows, self.offsets[:-1][filled], 0, dtype=np.float64)
        return sums

    def means(self, rows: Floats) -> Floats:
        """Average ``(rows, k)`` over each clip. A clip with no rows gives zeros."""
        return self.sums(rows) / np.maximum(self.counts, 1)[:, None]


@dataclass(frozen=True, eq=False)
class Samples:
    """Clips as a strategy sees them: their views and an opaque code for each one's subject."""

    views: Mapping[str, View]
    subjects: Ints
    """A clip with no known subject has a code of its own."""

    def __post_init__(self) -> None:
        for name, view in self.views.items():
            if len(view) != len(self):
                raise InputError(f"The view '{name}' has {len(view)} clips, not {len(self)}.")

    def __len__(self) -> int:
        return len(self.subjects)

    def take(self, clips: Ints) -> Samples:
        return Samples(
            {n: view.take(clips) for n, view in self.views.items()}, self.subjects[clips]
        )

    def part(self, clips: slice) -> Samples:
        """Consecutive clips, without a copy."""
        return Samples(
            {n: view.part(clips) for n, view in self.views.items()}, self.subjects[clips]
        )

    def blocks(self) -> Iterator[tuple[slice, Samples]]:
        """The samples a few megabytes at a time, each with the clips that it covers."""
        views = self.views.values()
        cells = np.sum([view.offsets * view.dim for view in views], axis=0)
        for clips in split_blocks(cells, 1):
            yield clips, self.part(clips)


def offsets_of(counts: ArrayLike) -> Ints:
    """The offsets of clips with these numbers of rows."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def split_blocks(offsets: Ints, dim: int) -> Iterator[slice]:
    """Runs of whole clips with about ``BLOCK_CELLS`` cells each; at least one, if empty."""
    clips, first = len(offsets) - 1, 0
    while True:
        reach = offsets[first] + BLOCK_CELLS // max(dim, 1)
        last = min(max(int(np.searchsorted(offsets, reach, side="right")) - 1, first + 1), clips)
        last = min(last, first + BLOCK_CLIPS)
        yield slice(first, last)
        if (first := last) >= clips:
            return
