"""What the built-in estimators share: scikit-learn's interface around a fit and an output."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

import avp


class _Estimator(BaseEstimator, avp.State, ABC):  # type: ignore[misc]
    @abstractmethod
    def _outputs(self, rows: avp.Floats) -> avp.Floats:
        """``(rows, outputs)``: predicted values, or class scores."""

    def _apply(self, X: ArrayLike) -> avp.Floats:
        check_is_fitted(self, "n_features_in_")
        return self._outputs(validate_data(self, X, dtype=np.float32, reset=False))


class Regressor(MultiOutputMixin, RegressorMixin, _Estimator):  # type: ignore[misc]
    @abstractmethod
    def _learn(self, rows: avp.Floats, targets: avp.Floats) -> None: ...

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, targets = validate_data(
            self, X, y, dtype=np.float32, multi_output=True, y_numeric=True
        )
        self.flat_ = targets.ndim == 1
        self._learn(rows, targets.reshape(len(rows), -1).astype(np.float32, copy=False))
        return self

    def predict(self, X: ArrayLike) -> avp.Floats:
        outputs = self._apply(X).astype(np.float64)
        return outputs[:, 0] if self.flat_ else outputs


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Treats the classes as equally likely, however many rows each has, as UAR does."""

    @abstractmethod
    def _learn(self, rows: avp.Floats, labels: avp.Ints) -> None: ...

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, names = validate_data(self, X, y, dtype=np.float32)
        if names.dtype.kind not in "iub":
            check_classification_targets(names)
        self.classes_, labels = np.unique(names, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("A classifier needs two classes or more, but y has one class.")
        self._learn(rows, labels)
        return self

    def predict(self, X: ArrayLike) -> np.typing.NDArray[Any]:
        best = self._apply(X).argmax(axis=1)
        names: np.typing.NDArray[Any] = self.classes_[best]
        return names

    def predict_log_proba(self, X: ArrayLike) -> avp.Floats:
        scores = np.ascontiguousarray(self._apply(X).T)
        scores -= scores.max(axis=0)
        scores -= np.log(np.exp(scores).sum(axis=0))
        return scores.T

    def predict_proba(self, X: ArrayLike) -> avp.Floats:
        return avp.probabilities(self._apply(X))
