"""Open the text files that users bring."""

import contextlib
import gzip
import io
import math
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from avp.errors import BadFileError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SAMPLE_BYTES = 16 * 2**20
MAX_TEXT = 256 * 2**20


@contextlib.contextmanager
def blaming(path: str | Path) -> Iterator[None]:
    """Turn a failure to read ``path`` into a ``BadFileError``."""
    try:
        yield
    except FileNotFoundError:
        raise BadFileError(path, "no such file") from None
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise BadFileError(path, f"it cannot be read ({cause})") from None


@contextlib.contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    """The file as a stream of text, unpacked if its name ends in ``.gz``."""
    import charset_normalizer

    opener = gzip.open if str(path).lower().endswith(".gz") else open
    with blaming(path), opener(path, "rb") as file:
        sample = file.read(SAMPLE_BYTES)
        if whole := len(sample) < SAMPLE_BYTES:
            source = io.BytesIO(sample)
        else:
            sample = sample[: sample.rfind(b"\n") // 2 * 2 + 2]
            file.seek(0)
        matches = charset_normalizer.from_bytes(
            sample, cp_isolation=ENCODINGS, preemptive_behaviour=False, threshold=math.inf
        )
        if not matches:
            raise BadFileError(path, "it is not text in UTF-8, UTF-16 or Windows-1252")
        # The library ranks by how much the text looks like prose, which a table never does.
        encoding = min((m.encoding for m in matches), key=ENCODINGS.index).replace("_8", "_8_sig")
        yield io.TextIOWrapper(source if whole else file, encoding)


def read_text(path: str | Path) -> str:
    """The whole of a text file."""
    with open_text(path) as file:
        text = file.read(MAX_TEXT + 1)
    if len(text) > MAX_TEXT:
        raise BadFileError(path, f"it is longer than the limit of {MAX_TEXT // 2**20} MB")
    return text
