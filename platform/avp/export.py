"""Compute views without running an experiment, and write them for other tools."""

from __future__ import annotations

import gzip
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from avp.arrays import Floats
from avp.assembly import settings_for
from avp.clips import Clip
from avp.config import Config
from avp.errors import InputError, listing, unknown
from avp.extraction import extract_views
from avp.media import stream_files
from avp.outputs import check_output, writing
from avp.progress import SILENT, Progress
from avp.registry import installed
from avp.selection import Sources, configure, select
from avp.spreadsheet import write_csv
from avp.view_sources import FrameFiles, ViewFile, ViewSource
from avp.views import View
from avp.workers import Workers

FORMATS = (".csv", ".csv.gz", ".npz")


@dataclass(frozen=True, eq=False)
class Export:
    """Views as their extractors give them, before any transform that a fold would fit."""

    clips: tuple[Clip, ...]
    views: Mapping[str, View]
    columns: Mapping[str, Sequence[str]]
    skipped: Mapping[str, str]
    """The cause for each clip left out, by id."""
    notes: tuple[str, ...]

    def save(self, path: str | Path) -> None:
        """Write a ``.csv``, ``.csv.gz`` or ``.npz`` file."""
        suffix = _format(path)
        if suffix != ".npz" and len(self.views) > 1 and not self._one_row_each:
            raise InputError(
                f"The views {listing(self.views)} have different rows, so they cannot share a "
                "table. Export one at a time, or all to an .npz file."
            )
        check_output(Path(path))
        with writing(Path(path)) as partial:
            if suffix == ".npz":
                with partial.open("wb") as archive:
                    np.savez(archive, **self._arrays())
            else:
                opener: Any = open if suffix == ".csv" else gzip.open
                with opener(partial, "wt", encoding="utf-8", newline="") as file:
                    write_csv(file, self._header(), self._rows())

    @property
    def _one_row_each(self) -> bool:
        return all(view.is_per_clip for view in self.views.values())

    def _arrays(self) -> dict[str, Any]:
        arrays: dict[str, Any] = {
            field: np.array([getattr(clip, field) or "" for clip in self.clips])
            for field in ("id", "label", "subject")
        }
        for name, view in self.views.items():
            arrays |= {name: view.values, f"{name}.offsets": view.offsets}
            arrays[f"{name}.columns"] = np.array(self.columns[name])
            if view.times is not None:
                arrays[f"{name}.times"] = view.times
        return arrays

    def _header(self) -> list[str]:
        timed = any(view.times is not None for view in self.views.values())
        names = [
            f"{view}.{column}" if len(self.views) > 1 else column
            for view, columns in self.columns.items()
            for column in columns
        ]
        return ["id", "label", "subject", *["timestamp"] * timed, *names]

    def _rows(self) -> Iterator[list[object]]:
        for index, clip in enumerate(self.clips):
            parts = [view.clip(index) for view in self.views.values()]
            clock = [rows.times[:, None] for rows in parts if rows.times is not None]
            for row in np.hstack([*clock, *(rows.values for rows in parts)]):
                yield [clip.id, clip.label, clip.subject, *_cells(row)]


def features(
    data: Sources,
    output: str | Path | None = None,
    *,
    jobs: int | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> Export:
    """Do what ``avp features`` does: compute ``views`` of a source, and write any ``output``.

    The other ``options`` are ``view_files``, ``classes``, ``label_map``, ``filters``, ``skip_bad``
    and ``settings``. With no view named, it is ``mfcc``, or else whatever the data has.
    """
    if output is not None:
        _format(output)
        check_output(Path(output))
    config = configure(data, options, "views", "view_files", "view_file", "skip_bad")
    registry = installed()
    named = [
        view for view in config.views or ("mfcc", "face") if view in registry.names("extractor")
    ]
    dataset = select(config, [registry.get("extractor", view) for view in named])
    sources = _sources(config, dataset.clips)
    with Workers(jobs) as workers:
        found = extract_views(
            dataset.clips, sources, workers, skip_bad=config.skip_bad, progress=progress
        )
    views = found.views()
    columns = {}
    for name, source in sources.items():
        known = source.columns()
        columns[name] = known or [f"{name}_{index}" for index in range(views[name].dim)]
    export = Export(found.clips, views, columns, found.skipped, dataset.notes + found.notes)
    if output is not None:
        export.save(output)
    return export


def _sources(config: Config, clips: Sequence[Clip]) -> dict[str, ViewSource]:
    registry = installed()
    sources: dict[str, ViewSource] = {
        v: FrameFiles.like(v, clips) for v in {v for c in clips for v in c.features}
    }
    sources |= {name: ViewFile.at(path) for name, path in config.view_files.items()}
    views = (*config.views, *config.view_files) or tuple(sources)
    if not views:
        views = ("mfcc",) if any(stream_files(clip, "audio") for clip in clips) else ("face",)
    for view in (view for view in views if view not in sources):
        if view not in registry.names("extractor"):
            error = unknown("view", view, [*sources, *registry.names("extractor")])
            raise InputError(f"{error}{registry.broken_report()}")
        extractor = registry.get("extractor", view)
        sources[view] = extractor.from_settings(settings_for(config, [extractor]))
    return {view: sources[view] for view in views}


def _format(path: str | Path) -> str:
    for suffix in FORMATS:
        if str(path).lower().endswith(suffix):
            return suffix
    raise InputError(f"{path}: the name must end in one of {listing(FORMATS)}.")


def _cells(row: Floats) -> list[object]:
    """float32 scalars print as the shortest text that reads back the same; NaN is left empty."""
    return [None if value != value else value for value in row]
