"""The checks of predictors, made of the classifier and of the regressor, where each exists."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from avp.arrays import Floats, Ints
from avp.contracts.learning import Predictor
from avp.errors import InputError
from avp.testing.components import ComponentChecks
from avp.testing.expectations import ROUNDING, expect, expect_same, left_unchanged, reloaded
from avp.testing.synthetic import synthetic_views

LEAST_ACCURACY = 0.7
_ROWS = 240
_SEED = 1


@dataclass(frozen=True, eq=False)
class _Task:
    """An unfitted estimator, and what it is to learn."""

    role: str
    estimator: Any
    rows: Floats
    targets: Floats | Ints

    def fitted(self) -> Any:
        # Strategies do not rely on what fit returns.
        self.estimator.fit(self.rows, self.targets)
        return self.estimator


class PredictorChecks(ComponentChecks[Predictor]):
    def check_shapes(self) -> None:
        for task in self._tasks():
            estimator = task.fitted()
            shape, wanted = np.shape(estimator.predict(task.rows)), task.targets.shape
            expect(shape == wanted, f"the {task.role} must predict {wanted}, not {shape}")
            if task.role == "classifier":
                classes = list(getattr(estimator, "classes_", ()))
                expect(classes == [0, 1], "a fitted classifier needs classes_, in order")
            _expect_finite(estimator, task.rows, "ordinary rows")

    def check_determinism(self) -> None:
        for first, second in zip(self._tasks(), self._tasks(), strict=True):
            results = (_outputs(task.fitted(), task.rows) for task in (first, second))
            expect_same(next(results), next(results), "two fits with one seed differ")

    def check_order_invariance(self) -> None:
        some = np.array([7, 2, 4])
        for task in self._tasks():
            estimator = task.fitted()
            whole = [output[some] for output in _outputs(estimator, task.rows)]
            part = _outputs(estimator, task.rows[some])
            expect_same(whole, part, "a row's prediction depends on other rows", ROUNDING)

    def check_three_classes(self) -> None:
        for task in self._tasks(classes=3):
            predicted = task.fitted().predict(task.rows)
            if task.role == "classifier":
                right = np.mean(predicted == task.targets)
                expect(right >= LEAST_ACCURACY, f"it gets {right:.0%} of three easy classes right")
            else:
                error = np.mean((predicted - task.targets) ** 2)
                expect(error < task.targets.var() / 2, "the regressor learns little of an easy map")

    def check_silence(self) -> None:
        for task in self._tasks():
            task.rows[:, 0] = 0
            _expect_finite(task.fitted(), np.zeros_like(task.rows), "a constant column")

    def check_one_label_each(self) -> None:
        for task in self._tasks():
            task.estimator.fit(task.rows[:2], task.targets[:2])
            _expect_finite(task.estimator, task.rows, "one row for each class")

    def check_input_unchanged(self) -> None:
        for task in self._tasks():
            with left_unchanged([task.rows, task.targets]):
                _outputs(task.fitted(), task.rows)

    def check_saving(self) -> None:
        for task in self._tasks():
            estimator = task.fitted()
            before, after = (_outputs(e, task.rows) for e in (estimator, reloaded(estimator)))
            expect_same(before, after, f"the {task.role} differs once loaded")

    def _tasks(self, classes: int = 2) -> Iterator[_Task]:
        found = False
        for role in ("classifier", "regressor"):
            estimator = None
            with contextlib.suppress(InputError):
                estimator = getattr(self.component, role)(_SEED)
            if estimator is not None:
                data, found = synthetic_views(_ROWS, classes, frames=False), True
                rows, other = (_standard(view.values) for view in data.views.values())
                yield _Task(role, estimator, rows, data.labels if role == "classifier" else other)
        expect(found, "it builds neither a classifier nor a regressor")


def _standard(values: Floats) -> Floats:
    scaled: Floats = (values - values.mean(axis=0)) / values.std(axis=0)
    return scaled


def _outputs(estimator: Any, rows: Floats) -> list[Floats]:
    methods = (
        m for m in ("predict", "predict_proba", "decision_function") if hasattr(estimator, m)
    )
    return [np.asarray(getattr(estimator, method)(rows)) for method in methods]


def _expect_finite(estimator: Any, rows: Floats, given: str) -> None:
    finite = all(np.isfinite(output).all() for output in _outputs(estimator, rows))
    expect(finite, f"given {given}, it predicts NaN or infinite values")
