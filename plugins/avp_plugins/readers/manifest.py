"""The manifest: a table with a row for each clip."""

import itertools
import math
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import avp

ROLES = {
    "id": ("id",),
    "audio": ("audio", "file", "path", "filename"),
    "video": ("video",),
    "landmarks": ("landmarks",),
    "label": ("label", "emotion", "class"),
    "subject": ("subject", "speaker"),
    "fold": ("fold",),
    "start": ("start",),
    "end": ("end",),
}
KNOWN = frozenset(itertools.chain(*ROLES.values()))
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")

Span = tuple[float | None, float | None]


@dataclass(frozen=True)
class Manifest(avp.Reader):
    """A table with a row for each clip: CSV, TSV, a workbook, or a folder's manifest.csv."""

    name: ClassVar[str] = "manifest"
    priority: ClassVar[int] = 50

    label: str | None = avp.setting(None, "The column of labels, if it has another name.")
    subject: str | None = avp.setting(None, "The column of subjects, if it has another name.")
    root: str | None = avp.setting(None, "The folder that paths start from, if not the table's.")

    @classmethod
    def recognises(cls, path: Path) -> bool:
        if path.is_dir():
            return bool(_manifests_in(path))
        return path.name.lower().endswith((*avp.TABLE_SUFFIXES, ".txt"))

    def read(self, location: str) -> avp.Corpus:
        path = Path(location).absolute()
        if path.is_dir():
            found = _manifests_in(path)
            if len(found) != 1:
                names = " and ".join(file.name for file in found) or "no manifest.csv"
                raise avp.BadFileError(path, f"it holds {names}; name the table to read")
            path = found[0]
        chosen = {avp.column_key(name) for name in (self.label, self.subject) if name}
        with avp.open_table(path, KNOWN | chosen) as table:
            roles = self._roles(table)
            rows = list(itertools.islice(table.rows(), avp.MAX_CLIPS + 1))
        avp.check_size(path, len(rows))
        clips, notes = _clips(table, roles, rows, self._root(path, roles, rows))
        stem = path.name.partition(".")[0]
        name = path.parent.name if stem.lower() == "manifest" else stem
        return avp.Corpus(name, tuple(clips), notes=tuple(notes))

    def _roles(self, table: "avp.Table") -> dict[str, int]:
        found = {role: table.find(*names) for role, names in ROLES.items()}
        for role, name in (("label", self.label), ("subject", self.subject)):
            if name:
                found[role] = table.find(name, avp.column_key(name))
                if found[role] is None:
                    raise avp.unknown(f"column of {table.path}:", name, table.header)
        roles = {role: column for role, column in found.items() if column is not None}
        keys = [avp.column_key(name) for name in table.header]
        for column in roles.values():
            if keys.count(keys[column]) > 1:
                raise avp.BadFileError(table.path, f"it has two columns '{table.header[column]}'")
        for column, key in enumerate(keys):
            if key.startswith("features."):
                view = table.header[column].partition(".")[2]
                roles[f"features.{view}"] = column
        if not roles.keys() - {"label", "subject", "fold", "start", "end"}:
            raise avp.BadFileError(
                table.path,
                "a manifest needs an audio, video, landmarks, features.NAME or id column, "
                f"but its columns are: {avp.listing(filter(None, table.header)) or 'unnamed'}",
            )
        return roles

    def _root(
        self, path: Path, roles: dict[str, int], rows: Sequence[tuple[int, list[str]]]
    ) -> Path:
        return Path(self.root).expanduser().absolute() if self.root else path.parent


def clip_id(name: str, start: float | None = None, end: float | None = None) -> str:
    """The id of a clip that was given none: its file within the corpus, and its span."""
    if not start and end is None:
        return name
    first, last = (f"{time:.6f}".rstrip("0").rstrip(".") for time in (start or 0, end or 0))
    return f"{name}@{first}-{'' if end is None else last}"


