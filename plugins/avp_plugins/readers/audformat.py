"""Databases in audEERING's audformat: a db.yaml beside tables in CSV or Parquet."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import avp
from avp_plugins.readers.manifest import ROLES, locate, slashed
from avp_plugins.readers.naming import clip_id

Key = tuple[str, float | None, float | None]
"""A file and a span of it."""


@dataclass(frozen=True)
class Audformat(avp.Reader):
    """An audformat database. The columns of its other tables become metadata."""

    name: ClassVar[str] = "audformat"
    priority: ClassVar[int] = 45

    label: str | None = avp.setting(None, "The column of labels, if not emotion, label or class.")
    subject: str | None = avp.setting(None, "The column of subjects, if not speaker or subject.")
    tables: tuple[str, ...] = avp.setting((), "The tables of clips, if several have the label.")

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return path.name == "db.yaml" or (path / "db.yaml").is_file()

    def read(self, location: str) -> avp.Corpus:
        path = Path(location).absolute()
        header = path / "db.yaml" if path.is_dir() else path
        name, tables = _read_header(header)
        columns = [column for table in tables.values() for column in table["columns"]]
        label = _column(self.label, ROLES["label"], columns)
        subject = _column(self.subject, ROLES["subject"], columns)
        if label is None:
            choice = f"choose one of {avp.listing(sorted(set(columns)))} with audformat.label"
            raise avp.BadFileError(header, f"it has no emotion, label or class column; {choice}")
        chosen = self._choose(header, tables, label)
        facts: dict[Key, dict[str, str]] = {}
        for table in (table for table in tables if table not in chosen):
            for key, cells in _rows(header, table):
                facts.setdefault(key, {}).update({k: v for k, v in cells.items() if v})
        clips = []
        for table in chosen:
            for key, cells in _rows(header, table):
                meta = facts.get((key[0], None, None), {}) | facts.get(key, {}) | cells
                file = locate(str(header.parent), key[0])
                clip = avp.Clip(
                    clip_id(*key),
                    audio=None if avp.is_video(file) else file,
                    video=file if avp.is_video(file) else None,
                    start=key[1],
                    end=key[2],
                    label=meta.pop(label, "") or None,
                    subject=meta.pop(subject or "", "") or None,
                    fold=str(tables[table].get("split_id") or table) if len(chosen) > 1 else None,
                    meta=meta,
                )
                clips.append(clip)
        notes = []
        if others := [t for t in tables if label in tables[t]["columns"] and t not in chosen]:
            notes.append(
                f"The labels are from the table {avp.listing(chosen)}, not {avp.listing(others)}; "
                "audformat.tables chooses."
            )
        return avp.Corpus(name, tuple(clips), notes=tuple(notes))

    def _choose(self, header: Path, tables: dict[str, Any], label: str) -> list[str]:
        holding = [name for name, table in tables.items() if label in table["columns"]]
        for name in self.tables:
            if name not in holding:
                raise avp.unknown(f"table with the column {label}:", name, holding)
        if self.tables or len(holding) == 1:
            return list(self.tables) or holding
        # One table for each split is the whole database; anything else is a choice of labels.
        splits = [tables[name].get("split_id") for name in holding]
        if all(splits) and len(set(splits)) == len(splits):
            return holding
        if label in holding:
            return [label]
        choice = f"choose among {avp.listing(holding)} with audformat.tables"
        raise avp.BadFileError(header, f"several tables have the column '{label}'; {choice}")


def _column(chosen: str | None, usual: tuple[str, ...], columns: list[str]) -> str | None:
    if chosen and chosen not in columns:
        raise avp.unknown("column", chosen, columns)
    return chosen or next((name for name in usual if name in columns), None)


def _read_header(path: Path) -> tuple[str, dict[str, Any]]:
    import yaml

    try:
        # BaseLoader keeps every name as text: a table may be called 2020 or no.
        header = yaml.load(avp.read_text(path), yaml.BaseLoader)
        tables = {
            name: {**table, "columns": list(table.get("columns") or ())}
            for name, table in header["tables"].items()
        }
        return str(header["name"]), tables
    except (yaml.YAMLError, RecursionError, KeyError, TypeError, AttributeError) as error:
        raise avp.BadFileError(path, f"it is not an audformat header ({error})") from None


def _rows(header: Path, name: str) -> Iterator[tuple[Key, dict[str, str]]]:
    stored = [header.parent / f"{header.stem}.{name}{suffix}" for suffix in (".csv", ".parquet")]
    path = next((path for path in stored if path.is_file()), None)
    if path is None:
        raise avp.BadFileError(header, f"its table '{name}' is not saved as CSV or Parquet")
    with avp.open_table(path, ("file", "start", "end")) as table:
        rows = table.all_rows(avp.MAX_CLIPS)
    file, start, end = (table.find(column) for column in ("file", "start", "end"))
    if file is None:
        raise avp.BadFileError(path, "it has no 'file' column")
    named = [(n, i) for i, n in enumerate(table.header) if i not in (file, start, end)]
    for (_, cells), (first, last) in zip(rows, table.spans(rows, start, end), strict=True):
        yield (slashed(cells[file]), first or None, last), {n: cells[i] for n, i in named}
