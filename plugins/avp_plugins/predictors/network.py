"""A network with one hidden layer, trained by full-batch resilient backpropagation (iRprop-).

This is the hot loop of prediction fusion. Rows are stored features first, in blocks small enough
to stay in the processor's cache, and every buffer is reused. A tanh unit is a sigmoid unit with
its weights rescaled, ``sigmoid(2z) = (1 + tanh(z)) / 2``, and is several times quicker.
"""

import numpy as np

import avp
from avp_plugins.predictors.balance import balanced_weights
from avp_plugins.predictors.estimator import Classifier, Regressor

_BLOCK_ROWS = 2048
_FIRST_STEP, _LARGEST_STEP, _SMALLEST_STEP = 0.03, 1.0, 1e-6
_GROW, _SHRINK = 1.2, 0.5


class Objective:
    """The gradient of the summed loss: half the squared error, or weighted cross-entropy.

    ``weights`` is one flat array; ``inner`` and ``outer`` are its two layers, each with its
    biases as the last column.
    """

    def __init__(
        self,
        rows: avp.Floats,
        targets: avp.Floats,
        hidden: int,
        decay: float,
        importance: avp.Floats | None = None,
    ) -> None:
        """Giving each row's ``importance`` makes it a classifier, with one-hot ``targets``."""
        kind, outputs = rows.dtype, targets.shape[1]
        shapes = (hidden, rows.shape[1] + 1), (outputs, hidden + 1)
        cut = hidden * shapes[0][1]
        self.weights, self._gradient, self._part, self._decay = np.zeros(
            (4, cut + outputs * (hidden + 1)), kind
        )

        def layers(flat: avp.Floats) -> tuple[avp.Floats, avp.Floats]:
            return flat[:cut].reshape(shapes[0]), flat[cut:].reshape(shapes[1])

        self.inner, self.outer = layers(self.weights)
        self._parts = layers(self._part)
        for layer in layers(self._decay):
            layer[:, :-1] = decay

        buffers: dict[int, list[avp.Floats]] = {}
        self._blocks = []
        for start in range(0, len(rows), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            size = len(rows[block])
            inputs = np.ones((shapes[0][1], size), kind)
            inputs[:-1] = rows[block].T
            if size not in buffers:
                buffers[size] = [np.ones((n, size), kind) for n in (hidden + 1, outputs, hidden)]
            weight = None if importance is None else importance[block]
            wanted = np.ascontiguousarray(
                targets[block].T * (1 if weight is None else weight), kind
            )
            self._blocks.append((inputs, wanted, weight, *buffers[size]))

    def gradient(self) -> avp.Floats:
        gradient = np.multiply(self._decay, self.weights, out=self._gradient)
        backward = np.ascontiguousarray(self.outer[:, :-1].T)
        for inputs, wanted, weight, layer, error, blame in self._blocks:
            units = layer[:-1]
            np.tanh(np.matmul(self.inner, inputs, out=units), out=units)
            np.matmul(self.outer, layer, out=error)
            if weight is not None:
                error -= error.max(axis=0)
                np.exp(error, out=error)
                error *= weight / error.sum(axis=0)
            error -= wanted
            np.matmul(error, layer.T, out=self._parts[1])
            np.dot(backward, error, out=blame)
            np.subtract(1, np.square(units, out=units), out=units)
            blame *= units
            np.matmul(blame, inputs.T, out=self._parts[0])
            gradient += self._part
        return gradient


def train(objective: Objective, epochs: int, rng: np.random.Generator) -> None:
    """Give each weight its own step, which grows while its gradient keeps its sign."""
    for layer in (objective.inner, objective.outer):
        layer[:] = rng.normal(0, 0.5 * layer.shape[1] ** -0.5, layer.shape)
    step = np.full_like(objective.weights, _FIRST_STEP)
    factors = np.array([1, _GROW, _SHRINK], dtype=step.dtype)
    before = np.zeros_like(step)
    for _ in range(epochs):
        direction = np.sign(objective.gradient())
        agreement = (direction * before).astype(np.intp)
        step *= factors[agreement]
        np.maximum(np.minimum(step, _LARGEST_STEP, out=step), _SMALLEST_STEP, out=step)
        direction *= agreement >= 0
        objective.weights -= direction * step
        before = direction


class _Network:
    def __init__(
        self,
        hidden: int = 15,
        epochs: int = 100,
        decay: float = 1.0,
        random_state: int | None = None,
    ) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.decay = decay
        self.random_state = random_state

    def _train(self, rows: avp.Floats, targets: avp.Floats, importance: avp.Floats | None) -> None:
        objective = Objective(rows, targets, self.hidden, self.decay, importance)
        train(objective, self.epochs, np.random.default_rng(self.random_state))
        self.inner_, self.outer_ = objective.inner.copy(), objective.outer.copy()

    def _outputs(self, rows: avp.Floats) -> avp.Floats:
        units = np.tanh(self.inner_[:, :-1] @ rows.T + self.inner_[:, -1:])
        outputs: avp.Floats = (self.outer_[:, :-1] @ units + self.outer_[:, -1:]).T
        return outputs


class NetworkRegressor(_Network, Regressor):
    """Minimises the squared error."""

    def _learn(self, rows: avp.Floats, targets: avp.Floats) -> None:
        self._train(rows, targets, None)


class NetworkClassifier(_Network, Classifier):
    """Minimises the class-balanced cross-entropy."""

    def _learn(self, rows: avp.Floats, labels: avp.Ints) -> None:
        one_hot = np.eye(len(self.classes_), dtype=np.float32)[labels]
        self._train(rows, one_hot, balanced_weights(labels))
