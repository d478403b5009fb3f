"""The contracts of predictors and fusion strategies."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from avp.contracts.component import Component
from avp.contracts.state import State
from avp.errors import InputError

if TYPE_CHECKING:
    from avp.arrays import Floats, Ints
    from avp.views import Samples, View


@dataclass(frozen=True)
class Predictor(Component):
    """Builds unfitted scikit-learn estimators. Override either method, or both."""

    kind: ClassVar[str] = "predictor"

    def classifier(self, seed: int) -> Any:
        raise InputError(f"The predictor '{self.name}' has no classifier, which this fusion needs.")

    def regressor(self, seed: int) -> Any:
        raise InputError(f"The predictor '{self.name}' has no regressor, which this fusion needs.")


@dataclass(frozen=True, eq=False)
class Scores:
    """A model's verdict on some clips. Higher is likelier, on the scale of log probabilities."""

    clips: Floats
    """``(clips, classes)``."""
    frames: View | None = None
    """A score for each class in each frame, with the frames' times, if the strategy has them."""
    parts: Mapping[str, Floats] = field(default_factory=dict)
    """Other ``(clips, classes)`` verdicts to evaluate, logged as ``NAME.uar``: ``control`` for
    the labels-only model, and ``view.NAME`` for one view alone."""


class Trace:
    """Where a strategy reports its progress. Nothing comes back out of it."""

    def log(self, name: str, step: float, values: Mapping[str, float]) -> None:
        """Add a point to each of the curves ``values`` of the plot ``name``."""

    def adopt(self, step: int, clips: Ints, labels: Ints) -> None:
        """Report the labels given to pool clips in one round; the runner counts the right ones."""


@dataclass(frozen=True, eq=False)
class Training:
    """All that a strategy may learn from. The clips are shuffled."""

    labelled: Samples
    labels: Ints
    """From 0 to ``classes - 1``; each occurs at least once."""
    classes: int
    pool: Samples
    """The unlabelled clips, of which there may be none."""
    predictors: Mapping[str, Predictor]
    """The predictor chosen for each view."""
    seed: int
    trace: Trace


class FittedFusion(State, ABC):
    """What a strategy learned."""

    @abstractmethod
    def score(self, samples: Samples) -> Scores:
        """Score each clip on its own: the others must not affect it."""

    def score_pool(self, pool: Samples) -> Scores:
        """Score the very pool that it was fitted with, in the same order."""
        return self.score(pool)


@dataclass(frozen=True)
class Fusion(Component, ABC):
    """A way to learn classes from one or more views."""

    kind: ClassVar[str] = "fusion"
    views: ClassVar[tuple[str, ...]] = ("mfcc", "face")
    """The views to use when none are named."""
    semi_supervised: ClassVar[bool] = False
    """If true, it learns from the pool, and its scores have a ``control`` part."""
    regresses: ClassVar[bool] = False
    """If true, a predictor with no regressor is refused before anything runs."""

    def default_predictor(self, view: str) -> str | None:
        """The predictor for a view when none is named; ``None`` if the strategy takes none."""
        return None

    def check_views(self, views: Sequence[str]) -> None:
        """Raise ``InputError`` if it cannot work with these views, before anything runs."""

    @abstractmethod
    def fit(self, training: Training) -> FittedFusion: ...
