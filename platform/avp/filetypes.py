"""Which files are recordings, and how to find them in a folder."""

import os
from collections.abc import Collection
from pathlib import Path

from avp.errors import BadFileError

# fmt: off
AUDIO_SUFFIXES = (
    ".wav", ".flac", ".aif", ".aiff", ".aifc", ".sph", ".au", ".caf", ".w64", ".rf64", ".ogg",
    ".oga", ".opus", ".mp3", ".m4a", ".aac", ".wma", ".amr",
)
VIDEO_SUFFIXES = (
    ".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".flv", ".wmv", ".mts",
    ".m2ts", ".ts", ".3gp", ".ogv", ".mxf",
)
# fmt: on
MEDIA_SUFFIXES = AUDIO_SUFFIXES + VIDEO_SUFFIXES
MAX_FILES = 2_000_000
MAX_DEPTH = 32


def is_video(path: str | Path) -> bool:
    return str(path).lower().endswith(VIDEO_SUFFIXES)


def find_files(folder: Path, suffixes: Collection[str], *, most: int | None = None) -> list[Path]:
    """The files under ``folder`` with these endings, in any letter case, in a fixed order.

    Hidden files are passed over. With ``most``, the search gives up after that many files of any
    kind, which keeps recognition quick.
    """
    endings, found, seen, count = tuple(suffixes), [], set(), 0

    def refuse(error: OSError) -> None:
        raise BadFileError(error.filename, f"it cannot be listed ({error.strerror})")

    for root, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        here = Path(root)
        if len(here.parts) - len(folder.parts) > MAX_DEPTH:
            raise BadFileError(folder, f"it is nested deeper than the limit of {MAX_DEPTH} folders")
        seen.add(real := here.resolve())
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith((".", "__MACOSX")) and (real / name).resolve() not in seen
        )
        found += [here / n for n in sorted(names) if n.lower().endswith(endings) and n[0] != "."]
        count += len(names) + len(folders)
        if most is not None and count >= most:
            break
        if count > MAX_FILES:
            raise BadFileError(folder, f"it holds more than the limit of {MAX_FILES:,} files")
    return found
