"""The result of checking a corpus."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from avp.checking.confounds import Confound
from avp.errors import listing


@dataclass(frozen=True)
class Group:
    """The clips of one class, or the unlabelled ones."""

    label: str | None
    clips: int
    subjects: int
    seconds: float | None
    shortest: float | None
    median: float | None
    longest: float | None


@dataclass(frozen=True)
class BadFile:
    file: str
    cause: str
    clips: list[str]


@dataclass(frozen=True)
class Findings:
    """What ``check`` found. Clips are named by id, and lengths are in seconds."""

    name: str
    synthetic: bool
    clips: int
    classes: list[Group]
    subjects: dict[str, dict[str, int]]
    """Each subject's number of clips by class, with unlabelled ones under ``""``."""
    without_subject: int
    sample_rates: dict[int, int]
    bad_files: list[BadFile]
    silent: list[str]
    length_mismatches: dict[str, tuple[float, float]]
    """The lengths of the audio and of the video or track, where they differ."""
    lost_faces: dict[str, float]
    """The share of frames without the face, where there are any."""
    several_faces: list[str]
    duplicates: list[list[str]]
    subjects_in_several_folds: dict[str, list[str]]
    subjects_with_one_class: dict[str, str]
    confounds: list[Confound]
    notes: list[str]

    @property
    def warnings(self) -> list[str]:
        """A sentence for each thing that would inflate a result."""
        found = [
            f"{c.feature.capitalize()} alone predicts the label with a UAR of {c.uar:.1%} "
            f"(chance: {c.chance:.1%})."
            for c in self.confounds
            if c.suspect
        ]
        if self.duplicates:
            extra = sum(len(group) - 1 for group in self.duplicates)
            found.append(f"Clips that repeat another's recording: {extra}.")
        if names := self.subjects_in_several_folds:
            found.append(f"Subjects in several folds: {listing(names)}.")
        if alone := self.subjects_with_one_class:
            found.append(f"Subjects with one class, so that who it is tells it: {listing(alone)}.")
        if self.without_subject:
            found.append(
                f"Labelled clips with no subject: {self.without_subject}. "
                "Results will not be subject-independent."
            )
        return found

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self) | {"warnings": self.warnings}
