"""Clips and corpora: what every reader produces."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Clip:
    """One stretch of behaviour to classify. Paths are absolute, and times are in seconds."""

    id: str
    """Unique in its corpus, and the same wherever the corpus is stored."""
    audio: str | None = None
    video: str | None = None
    landmarks: str | None = None
    start: float | None = None
    end: float | None = None
    label: str | None = None
    """``None`` for an unlabelled clip."""
    subject: str | None = None
    fold: str | None = None
    features: Mapping[str, str] = field(default_factory=dict)
    """For each precomputed view, the file that holds this clip's frames."""
    meta: Mapping[str, str] = field(default_factory=dict)

    @property
    def file(self) -> str | None:
        """The audio file, else the video, else the landmark table."""
        return self.audio or self.video or self.landmarks

    @property
    def place(self) -> tuple[str, float]:
        """Sorting by this keeps the spans of one file together, so that it is opened once."""
        return self.file or "", self.start or 0.0


@dataclass(frozen=True)
class Corpus:
    """The clips of one source."""

    name: str
    clips: tuple[Clip, ...]
    synthetic: bool = False
    notes: tuple[str, ...] = ()
    """What the user should know about the reading, such as what was left out."""
