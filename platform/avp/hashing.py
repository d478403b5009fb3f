"""Content hashes, which key the cache and tell whether two runs saw the same data."""

import contextlib
import hashlib
import json
import os
import stat
import time
from pathlib import Path
from typing import Any

from avp.errors import BadFileError
from avp.locations import cache_folder, replacing
from avp.textfiles import blaming

_LENGTH = 32
_LARGE_BYTES = 16 * 2**20
# A file written within one tick of a coarse clock could change again and keep its time stamps.
_SETTLED_SECONDS = 2.0
_known: dict[tuple[Any, ...], str] = {}


def digest(*values: Any) -> str:
    """A hash of JSON values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:_LENGTH]


def file_hash(path: str | Path) -> str:
    """A hash of a file's bytes, remembered for as long as its size and time stamps stand."""
    with blaming(path):
        status = os.stat(path)  # noqa: PTH116 (a Path costs more than the call, for each clip)
        if not stat.S_ISREG(status.st_mode):
            raise BadFileError(path, "it is not a file")
        if time.time() - max(status.st_mtime, status.st_ctime) < _SETTLED_SECONDS:
            return _read(path)
        stamp = (str(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if stamp not in _known:
            large = status.st_size > _LARGE_BYTES
            _known[stamp] = _read_once(path, digest(*stamp)) if large else _read(path)
        return _known[stamp]


def _read(path: str | Path) -> str:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        return hashlib.file_digest(file, "sha256").hexdigest()[:_LENGTH]


def _read_once(path: str | Path, stamp: str) -> str:
    memo = cache_folder() / "hashes" / stamp
    with contextlib.suppress(OSError, ValueError):
        value, check = memo.read_text(encoding="ascii").split()
        if check == digest(value):
            return value
    value = _read(path)
    with contextlib.suppress(OSError), replacing(memo) as partial:
        partial.write_text(f"{value} {digest(value)}", encoding="ascii")
    return value
