"""The manifest: a table with a row for each clip."""

import itertools
import os
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import avp
from avp_plugins.readers.naming import clip_id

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
MEDIA = ("audio", "video", "landmarks")
VIEW = "features."

Rows = Sequence[tuple[int, list[str]]]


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
        if path.suffix.lower() == ".txt":
            return not avp.is_annotation(path)
        return path.name.lower().endswith(avp.TABLE_SUFFIXES)

    def read(self, location: str) -> avp.Corpus:
        path = Path(location).absolute()
        if path.is_dir():
            found = _manifests_in(path)
            if len(found) != 1:
                held = " and ".join(file.name for file in found) or "no manifest.csv"
                raise avp.BadFileError(path, f"it holds {held}; name the table to read")
            path = found[0]
        chosen = {avp.column_key(name) for name in (self.label, self.subject) if name}
        with avp.open_table(path, KNOWN | chosen) as table:
            roles = self._roles(table)
            rows = table.all_rows(avp.MAX_CLIPS)
        names = {
            role: [slashed(cells[column]) for _, cells in rows]
            for role, column in roles.items()
            if role in MEDIA or role.startswith(VIEW)
        }
        root = self._root(path.parent, next(iter(names.values()), []))
        clips, notes = _clips(table, roles, rows, names, root)
        if root != path.parent and not self.root:
            notes.append(f"The paths in {path.name} are taken to start from {root}.")
        stem = path.name.partition(".")[0]
        name = path.parent.name if stem.lower() == "manifest" else stem
        return avp.Corpus(name, tuple(clips), notes=tuple(notes))

    def _roles(self, table: "avp.Table") -> dict[str, int]:
        """The column that plays each part."""
        found = {role: table.find(*names) for role, names in ROLES.items()}
        for role, name in (("label", self.label), ("subject", self.subject)):
            if name:
                found[role] = table.find(name, avp.column_key(name))
                if found[role] is None:
                    raise avp.InputError(
                        f"{table.path}: {avp.unknown('column', name, table.header)}"
                    )
        roles = {role: column for role, column in found.items() if column is not None}
        keys = [avp.column_key(name) for name in table.header]
        for column, key in enumerate(keys):
            if key.startswith(VIEW):
                roles[VIEW + table.header[column].partition(".")[2]] = column
        for column in roles.values():
            if keys.count(keys[column]) > 1:
                raise avp.BadFileError(table.path, f"it has two columns '{table.header[column]}'")
        if not roles.keys() - {"label", "subject", "fold", "start", "end"}:
            raise avp.BadFileError(
                table.path,
                "a manifest needs an audio, video, landmarks, features.NAME or id column, "
                f"but its columns are: {avp.listing(filter(None, table.header)) or 'unnamed'}",
            )
        return roles

    def _root(self, folder: Path, names: Sequence[str]) -> Path:
        """Nkululeko and most scripts write paths from a project folder above the table."""
        if self.root:
            return Path(self.root).expanduser().absolute()
        sample = list(filter(None, names[:: len(names) // 20 + 1]))
        holding = (f for f in (folder, *folder.parents[:4]) if any(_exists(f, n) for n in sample))
        return next(holding, folder)


def slashed(cell: str) -> str:
    """A path from any system, with forward slashes."""
    return cell.replace("\\", "/").removeprefix("./")


def locate(root: str, name: str) -> str:
    """An absolute path. It works on text, since pathlib is slow for long tables."""
    if name.startswith("~/"):
        return str(Path(name).expanduser())
    path = os.path.normpath(name if _is_absolute(name) else f"{root}/{name}")
    if name.isascii():
        return path
    # A Mac stores an accent apart from its letter, and its archives keep it so.
    forms = (os.path.normpath(f"{root}/{unicodedata.normalize(f, name)}") for f in ("NFC", "NFD"))
    return next(filter(os.path.exists, (path, *forms)), path)


def _is_absolute(name: str) -> bool:
    return name[:1] == "/" or name[1:3] == ":/"


def _exists(folder: Path, name: str) -> bool:
    return os.path.exists(locate(str(folder), name))  # noqa: PTH110 (never raises on a bad name)


def _manifests_in(folder: Path) -> list[Path]:
    names = {f"manifest{suffix}" for suffix in avp.TABLE_SUFFIXES}
    return sorted(file for file in folder.glob("[mM]*") if file.name.lower() in names)


def _clips(
    table: "avp.Table", roles: dict[str, int], rows: Rows, names: dict[str, list[str]], root: Path
) -> tuple[list[avp.Clip], list[str]]:
    def column(index: int | None) -> list[str]:
        return [""] * len(rows) if index is None else [cells[index] for _, cells in rows]

    ids, labels, subjects, folds = (
        column(roles.get(r)) for r in ("id", "label", "subject", "fold")
    )
    guessed = 0
    if (source := table.find("label_source")) is not None:
        guesses = column(table.find("model_label"))
        for row, writer in enumerate(column(source)):
            if writer.lower() == "model" and guesses[row] in ("", labels[row]):
                labels[row], guessed = "", guessed + 1
    base = str(root)
    paths = {role: [name and locate(base, name) for name in found] for role, found in names.items()}
    audios, videos, landmarks = (paths.get(role) or column(None) for role in MEDIA)
    views = {role.removeprefix(VIEW): paths[role] for role in paths if role.startswith(VIEW)}
    files = [next(filter(None, row), "") for row in zip(*names.values(), column(None), strict=True)]
    files = _portable(files, root)
    spans = table.spans(rows, roles.get("start"), roles.get("end"))
    extras = [(name, i) for i, name in enumerate(table.header) if name and i not in roles.values()]
    clips, lines = [], dict[str, int]()
    for row, (line, cells) in enumerate(rows):
        if not (files[row] if names else ids[row]):
            raise table.error(line, f"this row has no {' or '.join(names) or 'id'}")
        identity = ids[row] or clip_id(files[row], *spans[row])
        if (first := lines.setdefault(identity, line)) != line:
            raise table.error(line, f"the clip '{identity}' is already on line {first}")
        audio, video = audios[row], videos[row]
        if audio and not video and avp.is_video(audio):
            audio, video = "", audio
        clip = avp.Clip(
            id=identity,
            audio=audio or None,
            video=video or None,
            landmarks=landmarks[row] or None,
            start=spans[row][0],
            end=spans[row][1],
            label=labels[row] or None,
            subject=subjects[row] or None,
            fold=folds[row] or None,
            features={view: found[row] for view, found in views.items() if found[row]},
            meta={name: cells[index] for name, index in extras},
        )
        clips.append(clip)
    return clips, [f"{guessed} labels that a model wrote are read as unlabelled."] * bool(guessed)


def _portable(names: list[str], root: Path) -> list[str]:
    """Paths without the part that says where the corpus is stored."""
    absolute = [name for name in names if _is_absolute(name)]
    if not absolute:
        return names
    folders = zip(min(absolute).split("/")[:-1], max(absolute).split("/")[:-1], strict=False)
    shared = "".join(f"{a}/" for a, _ in itertools.takewhile(lambda f: f[0] == f[1], folders))
    base = f"{root.as_posix()}/"
    return [name.removeprefix(base if shared.startswith(base) else shared) for name in names]
