"""Refuse to write over anything that cannot be made again."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from avp.errors import BadFileError
from avp.hashing import digest, file_hash
from avp.locations import cache_folder, replacing


def check_output(path: Path, inputs: Iterable[str | Path | None] = ()) -> None:
    """An output replaces only a file that is still as ``writing`` left it.

    People correct labels in the very file that they were given, and that work must survive.
    """
    if not holds_something(path):
        return
    if any(other and Path(other).exists() and path.samefile(other) for other in inputs):
        raise BadFileError(path, "it is an input of this command. Choose another name")
    if not _receipt(path).exists():
        raise BadFileError(
            path, "it exists and may hold work of yours. Choose another name, or delete it"
        )


@contextlib.contextmanager
def writing(path: Path) -> Iterator[Path]:
    """``replacing``, for a file that ``check_output`` allows now and, unless edited, next time."""
    with replacing(path) as partial:
        yield partial
        check_output(path)
    receipt = _receipt(path)
    receipt.parent.mkdir(exist_ok=True)
    receipt.touch()


def path_from(file: Path, target: str | Path) -> str:
    """How ``file`` should name ``target``: relatively only where no link can make that wrong."""
    folder, whole = (Path(os.path.abspath(p)) for p in (file.parent, target))  # noqa: PTH100
    return (whole.relative_to(folder) if whole.is_relative_to(folder) else whole).as_posix()


def holds_something(path: Path) -> bool:
    """Whether writing to ``path`` would replace anything."""
    if path.exists() and not path.is_file():
        raise BadFileError(path, "it is a folder or a device; name a file to write")
    return path.exists() and path.stat().st_size > 0


def _receipt(path: Path) -> Path:
    return cache_folder() / "hashes" / digest("written", str(path.resolve()), file_hash(path))
