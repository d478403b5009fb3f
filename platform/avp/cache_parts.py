"""See what the cache holds, and clear it."""

import contextlib
import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from avp.errors import unknown
from avp.locations import cache_folder

# AVP_CACHE may name a folder that holds other things, so only what avp names is ever touched.
_HASH = "[0-9a-f]" * 32
_SHELVES = f"features/*.{_HASH}"
_OTHERS = (f"tracks/{_HASH}.npz", f"hashes/{_HASH}", "demo/[0-9]", "demo/[0-9][0-9]")


@dataclass(frozen=True)
class CachePart:
    """All that is cached for one view, whatever its settings, or another kind of file."""

    name: str
    files: int
    bytes: int


def cache_usage() -> list[CachePart]:
    """The parts of the cache, by name."""
    return [_measure(name, paths) for name, paths in sorted(_parts().items())]


def clear_cache(names: Sequence[str] = ()) -> list[CachePart]:
    """Remove these parts, or all of them, and return what was removed."""
    parts = _parts()
    for name in names:
        if name not in parts:
            raise unknown("part of the cache", name, parts)
    removed = [_measure(name, parts[name]) for name in sorted(set(names or parts))]
    for path in (path for part in removed for path in parts[part.name]):
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return removed


def _parts() -> dict[str, list[Path]]:
    root, parts = cache_folder(), defaultdict(list)
    for shelf in root.glob(_SHELVES):
        parts[shelf.stem].append(shelf)
    for path in (path for pattern in _OTHERS for path in root.glob(pattern)):
        parts[path.parent.name].append(path)
    return dict(parts)


def _measure(name: str, paths: Sequence[Path]) -> CachePart:
    sizes = []
    for file in (file for path in paths for file in (path, *path.rglob("*")) if file.is_file()):
        with contextlib.suppress(FileNotFoundError):  # A run may be tidying meanwhile.
            sizes.append(file.stat().st_size)
    return CachePart(name, len(sizes), sum(sizes))
