"""Features that other tools computed: tables, NumPy arrays, HTK, and openSMILE's CSV and ARFF."""

import itertools
import struct
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from tokenize import TokenError

import numpy as np

from avp.arrays import Floats, allocate
from avp.clips import Clip
from avp.errors import BadFileError, listing
from avp.filetypes import MEDIA_SUFFIXES
from avp.memo import last_file
from avp.tables import BLOCK_CELLS, Table, column_key, open_table
from avp.textfiles import blaming
from avp.views import Rows

HTK_SUFFIXES = (".htk", ".mfc", ".mfcc", ".plp", ".fbank", ".fbk")
_NAMES = ("id", "file", "name", "audio", "filename", "path")
_CLOCKS = ("timestamp", "frametime", "time")
# None of these is a feature, and a label among the features would give the answer away.
_BOOKKEEPING = frozenset([
    *_NAMES, *_CLOCKS, "start", "end", "frame", "frameindex", "face_id", "confidence", "success",
    "label", "class", "emotion", "subject", "speaker", "fold", "unnamed:_0",
])  # fmt: skip


def read_frames(path: str, start: float | None = None, end: float | None = None) -> Rows:
    """One clip's rows. A file with a clock is cut to the span; one without is the clip's own."""
    values, times = _read_file(path)
    if times is not None:
        first, last = np.searchsorted(times, [start or -np.inf, np.inf if end is None else end])
        if first >= last:
            reach = f"its frames run from {times[0]:g} to {times[-1]:g} s"
            raise BadFileError(path, f"{reach}, so none is in the span from {start or 0:g} s")
        values, times = values[first:last], times[first:last] - (start or 0.0)
    return Rows(_finite(path, values), times)


def has_clock(path: str) -> bool:
    """Whether a file of frames says when each one is."""
    if path.lower().endswith((".npy", *HTK_SUFFIXES)):
        return not path.lower().endswith(".npy")
    with open_table(path, _BOOKKEEPING) as table:
        return table.find(*_CLOCKS, "start") is not None


def column_names(path: str) -> tuple[str, ...]:
    """The names of a file's features, in its order; blank where it has none."""
    if path.lower().endswith((".npy", *HTK_SUFFIXES)):
        return ("",) * int(_read_file(path).values.shape[1])
    with open_table(path, _BOOKKEEPING) as table:
        return tuple(table.header[column] for column in _feature_columns(table))


def column_order(path: str, wanted: Sequence[str]) -> list[int] | slice:
    """Where a file keeps the ``wanted`` features. Unnamed ones are taken as they come."""
    if not any(wanted):
        return slice(None)
    own, keys = ([column_key(name) for name in names] for names in (column_names(path), wanted))
    if own == keys or not any(own):
        return slice(None)
    if sorted(own) != sorted(keys) or len(set(own)) < len(own):
        odd = listing(sorted(set(own) ^ set(keys)) or ["repeated names"], 4)
        raise BadFileError(path, f"its columns are not those of the view: {odd}")
    return [own.index(key) for key in keys]


