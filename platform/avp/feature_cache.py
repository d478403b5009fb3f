"""The feature cache: a folder of packs for each extractor with its settings.

Workers add small packs. A run then gathers its clips, in its order, into one pack, which its
trials map into memory. Packs never change once written, so any number of runs can share them.
"""

import contextlib
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from avp.hashing import digest
from avp.locations import cache_folder
from avp.packs import DamagedPackError, Entry, Pack, write_pack
from avp.views import Rows

_FORMAT = 1


class Shelf:
    """The cached rows of one view, by clip key."""

    def __init__(self, name: str, *identity: object) -> None:
        safe = "".join(c if c.isalnum() or c == "-" else "_" for c in name[:40])
        self.folder = cache_folder() / "features" / f"{safe}.{digest(_FORMAT, name, *identity)}"
        self._places: dict[str, tuple[Pack, int]] = {}
        self._verified: dict[Path, Pack] = {}
        self._loose: list[Path] = []

    def missing(self, keys: Sequence[str]) -> set[str]:
        """The keys that no whole pack holds. Damaged packs are removed on the way."""
        self._places.clear()
        wanted = set(keys)
        for path in self._candidates(keys):
            with contextlib.suppress(DamagedPackError), _removing_if_damaged(path):
                pack = self._verified.get(path) or Pack(path)
                found = {e.key: (pack, i) for i, e in enumerate(pack.entries) if e.key in wanted}
                if found and path not in self._verified:
                    pack.verify()
                    self._verified[path] = pack
                self._places.update(found)
                wanted -= found.keys()
            if not wanted:
                break
        return wanted

    def adopt(self, path: Path) -> None:
        """Take in a pack that ``write_loose`` wrote."""
        pack = Pack(path)
        self._places.update({entry.key: (pack, i) for i, entry in enumerate(pack.entries)})
        self._loose.append(path)

    def entry(self, key: str) -> Entry:
        pack, position = self._places[key]
        return pack.entries[position]

    def gather(self, keys: Sequence[str]) -> Path:
        """The pack of exactly these clips, all of which must be on the shelf."""
        path = self._path(keys)
        if path not in self._verified:
            write_pack(path, [self.entry(key) for key in keys], self._rows(keys))
            pack = self._verified[path] = Pack(path)
            self._places.update({key: (pack, i) for i, key in enumerate(keys)})
        return path

    def tidy(self) -> None:
        """Remove the adopted packs whose clips have all been gathered."""
        needed = {pack.path for pack, _ in self._places.values()}
        for path in self._loose:
            if path not in needed:
                with contextlib.suppress(OSError):  # Windows keeps a file that another run reads.
                    path.unlink()

    def _path(self, keys: Sequence[str]) -> Path:
        return self.folder / f"{digest(keys)}.pack"

    def _candidates(self, keys: Sequence[str]) -> Iterator[Path]:
        yield self._path(keys)
        yield from sorted(self.folder.glob("[!.]*.pack"))

    def _rows(self, keys: Sequence[str]) -> Iterator[tuple[int, Rows]]:
        moves: dict[Pack, dict[int, int]] = defaultdict(dict)
        for target, key in enumerate(keys):
            pack, source = self._places[key]
            moves[pack][target] = source
        for pack, sources in moves.items():
            try:
                yield from zip(sources, pack.rows(sources.values()), strict=True)
            except DamagedPackError:
                self._verified.pop(pack.path, None)
                raise


def write_loose(folder: Path, clips: Mapping[str, tuple[Rows, Sequence[str]]]) -> Path:
    """Write some clips' rows and notes, by key, as a new pack in a shelf's folder."""
    path = folder / f"loose-{uuid.uuid4().hex}.pack"
    entries = [
        Entry(key, len(rows.values), rows.values.shape[1], rows.times is not None, notes)
        for key, (rows, notes) in clips.items()
    ]
    write_pack(path, entries, enumerate(rows for rows, _ in clips.values()))
    return path


@contextlib.contextmanager
def _removing_if_damaged(path: Path) -> Iterator[None]:
    # Only a file that was there before the attempt is removed: another run may be about to add it.
    existed = path.exists()
    try:
        yield
    except DamagedPackError:
        if existed:
            with contextlib.suppress(OSError):
                path.unlink()
        raise
