"""The fusion strategies as a scikit-learn classifier of arrays, with no files and no database."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from avp.arrays import Floats, Ints
from avp.assembly import assemble
from avp.calibration import probabilities
from avp.clips import Clip
from avp.config import Config, flatten
from avp.contracts.features import Normalization
from avp.dataset import UNLABELLED
from avp.errors import InputError, listing
from avp.in_memory import ViewLike, as_samples, known
from avp.model import Method
from avp.views import Samples, View
from avp.workers import Workers


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Any installed fusion strategy, fitted to views that you have computed yourself.

    The arguments mean what the flags of ``avp run`` do. ``predictor`` is a name, or one for each
    view. ``frame_rates`` gives the frames per second of the views whose rows are frames.

    After ``fit``, ``classes_`` orders the columns of the scores, ``transduction_`` has a label
    for every training clip, unlabelled ones included, and ``config_`` holds every setting.
    """

    def __init__(
        self,
        fusion: str = "prediction",
        *,
        predictor: str | Mapping[str, str] | None = None,
        normalize: Normalization = "train",
        transforms: Mapping[str, Sequence[str]] | None = None,
        settings: Mapping[str, Any] | None = None,
        frame_rates: Mapping[str, float] | None = None,
        seed: int = 0,
        jobs: int | None = None,
    ) -> None:
        self.fusion = fusion
        self.predictor = predictor
        self.normalize = normalize
        self.transforms = transforms
        self.settings = settings
        self.frame_rates = frame_rates
        self.seed = seed
        self.jobs = jobs

    def fit(
        self,
        views: Mapping[str, ViewLike],
        labels: Sequence[Any],
        subjects: Sequence[Any] | None = None,
    ) -> Self:
        """Learn from clips, whose label is ``None`` if unknown. Raises ``InputError``."""
        samples = self._samples(views, subjects)
        classes, codes = _encode(labels, len(samples))
        config, method = self._assemble(list(samples.views))
        shuffled = np.random.default_rng(config.seed).permutation(len(samples))
        labelled, unlabelled = (shuffled[(codes[shuffled] == UNLABELLED) == u] for u in (0, 1))

        def learn(ordered: Samples) -> Any:
            return method.fit(ordered, codes[labelled], len(classes), config.seed)

        # As in a trial, so that the result does not depend on the number of cores.
        with Workers(self.jobs) as workers:
            ordered = samples.take(np.concatenate([labelled, unlabelled]))
            [(_, (model, pool))] = workers.map(learn, [ordered], 1)
        if len(pool):
            codes[unlabelled] = model.score_pool(pool).clips.argmax(axis=1)
        self.model_, self.config_, self.classes_ = model, config, classes
        self.transduction_ = classes[codes]
        self._layout = {name: _layout(view) for name, view in samples.views.items()}
        return self

    def decision_function(
        self, views: Mapping[str, ViewLike], subjects: Sequence[Any] | None = None
    ) -> Floats:
        """The strategy's own ``(clips, classes)`` scores; higher is likelier."""
        check_is_fitted(self)
        samples = self._samples(views, subjects)
        for name, expected in self._layout.items():
            found = _layout(samples.views[name]) if name in samples.views else "is missing"
            if found != expected:
                raise InputError(f"The view '{name}' {found}; in training it {expected}.")
        scores: Floats = self.model_.score(samples).clips
        return scores

    def predict_proba(
        self, views: Mapping[str, ViewLike], subjects: Sequence[Any] | None = None
    ) -> Floats:
        """``(clips, classes)`` shares that sum to 1, as ``avp run`` logs them."""
        return probabilities(self.decision_function(views, subjects))

    def predict(
        self, views: Mapping[str, ViewLike], subjects: Sequence[Any] | None = None
    ) -> NDArray[Any]:
        """Each clip's label."""
        best = self.decision_function(views, subjects).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[best]
        return labels

    def _samples(self, views: Mapping[str, ViewLike], subjects: Sequence[Any] | None) -> Samples:
        if self.normalize == "subject" and subjects is None:
            raise InputError("normalize='subject' needs each clip's subject: pass subjects.")
        return as_samples(views, subjects, self.frame_rates or {})

    def _assemble(self, views: Sequence[str]) -> tuple[Config, Method]:
        tables = flatten({
            "predictor": self.predictor or {},
            "transforms": self.transforms or {},
            "settings": self.settings or {},
        })  # fmt: skip
        config = Config.from_dict(
            {"fusion": self.fusion, "views": views, "normalize": self.normalize, "seed": self.seed}
            | tables
        )
        # Marked as precomputed, a view is not mistaken for the extractor of the same name.
        assembly = assemble(config, [Clip("arrays", features=dict.fromkeys(config.views, ""))])
        if unused := sorted(tables.keys() - assembly.used):
            raise InputError(
                f"{listing(unused)} would have no effect on the fusion '{self.fusion}' with the "
                f"views {listing(views)}."
            )
        return assembly.config, assembly.method


def _encode(labels: Sequence[Any], clips: int) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, and each clip's position in them or ``UNLABELLED``."""
    given = [known(label) for label in labels]
    if len(given) != clips:
        raise InputError(f"There are {clips} clips but {len(given)} labels.")
    try:
        classes = sorted(set(given) - {None})
    except TypeError:
        raise InputError("Labels must be all text or all numbers, with None for unknown.") from None
    if len(classes) < 2:
        raise InputError(f"At least two classes are needed, but the labels hold {len(classes)}.")
    codes = {name: code for code, name in enumerate(classes)}
    return np.array(classes), np.array([codes.get(label, UNLABELLED) for label in given])


def _layout(view: View) -> str:
    return f"has {view.dim} columns {'without' if view.times is None else 'with'} times"
