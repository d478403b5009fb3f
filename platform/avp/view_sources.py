"""Where a view comes from: an extractor, a file of frames for each clip, or one table."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

from avp.clips import Clip
from avp.contracts.features import Extractor
from avp.errors import BadFileError
from avp.media import Media
from avp.precomputed import column_names, column_order, read_frames
from avp.views import Rows


@dataclass(frozen=True)
class FrameFiles(Extractor):
    """The frames in each clip's ``features.NAME`` file."""

    name: ClassVar[str] = "precomputed"
    view: str = ""
    names: tuple[str, ...] = ()
    """The columns that every file must have, in the order to give them."""

    @classmethod
    def like(cls, view: str, clips: Sequence[Clip]) -> FrameFiles:
        """With the columns of the first readable file among these clips'."""
        for clip in clips:
            with contextlib.suppress(KeyError, BadFileError):
                return cls(view, column_names(clip.features[view]))
        return cls(view)

    def extract(self, media: Media) -> Rows:
        path = media.clip.features[self.view]
        values, times = read_frames(path, media.clip.start, media.clip.end)
        return Rows(values[:, column_order(path, self.names)], times)

    def columns(self) -> list[str] | None:
        return list(self.names) if all(self.names) else None


@dataclass(frozen=True)
class ViewFile:
    """A table with a row for each clip, as ``--view-file`` names."""

    path: str
    names: tuple[str, ...] = ()
    """The columns that it must have, in the order to give them."""

    @classmethod
    def at(cls, path: str) -> ViewFile:
        """With the file's own columns."""
        return cls(path, column_names(path))

    def columns(self) -> list[str] | None:
        return list(self.names) if all(self.names) else None


ViewSource: TypeAlias = Extractor | ViewFile
