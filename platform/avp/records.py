"""What the runner hands to the store: plain values, with no SQL and no numpy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class ClipRecord(NamedTuple):
    """One clip of a run's data. Predictions refer to it by its position."""

    id: str
    label: str | None
    subject: str | None
    media: str | None
    """The audio file, else the video, else the landmark table."""
    start: float | None
    end: float | None


@dataclass(frozen=True)
class RunRecord:
    """All that is known of a run before it starts."""

    name: str
    config: Mapping[str, Any]
    """The resolved configuration, as JSON; ``Config.from_dict`` restores it."""
    settings: Mapping[str, Any]
    """The same, flat: ``fusion``, ``views``, ``normalize``, ``prediction.w`` and so on. Lists
    are comma-separated text, and ``data`` and ``test_data`` are short names."""
    key: str
    """A hash of all that decides the result; ``--resume`` looks runs up by it."""
    data_hash: str
    """Of the clips' ids, labels, subjects, spans and media content, whichever views are used."""
    folds_hash: str
    classes: Sequence[str]
    clips: Sequence[ClipRecord]
    trials: int
    """How many are planned: repeats times folds."""
    versions: Mapping[str, str]
    """Of Python, avp, the main libraries and each plugin package used."""
    components: Mapping[str, str]
    """``fusion.prediction`` to ``avp-platform 0.1.0``, for each component used."""
    synthetic: bool
    subject_independent: bool
    transductive: bool
    notes: Sequence[str]
    """Sentences to show with the result, such as a default label budget."""
    skipped: Mapping[str, str]
    """The cause for each clip that ``--skip-bad`` left out, by id."""


class Prediction(NamedTuple):
    clip: int
    """A position in ``RunRecord.clips``."""
    predicted: int
    """A position in ``RunRecord.classes``."""
    scores: Sequence[float]
    """One for each class, summing to 1."""
    parts: Mapping[str, int]
    """The class predicted by the control and by each view alone."""


class TracePoint(NamedTuple):
    """A point of the curve ``key`` in the plot ``name``.

    The built-in plots are ``weight_curve`` (step: w; keys ``uar`` and ``accuracy``),
    ``view_weights`` (step: round; a key for each view), and ``adopted`` and ``adopted_right``
    (step: round; a key for each class).
    """

    name: str
    step: float
    key: str
    value: float


class FrameScores(NamedTuple):
    """The per-frame class scores of a misclassified clip; higher is likelier."""

    clip: int
    times: Sequence[float]
    scores: Sequence[Sequence[float]]
    """For each frame, one for each class. For ``prediction`` they are negated errors."""


@dataclass(frozen=True)
class TrialRecord:
    """One finished repeat of one fold."""

    repeat: int
    fold: str
    seed: int
    seconds: float
    predictions: Sequence[Prediction]
    traces: Sequence[TracePoint]
    frames: Sequence[FrameScores]
    """Only for the few most confident errors of the first repeat."""
