"""Remember the last files parsed, so that many spans of one file cost one reading."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from avp.textfiles import blaming

T = TypeVar("T")


def last_file(read: Callable[[str], T]) -> Callable[[str], T]:
    """Keep what ``read`` gave for the latest few files, until one of them changes."""

    @functools.lru_cache(maxsize=4)
    def remembered(path: str, stamp: tuple[int, ...]) -> T:
        return read(path)

    @functools.wraps(read)
    def current(path: str) -> T:
        with blaming(path):
            status = Path(path).stat()
        return remembered(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))

    return current
