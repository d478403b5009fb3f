"""Ridge regression, and classification by regressing on the classes."""

import numpy as np

import avp
from avp_plugins.predictors.balance import balanced_weights
from avp_plugins.predictors.estimator import Classifier, Regressor

_BLOCK_ROWS = 8192
# Between two classes, a probability moves by a quarter of the log odds near the boundary, and
# each class's score carries half of them.
_SCORE_GAIN = 2.0


class _Linear:
    def __init__(self, alpha: float = 10.0) -> None:
        self.alpha = alpha

    def _solve(self, rows: avp.Floats, targets: avp.Floats, weights: avp.Floats) -> None:
        share = weights / weights.sum()
        centre, level = share @ rows, share @ targets

        def centred(block: slice) -> tuple[avp.Floats, avp.Floats]:
            root = np.sqrt(weights[block, None], dtype=np.float64)
            return (rows[block] - centre) * root, (targets[block] - level) * root

        if rows.shape[1] > len(rows):
            x, y = centred(slice(None))
            slopes = x.T @ np.linalg.solve(x @ x.T + self.alpha * np.eye(len(x)), y)
        else:
            gram, cross = self.alpha * np.eye(rows.shape[1]), np.zeros((len(centre), len(level)))
            for start in range(0, len(rows), _BLOCK_ROWS):
                x, y = centred(slice(start, start + _BLOCK_ROWS))
                gram += x.T @ x
                cross += x.T @ y
            slopes = np.linalg.solve(gram, cross)
        self.slopes_ = slopes.astype(np.float32)
        self.intercept_ = (level - centre @ slopes).astype(np.float32)

    def _outputs(self, rows: avp.Floats) -> avp.Floats:
        outputs: avp.Floats = rows @ self.slopes_ + self.intercept_
        return outputs


class LinearRegressor(_Linear, Regressor):
    def _learn(self, rows: avp.Floats, targets: avp.Floats) -> None:
        self._solve(rows, targets, np.ones(len(rows), dtype=np.float32))


class LinearClassifier(_Linear, Classifier):
    def _learn(self, rows: avp.Floats, labels: avp.Ints) -> None:
        classes = len(self.classes_)
        targets = np.eye(classes, dtype=np.float32)[labels] * (_SCORE_GAIN * classes / 2)
        self._solve(rows, targets, balanced_weights(labels))
