"""How readers name clips and subjects, and pair the files of one recording."""

import re
from collections.abc import Iterable
from pathlib import Path

import avp


def clip_id(name: str, start: float | None = None, end: float | None = None) -> str:
    """The id of a clip that was given none: its file within the corpus, and its span."""
    if not start and end is None:
        return name
    first, last = (f"{time:.6f}".rstrip("0").rstrip(".") for time in (start or 0, end or 0))
    return f"{name}@{first}-{'' if end is None else last}"


def subject_in(name: str, pattern: str) -> str:
    """What a regular expression, or its first group, finds in a file's path within the corpus."""
    try:
        found = re.search(pattern, name)
    except re.error as error:
        raise avp.InputError(f"'{pattern}' is not a regular expression: {error}.") from None
    if not found or not found[min(found.re.groups, 1)]:
        raise avp.BadFileError(name, f"the pattern '{pattern}' finds no subject in its path")
    return found[min(found.re.groups, 1)]


def sound_and_picture(files: Iterable[Path]) -> tuple[str | None, str | None]:
    """The best audio file and video file among copies of one recording: lossless comes first."""
    ranks = {suffix: rank for rank, suffix in enumerate(avp.MEDIA_SUFFIXES)}
    media = sorted(
        (f for f in files if f.suffix.lower() in ranks), key=lambda f: ranks[f.suffix.lower()]
    )
    audio = next((str(file) for file in media if not avp.is_video(file)), None)
    return audio, next((str(file) for file in media if avp.is_video(file)), None)


def mostly_named(folder: Path, pattern: re.Pattern[str]) -> bool:
    """Whether most of the first recordings in a folder are named as a corpus names them."""
    files = avp.find_files(folder, avp.MEDIA_SUFFIXES, most=2000) if folder.is_dir() else []
    return 2 * sum(bool(pattern.fullmatch(file.stem)) for file in files) > len(files)


def named_files(
    folder: Path, pattern: re.Pattern[str], corpus: str
) -> tuple[list[tuple[Path, re.Match[str]]], list[str]]:
    """The recordings that are named as a corpus names them, and a note on the others."""
    found = [(f, pattern.fullmatch(f.stem)) for f in avp.find_files(folder, avp.MEDIA_SUFFIXES)]
    notes = []
    if others := [file.name for file, match in found if not match]:
        notes.append(
            f"{len(others)} recordings are not named as {corpus}'s are, and are left out: "
            f"{avp.listing(others, 3)}."
        )
    return [(file, match) for file, match in found if match], notes
