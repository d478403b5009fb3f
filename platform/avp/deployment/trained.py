"""A trained model: all that it takes to go from a clip's media to class probabilities."""

from __future__ import annotations

import contextlib
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from avp.arrays import Floats
from avp.calibration import probabilities
from avp.contracts.features import Extractor
from avp.contracts.state import State
from avp.deployment.archive import INDEX, load_state, save_state
from avp.errors import BadFileError
from avp.model import Model
from avp.outputs import holds_something
from avp.view_sources import FrameFiles
from avp.views import Samples

UNCALIBRATED = "There were too few labels to cross-validate, so probabilities are not calibrated."


@dataclass(frozen=True)
class Validation(State):
    """A cross-validated result; a model's is that of each clip alone, with no subject given."""

    uar: float
    accuracy: float
    clips: int
    folds: int
    subject_independent: bool


@dataclass(frozen=True, eq=False)
class TrainedModel(State):
    """What ``avp.train`` makes and a model file holds."""

    classes: Sequence[str]
    extractors: Mapping[str, Extractor | None]
    """By view; ``None`` for one that a view file supplies."""
    model: Model
    temperature: float
    frame_temperature: float | None
    """Calibrates a mean of frame scores; ``None`` if the strategy is not known to have any."""
    clip_seconds: float | None
    """The median length of the training clips, if they have media."""
    background: float | None
    """The power of the noise in the training clips, if it listens to them."""
    validation: Validation | None
    """``None`` if the corpus was too small for any; the probabilities are then not calibrated."""
    config: Mapping[str, Any]
    """The method's part of a ``Config``. It names no file of the training data."""
    versions: Mapping[str, str]
    data: str
    synthetic: bool
    labelled: int
    unlabelled: int
    notes: Sequence[str] = ()
    """What training found that its user should know. They may name files, so are not saved."""
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The features of each view that a view file supplies."""

    def probabilities(self, samples: Samples) -> Floats:
        """The calibrated ``(clips, classes)`` probabilities of extracted views."""
        return probabilities(self.model.score(samples).clips, self.temperature)

    @property
    def streams(self) -> set[str]:
        """Which of ``audio`` and ``face`` it reads."""
        computed = (e for e in self.extractors.values() if e and not isinstance(e, FrameFiles))
        return {stream for extractor in computed for stream in extractor.needs}

    @property
    def cautions(self) -> list[str]:
        """What goes with every result of this model."""
        applies = {
            "This model was trained on synthetic data.": self.synthetic,
            UNCALIBRATED: self.validation is None,
        }
        return [caution for caution, holds in applies.items() if holds]

    def save(self, path: str | Path) -> None:
        """Write the model file. It replaces another model, but no other kind of file."""
        check_model_output(Path(path))
        save_state(replace(self, notes=()), path)

    def to_json(self) -> dict[str, Any]:
        described = ("classes", "data", "synthetic", "labelled", "unlabelled", "config", "versions")
        return {
            **{name: getattr(self, name) for name in described},
            "single_clip": self.validation and vars(self.validation),
            "notes": [*self.cautions, *self.notes],
        }


def check_model_output(path: Path) -> None:
    """A model replaces only another model."""
    if holds_something(path):
        with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            if INDEX in archive.namelist():
                return
        raise BadFileError(path, "it exists and is not an avp model. Choose another name")


def load_model(path: str | Path) -> TrainedModel:
    """Open a model file. Raises ``BadFileError``, with the cause, if it cannot be used here."""
    model = load_state(path)
    if not isinstance(model, TrainedModel):
        raise BadFileError(path, "it holds no model from 'avp train'")
    return model


def as_model(model: TrainedModel | str | Path) -> TrainedModel:
    return model if isinstance(model, TrainedModel) else load_model(model)
