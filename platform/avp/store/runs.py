"""A stored run, as plain values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Run:
    """As much of a run as listing and comparing need."""

    id: int
    name: str
    status: str
    """running, finished, failed, interrupted or lost."""
    batch: int
    """The runs that one command started share this."""
    items: int
    """How many distinct clips were scored."""
    repeats: int
    metrics: Mapping[str, float]
    """Means over repeats."""
    spread: Mapping[str, float]
    """Sample standard deviations over repeats; empty with one repeat."""
    settings: Mapping[str, Any]
    data_hash: str
    folds_hash: str
    synthetic: bool
    subject_independent: bool
    transductive: bool

    @property
    def marks(self) -> list[str]:
        """What a reader must know to judge the result. Every output shows them."""
        applies = {
            "synthetic": self.synthetic,
            "not subject-independent": not self.subject_independent,
            "transductive": self.transductive,
        }
        return [mark for mark, holds in applies.items() if holds]

    @property
    def has_control(self) -> bool:
        """Whether the same learner was also scored without the unlabelled clips."""
        return "control.uar" in self.metrics

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "normalize": self.settings.get("normalize")}


@dataclass(frozen=True)
class RunSummary(Run):
    """A run with its provenance. ``RunRecord`` describes the fields that the two share."""

    message: str | None
    """Why it failed or stopped."""
    started_at: datetime
    """In UTC."""
    ended_at: datetime | None
    recipe: str | None
    sweep_keys: Sequence[str]
    classes: Sequence[str]
    notes: Sequence[str]
    planned_trials: int
    finished_trials: int
    config: Mapping[str, Any]
    versions: Mapping[str, str]
    components: Mapping[str, str]
    skipped: Mapping[str, str]

    def to_json(self) -> dict[str, Any]:
        return {
            key: f"{value:%Y-%m-%dT%H:%M:%SZ}" if isinstance(value, datetime) else value
            for key, value in super().to_json().items()
        }
