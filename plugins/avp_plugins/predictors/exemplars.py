"""Classifiers that keep training rows and measure distances to them."""

from abc import abstractmethod

import numpy as np

import avp
from avp_plugins.predictors.balance import balanced_sample, balanced_weights
from avp_plugins.predictors.estimator import Classifier

_BLOCK_ROWS = 512


class _ExemplarClassifier(Classifier):
    """Keeping a bounded sample keeps time linear in the number of rows."""

    most_rows: int
    random_state: int | None

    @abstractmethod
    def _from_distances(self, distances: avp.Floats) -> avp.Floats: ...

    def _keep(self, rows: avp.Floats, labels: avp.Ints) -> avp.Ints:
        kept = balanced_sample(labels, self.most_rows, np.random.default_rng(self.random_state))
        self.centre_ = rows[kept].mean(axis=0)
        self.rows_ = rows[kept] - self.centre_
        self.variance_ = max(float(np.square(self.rows_).sum()) / len(kept), 1e-12)
        return labels[kept]

    def _distances(self, centred: avp.Floats) -> avp.Floats:
        """Squared distances to the kept rows, in units of their total variance."""
        distances = centred @ (self.rows_.T * -2)
        distances += np.vecdot(centred, centred)[:, None]
        distances += np.vecdot(self.rows_, self.rows_)
        result: avp.Floats = np.maximum(distances, 0, out=distances) / self.variance_
        return result

    def _outputs(self, rows: avp.Floats) -> avp.Floats:
        blocks = np.split(rows - self.centre_, range(_BLOCK_ROWS, len(rows), _BLOCK_ROWS))
        return np.concatenate([self._from_distances(self._distances(block)) for block in blocks])


class NeighbourClassifier(_ExemplarClassifier):
    def __init__(self, neighbours: int = 7, most_rows: int = 2000, random_state: int | None = None):
        self.neighbours = neighbours
        self.most_rows = most_rows
        self.random_state = random_state

    def _learn(self, rows: avp.Floats, labels: avp.Ints) -> None:
        kept = self._keep(rows, labels)
        self.votes_ = np.eye(len(self.classes_), dtype=np.float32)[kept]
        self.votes_ *= balanced_weights(kept)[:, None]

    def _from_distances(self, distances: avp.Floats) -> avp.Floats:
        count = min(self.neighbours, len(self.rows_))
        reach = np.partition(distances, count - 1, axis=1)[:, count - 1 : count]
        votes = ((distances <= reach) / np.sqrt(distances + 1e-4)) @ self.votes_
        # One more neighbour, shared among the classes, keeps every probability above 0.
        shares = count * votes / votes.sum(axis=1, keepdims=True) + 1 / len(self.classes_)
        scores: avp.Floats = np.log(shares)
        return scores


class MarginClassifier(_ExemplarClassifier):
    def __init__(
        self,
        cost: float = 1.0,
        gamma: float = 1.0,
        most_rows: int = 2000,
        random_state: int | None = None,
    ):
        self.cost = cost
        self.gamma = gamma
        self.most_rows = most_rows
        self.random_state = random_state

    def _learn(self, rows: avp.Floats, labels: avp.Ints) -> None:
        from sklearn import config_context
        from sklearn.svm import SVC

        kept, classes = self._keep(rows, labels), len(self.classes_)
        kernel = self._kernel(self._distances(self.rows_)).astype(np.float64)
        duals, self.intercept_ = np.zeros((len(kept), classes), np.float32), np.zeros(classes)
        for label in range(1 if classes == 2 else 0, classes):
            sides = (kept == label).astype(np.int64)
            with config_context(assume_finite=True, skip_parameter_validation=True):
                machine = SVC(C=self.cost, kernel="precomputed")
                machine.fit(kernel, sides, sample_weight=balanced_weights(sides))
            duals[machine.support_, label] = machine.dual_coef_[0]
            self.intercept_[label] = machine.intercept_[0]
        if classes == 2:
            duals[:, 0], self.intercept_[0] = -duals[:, 1], -self.intercept_[1]
        support = duals.any(axis=1)
        self.rows_, self.duals_ = self.rows_[support], duals[support]

    def _kernel(self, distances: avp.Floats) -> avp.Floats:
        kernel: avp.Floats = np.exp(np.maximum(distances * -self.gamma, -40))
        return kernel

    def _from_distances(self, distances: avp.Floats) -> avp.Floats:
        margins: avp.Floats = self._kernel(distances) @ self.duals_ + self.intercept_
        return margins
