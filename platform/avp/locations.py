"""Where avp keeps its files, and how it replaces one without ever leaving half of it."""

import contextlib
import os
import uuid
from collections.abc import Iterator
from pathlib import Path


def cache_folder() -> Path:
    """``AVP_CACHE``, else the user's cache folder. It is created if need be."""
    if chosen := os.environ.get("AVP_CACHE"):
        folder = Path(chosen).expanduser().absolute()
    else:
        import platformdirs

        folder = platformdirs.user_cache_path("avp")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path to write to, which becomes ``path`` once the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex[:12]}.partial{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
