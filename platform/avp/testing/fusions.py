"""The checks of fusion strategies, each with its default predictors."""

import contextlib
import dataclasses
from collections.abc import Sequence

import numpy as np

from avp.arrays import Ints
from avp.assembly import predictor_class
from avp.contracts.learning import FittedFusion, Fusion, Scores, Trace, Training
from avp.errors import InputError
from avp.testing.components import ComponentChecks
from avp.testing.expectations import (
    ROUNDING,
    ConformanceError,
    expect,
    expect_same,
    left_unchanged,
    reloaded,
)
from avp.testing.predictors import LEAST_ACCURACY
from avp.testing.synthetic import synthetic_views
from avp.testing.transforms import awkward
from avp.views import Samples, View

_LABELLED, _POOL, _TEST = 24, 6, 18


class FusionChecks(ComponentChecks[Fusion]):
    """The example names the views to make. By default they are the strategy's first two."""

    def check_shapes(self) -> None:
        training, test = self._training(), self._clips(_TEST, seed=2)[0]
        fitted = self._fit(training)
        for samples, scores in (
            (test, fitted.score(test)),
            (training.pool, fitted.score_pool(training.pool)),
        ):
            _expect_valid(scores, len(samples), 2)
            has_control = "control" in scores.parts or not self.component.semi_supervised
            expect(has_control, "a semi-supervised strategy's scores need a 'control' part")

    def check_determinism(self) -> None:
        test = self._clips(_TEST, seed=2)[0]
        first, second = (self._fit(self._training()).score(test) for _ in range(2))
        expect_same(first, second, "two fits with one seed differ")

    def check_order_invariance(self) -> None:
        fitted, test = self._fit(self._training()), self._clips(_TEST, seed=2)[0]
        some = np.array([7, 2, 4])
        whole, part = fitted.score(test).clips[some], fitted.score(test.take(some)).clips
        expect_same(whole, part, "a clip's score depends on other test clips", 10 * ROUNDING)

    def check_three_classes(self) -> None:
        self._expect_learning(self._training(classes=3))

    def check_empty_pool(self) -> None:
        training = self._training()
        self._expect_learning(dataclasses.replace(training, pool=training.pool.part(slice(0, 0))))

    def check_one_row_per_clip(self) -> None:
        # A strategy that needs frames may say so.
        with contextlib.suppress(InputError):
            self._expect_learning(self._training(frames=False), frames=False)

    def check_one_label_each(self) -> None:
        training = self._training()
        few = training.labelled.part(slice(0, 2))
        fitted = self._fit(dataclasses.replace(training, labelled=few, labels=training.labels[:2]))
        _expect_valid(fitted.score(training.pool), _POOL, 2)

    def check_silence(self) -> None:
        training, test = self._training(), self._clips(_TEST, seed=2)[0]
        for name, view in test.views.items():
            view.values[:] = 0
            for samples in (training.labelled, training.pool):
                samples.views[name].values[:, 0] = 0
        _expect_valid(self._fit(training).score(test), _TEST, 2)

    def check_short_clip(self) -> None:
        """Clips with one row, with none, and with a gap."""
        training = self._training()
        labelled, pool = (
            Samples({name: awkward(view) for name, view in s.views.items()}, s.subjects)
            for s in (training.labelled, training.pool)
        )
        fitted = self._fit(dataclasses.replace(training, labelled=labelled, pool=pool))
        _expect_valid(fitted.score(pool), _POOL, 2)
        _expect_valid(fitted.score(pool.part(slice(1, 2))), 1, 2)

    def check_input_unchanged(self) -> None:
        training, test = self._training(), self._clips(_TEST, seed=2)[0]
        with left_unchanged([training.labelled, training.labels, training.pool, test]):
            self._fit(training).score(test)

    def check_saving(self) -> None:
        fitted, test = self._fit(self._training()), self._clips(_TEST, seed=2)[0]
        expect_same(fitted.score(test), reloaded(fitted).score(test), "it differs once loaded")

    def _names(self) -> Sequence[str]:
        own = self.component.views
        for names in [self.example] if self.example else [own[:2], own[:1], own]:
            with contextlib.suppress(InputError):
                self.component.check_views(names)
                return list(names)
        raise ConformanceError("check_views refuses the strategy's own views")

    def _clips(
        self, count: int, *, seed: int, classes: int = 2, frames: bool = True
    ) -> tuple[Samples, Ints]:
        data = synthetic_views(count, classes, names=self._names(), frames=frames, seed=seed)
        return Samples(data.views, data.subjects), data.labels

    def _training(self, *, classes: int = 2, frames: bool = True) -> Training:
        labelled, labels = self._clips(_LABELLED, seed=0, classes=classes, frames=frames)
        pool = self._clips(_POOL, seed=1, classes=classes, frames=frames)[0]
        defaults = {view: self.component.default_predictor(view) for view in labelled.views}
        predictors = {view: predictor_class(name)() for view, name in defaults.items() if name}
        return Training(labelled, labels, classes, pool, predictors, seed=1, trace=Trace())

    def _fit(self, training: Training) -> FittedFusion:
        fitted = self.component.fit(training)
        expect(isinstance(fitted, FittedFusion), "fit must return an avp.FittedFusion")
        return fitted

    def _expect_learning(self, training: Training, *, frames: bool = True) -> None:
        test, truth = self._clips(_TEST, seed=2, classes=training.classes, frames=frames)
        scores = self._fit(training).score(test)
        _expect_valid(scores, _TEST, training.classes)
        right = np.mean(scores.clips.argmax(axis=1) == truth)
        expect(right >= LEAST_ACCURACY, f"it gets {right:.0%} of easy clips right")


def _expect_valid(scores: Scores, clips: int, classes: int) -> None:
    expect(isinstance(scores, Scores), "score must return avp.Scores")
    for name, values in {"clips": scores.clips, **scores.parts}.items():
        shape = np.shape(values)
        expect(shape == (clips, classes), f"'{name}' must be {(clips, classes)}, not {shape}")
        expect(np.isfinite(values).all(), f"'{name}' has scores that are NaN or infinite")
    if (frames := scores.frames) is not None:
        fits = isinstance(frames, View) and (len(frames), frames.dim) == (clips, classes)
        expect(fits and frames.times is not None, "frames need times, and a column for each class")
