"""A method, and the model that fitting it gives: fitted transforms and a fitted strategy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from avp.arrays import Floats, Ints
from avp.contracts.features import FittedTransform, Normalization, Transform
from avp.contracts.learning import FittedFusion, Fusion, Predictor, Scores, Trace, Training
from avp.contracts.state import State
from avp.errors import AvpError, InputError
from avp.stock_predictor import StockPredictor
from avp.views import Samples

# The score of a class that had no training clip: no probability, yet finite.
_UNSEEN = -1e30


@dataclass(frozen=True, eq=False)
class Model(State):
    """Scores clips from their extracted views."""

    transforms: Mapping[str, Sequence[FittedTransform]]
    fusion: FittedFusion
    classes: int
    seen: Ints
    """The classes that had a training clip; the strategy knows only these."""

    def score(self, samples: Samples) -> Scores:
        return self._widen(self.fusion.score(self.transform(samples)), len(samples))

    def score_pool(self, pool: Samples) -> Scores:
        """Score the transformed pool that ``Method.fit`` returned."""
        return self._widen(self.fusion.score_pool(pool), len(pool))

    def transform(self, samples: Samples) -> Samples:
        views = {}
        for name, steps in self.transforms.items():
            views[name] = samples.views[name]
            for step in steps:
                views[name] = step.apply(views[name], samples.subjects)
        return Samples(views, samples.subjects)

    def _widen(self, scores: Scores, clips: int) -> Scores:
        expected = (clips, len(self.seen))
        if np.shape(scores.clips) != expected or np.isnan(scores.clips).any():
            raise AvpError(
                f"{type(self.fusion).__name__} must give {expected} scores with no NaN; "
                f"it gave {np.shape(scores.clips)}."
            )
        if len(self.seen) == self.classes:
            return scores

        def widen(values: Floats) -> Floats:
            wide = np.full((len(values), self.classes), _UNSEEN, dtype=values.dtype)
            wide[:, self.seen] = values
            return wide

        frames = scores.frames and replace(scores.frames, values=widen(scores.frames.values))
        return Scores(widen(scores.clips), frames, {k: widen(v) for k, v in scores.parts.items()})


@dataclass(frozen=True)
class Method:
    """The components that learn, with their settings."""

    fusion: Fusion
    predictors: Mapping[str, Predictor]
    transforms: Mapping[str, Sequence[Transform]]
    normalize: Normalization

    def fit(
        self, samples: Samples, labels: Ints, classes: int, seed: int, trace: Trace | None = None
    ) -> tuple[Model, Samples]:
        """Fit to ``samples``, of which the first ``len(labels)`` are labelled.

        Returns the model, and the remaining samples (the pool) as the strategy saw them.
        """
        views, subjects = {name: samples.views[name] for name in self.transforms}, samples.subjects
        del samples  # Each view's memory is freed as its transformed copy replaces it.
        fitted: dict[str, list[FittedTransform]] = {name: [] for name in views}
        for name, steps in self.transforms.items():
            for step in steps:
                fitted[name].append(step.fit(views[name], subjects, self.normalize))
                views[name] = fitted[name][-1].apply(views[name], subjects)
        ready = Samples(views, subjects)
        seen, compact = np.unique(labels, return_inverse=True)
        pool = ready.part(slice(len(labels), len(ready)))
        training = Training(
            labelled=ready.part(slice(0, len(labels))),
            labels=compact,
            classes=len(seen),
            pool=pool,
            predictors=self.predictors,
            seed=seed,
            trace=trace or Trace(),
        )
        try:
            return Model(fitted, self.fusion.fit(training), classes, seen), pool
        except ValueError as error:
            # An estimator that the user named refuses data in this way; from a plugin it is a bug.
            named = [p.name for p in self.predictors.values() if isinstance(p, StockPredictor)]
            if named and not isinstance(error, InputError):
                raise InputError(
                    f"{named[0]} cannot be fitted to these features: {error}"
                ) from error
            raise