def read_clip_table(path: str, clips: Sequence[Clip]) -> Floats:
    """``(clips, dim)`` from a table with a row for each clip, and NaN for missing cells.

    A row names its clip by id or, as openSMILE does, by its file (and ``start``, for spans).
    """
    if path.lower().endswith(".npy"):
        raise BadFileError(path, "an array has no ids to join on; save a table with an id column")
    with open_table(path, _BOOKKEEPING) as table:
        key = table.find(*_NAMES)
        if key is None and not table.header[0] and any(table.header):
            key = 0
        if key is None:
            raise BadFileError(path, "it has no 'id' column to join on")
        columns, start = _feature_columns(table), table.find("start")
        names: list[tuple[str, float]] = []
        blocks, rows = [], table.rows()
        while block := list(itertools.islice(rows, max(BLOCK_CELLS // len(columns), 1))):
            starts = [[0.0]] * len(block)
            if start is not None:
                starts = table.parse(block, [start], [start])
            names += [(c[key].strip("'"), s[0]) for (_, c), s in zip(block, starts, strict=True)]
            blocks.append(_finite(path, np.array(table.parse(block, columns))))
    places = np.array(_join(path, names, clips), np.int64)
    values, first = allocate((len(clips), len(columns))), 0
    for part in blocks:
        inside = (places >= first) & (places < first + len(part))
        values[inside] = part[places[inside] - first]
        first += len(part)
    return values


def _join(path: str, names: Sequence[tuple[str, float]], clips: Sequence[Clip]) -> list[int]:
    by_id: dict[str, list[int]] = {}
    for row, (name, _) in enumerate(names):
        by_id.setdefault(name, []).append(row)
    by_file: dict[tuple[str, float], list[int]] = {}
    places, missing = [], []
    for clip in clips:
        own = clip.id.removeprefix(f"{clip.meta.get('corpus')}/")
        rows = by_id.get(clip.id) or by_id.get(own) or []
        if len(rows) != 1 and (file := clip.audio or clip.video):
            if not by_file:
                for row, (name, start) in enumerate(names):
                    by_file.setdefault(_file_key(name, start), []).append(row)
            rows = by_file.get(_file_key(file, clip.start or 0.0), rows)
            if len(rows) > 1:
                tail = Path(file).as_posix()
                rows = [r for r in rows if tail.endswith("/" + _posix(names[r][0]))] or rows
        if len(rows) > 1:
            raise BadFileError(path, f"it has {len(rows)} rows for the clip '{clip.id}', not one")
        places += rows
        missing += [] if rows else [f"'{clip.id}'"]
    if missing:
        raise BadFileError(path, f"it has no row for the clips {listing(missing, 4)}")
    if len(set(places)) < len(places):
        shared = next(row for row, again in itertools.pairwise(sorted(places)) if row == again)
        raise BadFileError(path, f"its row '{names[shared][0]}' fits several clips; use their ids")
    return places


def _posix(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./")


def _file_key(name: str, start: float) -> tuple[str, float]:
    file = PurePosixPath(_posix(name))
    stem = file.stem if file.suffix.lower() in MEDIA_SUFFIXES else file.name
    return stem, 0.0 if np.isnan(start) else round(start, 3)


def _feature_columns(table: Table) -> list[int]:
    named = any(table.header)
    columns = [
        index
        for index, name in enumerate(table.header)
        if not named or (name and column_key(name) not in _BOOKKEEPING)
    ]
    if not columns:
        raise BadFileError(table.path, "it has no columns of features")
    return columns


def _finite(path: str, values: Floats) -> Floats:
    with np.errstate(over="ignore"):
        narrow = np.array(values, np.float32)
    if np.isinf(narrow).any():
        raise BadFileError(path, "it holds an infinite value; leave a missing cell empty")
    return narrow


@last_file
def _read_file(path: str) -> Rows:
    name = path.lower()
    read = _npy if name.endswith(".npy") else _htk if name.endswith(HTK_SUFFIXES) else _table
    values, times = read(path)
    if not values.size:
        raise BadFileError(path, "it has no frames")
    if times is not None and not np.isfinite(times).all():
        raise BadFileError(path, "a frame has no timestamp")
    if times is not None and (np.diff(times) <= 0).any():
        raise BadFileError(path, "its times do not increase; it must hold one recording's frames")
    return Rows(values, times)


def _npy(path: str) -> Rows:
    try:
        with blaming(path), Path(path).open("rb") as file:
            values = np.lib.format.read_array(file, allow_pickle=False)
    except BadFileError:
        raise
    except (ValueError, MemoryError, SyntaxError, TokenError) as error:
        raise BadFileError(path, f"it is not a whole NumPy array of numbers ({error})") from None
    if values.ndim == 3 and len(values) == 1:
        values = values[0]
    if values.ndim > 2 or values.dtype.kind not in "fiub":
        found = f"{values.dtype} of shape {values.shape}"
        raise BadFileError(path, f"it holds {found}, not numbers of shape (frames, dim)")
    return Rows(np.atleast_2d(values))


def _htk(path: str) -> Rows:
    """The HTK Book, section 5.10: a big-endian header, then floats or scaled 16-bit integers."""
    with blaming(path):
        data = Path(path).read_bytes()
    frames, period, width, kind = struct.unpack(">iihH", data[:12].ljust(12, b"\0"))
    compressed, checksum = kind & 0o2000, 2 if kind & 0o10000 else 0
    sound = min(frames, period, width) > 0 and width % (2 if compressed else 4) == 0
    if not sound or len(data) != 12 + frames * width + checksum or (compressed and frames < 4):
        raise BadFileError(path, "it is truncated or is not HTK: its header does not fit its size")
    if kind & 0o77 in (0, 10):
        raise BadFileError(path, "it is an HTK waveform or codebook file, not features")
    body = data[12 : len(data) - checksum]
    if compressed:
        scale, bias = np.frombuffer(body[: 4 * width], ">f4").reshape(2, -1)
        values = (np.frombuffer(body[4 * width :], ">i2").reshape(-1, width // 2) + bias) / scale
    else:
        values = np.frombuffer(body, ">f4").reshape(frames, -1)
    return Rows(values, np.arange(len(values)) * period / 1e7)


def _table(path: str) -> Rows:
    with open_table(path, _BOOKKEEPING) as table:
        columns = _feature_columns(table)
        found = [table.find(*_CLOCKS)]
        if found[0] is None:
            found = [table.find("start"), table.find("end")]
        clock = [column for column in found if column is not None]
        success = [column for column in [table.find("success")] if column is not None]
        values, times = [np.zeros((0, len(columns)), np.float32)], [np.zeros(0)]
        for block in table.numbers(columns + clock + success, clock):
            values.append(_finite(path, block[:, : len(columns)]))
            if success:
                values[-1][block[:, -1] == 0] = np.nan
            if clock:
                times.append(block[:, len(columns) : len(columns) + len(clock)].mean(axis=1))
    rows = np.concatenate(values)
    # One row is a summary of the clip, whatever time it carries.
    return Rows(rows, np.concatenate(times) if clock and len(rows) > 1 else None)
