"""The cache's file format: the rows of many clips, laid out so that they can be memory-mapped.

A pack holds every clip's values as float32, then every clip's times, then a JSON list of entries,
that list's length, and a CRC-32 of all that comes before.
"""

from __future__ import annotations

import contextlib
import json
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from avp.arrays import Floats
from avp.locations import replacing
from avp.views import Rows, View, offsets_of

_TAIL = struct.Struct("<QI")
_CHUNK = 2**20


class Entry(NamedTuple):
    """What a pack knows of one clip."""

    key: str
    rows: int
    dim: int
    timed: bool
    notes: Sequence[str]


class DamagedPackError(Exception):
    """The file has gone, or is not what was written."""


class Pack:
    """A pack on disk. Opening it reads only its entries."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as file:
            file.seek(-_TAIL.size, 2)
            length, self._crc = _TAIL.unpack(file.read(_TAIL.size))
            file.seek(-_TAIL.size - length, 2)
            self.entries = [Entry(*entry) for entry in json.loads(file.read(length))]
            self._values, self._times = _layout(self.entries)

    @contextlib.contextmanager
    def _open(self) -> Iterator[BinaryIO]:
        try:
            with self.path.open("rb") as file:
                yield file
        except (OSError, ValueError, TypeError, OverflowError, struct.error) as error:
            raise DamagedPackError(self.path) from error

    def verify(self) -> None:
        """Raise ``DamagedPackError`` unless every byte is as it was written."""
        with self._open() as file:
            if _crc(file, file.seek(0, 2) - _TAIL.size) != self._crc:
                raise ValueError("wrong checksum")

    def rows(self, positions: Iterable[int]) -> Iterator[Rows]:
        """The rows of the entries at these positions."""
        cells = self._cells()
        for position in positions:
            entry = self.entries[position]
            values = cells[self._values[position] : self._values[position + 1]]
            times = cells[self._times[position] : self._times[position + 1]]
            yield Rows(values.reshape(entry.rows, entry.dim), times if entry.timed else None)

    def view(self) -> View:
        """All the clips, memory-mapped. Their entries must agree in ``dim`` and ``timed``."""
        cells, first = self._cells(), self.entries[0]
        values = cells[: self._values[-1]].reshape(-1, first.dim)
        times = cells[self._values[-1] :] if first.timed else None
        return View(values, offsets_of([entry.rows for entry in self.entries]), times)

    def _cells(self) -> Floats:
        if not self._times[-1]:
            return np.empty(0, np.float32)
        with self._open() as file:
            return np.asarray(np.memmap(file, dtype="<f4", mode="r", shape=(self._times[-1],)))


def write_pack(path: Path, entries: Sequence[Entry], clips: Iterable[tuple[int, Rows]]) -> None:
    """Write a pack from ``clips``: each entry's position and rows, in any order."""
    values, times = _layout(entries)
    listing = json.dumps(entries, separators=(",", ":")).encode()
    with replacing(path) as partial, partial.open("w+b") as file:
        for position, rows in clips:
            for cell, array in ((values[position], rows.values), (times[position], rows.times)):
                if array is not None:
                    file.seek(4 * cell)
                    file.write(np.asarray(array, dtype="<f4").tobytes())
        file.seek(4 * times[-1])
        file.write(listing)
        file.write(_TAIL.pack(len(listing), _crc(file, file.tell())))


def _layout(entries: Sequence[Entry]) -> tuple[list[int], list[int]]:
    """The cells at which each clip's values and times begin."""
    values = offsets_of([entry.rows * entry.dim for entry in entries])
    times = values[-1] + offsets_of([entry.rows * entry.timed for entry in entries])
    return values.tolist(), times.tolist()


def _crc(file: BinaryIO, length: int) -> int:
    file.seek(0)
    crc = 0
    for start in range(0, length, _CHUNK):
        crc = zlib.crc32(file.read(min(_CHUNK, length - start)), crc)
    return crc