def read_spans(
    table: "avp.Table", rows: Sequence[tuple[int, list[str]]], start: int | None, end: int | None
) -> list[Span]:
    """Each row's start and end in seconds, checked."""
    columns = [column for column in (start, end) if column is not None]
    if not columns:
        return [(None, None)] * len(rows)
    spans = []
    for (line, _), times in zip(rows, table.parse(rows, columns, avp.parse_seconds), strict=True):
        first = None if start is None or math.isnan(times[0]) else times[0]
        last = None if end is None or math.isnan(times[-1]) else times[-1]
        if not 0 <= (first or 0) < (math.inf if last is None else last) or last == math.inf:
            cause = f"a span must run forwards from 0 or later, not from {first} to {last}"
            raise table.error(line, cause)
        spans.append((first, last))
    return spans


def locator(root: Path) -> Callable[[str], str | None]:
    """Turns a cell into an absolute path. It works on text, as pathlib is slow for long tables."""
    base = f"{root}/"

    def locate(cell: str) -> str | None:
        if not cell:
            return None
        name = cell.replace("\\", "/")
        if name.startswith("~/"):
            return str(Path(name).expanduser())
        return os.path.normpath(name if _ABSOLUTE.match(name) else base + name)

    return locate


def _manifests_in(folder: Path) -> list[Path]:
    names = {f"manifest{suffix}" for suffix in avp.TABLE_SUFFIXES}
    return sorted(file for file in folder.glob("[mM]*") if file.name.lower() in names)


def _clips(
    table: "avp.Table", roles: dict[str, int], rows: Sequence[tuple[int, list[str]]], root: Path
) -> tuple[list[avp.Clip], list[str]]:
    def column(index: int | None) -> list[str]:
        return [""] * len(rows) if index is None else [cells[index] for _, cells in rows]

    locate = locator(root)
    typed = {role: column(roles.get(role)) for role in (*ROLES, *roles)}
    views = [role for role in roles if role.startswith("features.")]
    streams = [role for role in ("audio", "video", "landmarks", *views) if role in roles]
    paths = {role: [locate(cell) for cell in typed[role]] for role in {*streams, *ROLES_OF_MEDIA}}
    spans = read_spans(table, rows, roles.get("start"), roles.get("end"))
    extras = [(name, i) for i, name in enumerate(table.header) if name and i not in roles.values()]
    guessed = [
        source.lower() == "model" and (not guess or guess == label)
        for source, guess, label in zip(
            column(table.find("label_source")),
            column(table.find("model_label")),
            typed["label"],
            strict=True,
        )
    ]
    names = _file_names([next(filter(None, row), "") for row in zip(
        *(typed[role] for role in streams), [""] * len(rows), strict=True
    )], root)  # fmt: skip
    clips, lines = [], dict[str, int]()
    for row, (line, cells) in enumerate(rows):
        if not names[row] and (streams or not typed["id"][row]):
            raise table.error(line, f"this row has no {' or '.join(streams) or 'id'}")
        identity = typed["id"][row] or clip_id(names[row], *spans[row])
        if (first := lines.setdefault(identity, line)) != line:
            raise table.error(line, f"the clip '{identity}' is already on line {first}")
        audio, video = paths["audio"][row], paths["video"][row]
        if audio and not video and avp.is_video(audio):
            audio, video = None, audio
        clips.append(avp.Clip(
            identity, audio, video, paths["landmarks"][row], *spans[row],
            label=None if guessed[row] else typed["label"][row] or None,
            subject=typed["subject"][row] or None,
            fold=typed["fold"][row] or None,
            features={v.partition(".")[2]: path for v in views if (path := paths[v][row])},
            meta={name: cells[index] for name, index in extras},
        ))  # fmt: skip
    notes = []
    if count := sum(guessed):
        notes.append(f"{count} labels that a model wrote are read as unlabelled.")
    return clips, notes


ROLES_OF_MEDIA = ("audio", "video", "landmarks")


def _file_names(cells: Sequence[str], root: Path) -> list[str]:
    """Paths without the part that says where the corpus is stored."""
    names = [cell.replace("\\", "/").removeprefix("./") for cell in cells]
    absolute = [name for name in names if _ABSOLUTE.match(name)]
    if not absolute:
        return names
    shared = os.path.commonprefix(absolute).rpartition("/")[0] + "/"  # noqa: RUF071
    base = f"{root.as_posix()}/"
    return [name.removeprefix(base if shared.startswith(base) else shared) for name in names]
