"""A network with one hidden layer, trained by full-batch resilient backpropagation (iRprop-).

This is the hot loop of prediction fusion. Rows are stored features first, in blocks small enough
to stay in the processor's cache, and every buffer is reused. A tanh unit is a sigmoid unit with
its weights rescaled, ``sigmoid(2z) = (1 + tanh(z)) / 2``, and is several times quicker.
"""

import functools
from typing import NamedTuple

import numpy as np

import avp
from avp_plugins.predictors.balance import balanced_weights
from avp_plugins.predictors.estimator import Classifier, Regressor

_BLOCK_ROWS = 2048
_FIRST_STEP, _LARGEST_STEP, _SMALLEST_STEP = 0.03, 1.0, 1e-6
_GROW, _SHRINK = 1.2, 0.5
_SATURATED = 30.0


class _Block(NamedTuple):
    """Some rows, features first, and the buffers for their work."""

    inputs: avp.Floats
    wanted: avp.Floats
    importance: avp.Floats | None
    units: avp.Floats
    error: avp.Floats
    blame: avp.Floats


class Objective:
    """The gradient of the summed loss: half the squared error, or weighted cross-entropy.

    ``inner`` and ``outer`` are the two layers, each with its biases as the last column. They are
    views of the flat ``weights``, which is padded: matrix products are about twice as fast when
    the inputs number a multiple of 8 and the paper's 15 units have a 16th. That one is saturated,
    so it stays at 1 and carries the outer biases.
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
        kind, dim, outputs = rows.dtype, rows.shape[1], targets.shape[1]
        width, units = (dim // 8 + 1) * 8, hidden + 1
        cut = units * width
        self.weights, self._gradient, self._part, self._decay = np.zeros(
            (4, cut + outputs * units), kind
        )

        def layers(flat: avp.Floats) -> tuple[avp.Floats, avp.Floats]:
            return flat[:cut].reshape(units, width), flat[cut:].reshape(outputs, units)

        self._padded, self.outer = layers(self.weights)
        self._padded[hidden, dim] = _SATURATED
        self.inner, self._parts = self._padded[:hidden, : dim + 1], layers(self._part)
        inner_decay, outer_decay = layers(self._decay)
        inner_decay[:hidden, :dim] = outer_decay[:, :hidden] = decay

        if importance is not None:
            targets = targets * importance[:, None]
        buffers = functools.cache(
            lambda n: [np.empty((k, n), kind) for k in (units, outputs, units)]
        )
        self._blocks = []
        for start in range(0, len(rows), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            inputs = np.zeros((width, len(rows[block])), kind)
            inputs[:dim], inputs[dim] = rows[block].T, 1
            wanted = np.ascontiguousarray(targets[block].T, kind)
            own = None if importance is None else importance[block]
            self._blocks.append(_Block(inputs, wanted, own, *buffers(inputs.shape[1])))

    def gradient(self) -> avp.Floats:
        gradient: avp.Floats = np.multiply(self._decay, self.weights, out=self._gradient)
        backward = np.ascontiguousarray(self.outer.T)
        for inputs, wanted, importance, units, error, blame in self._blocks:
            np.tanh(np.matmul(self._padded, inputs, out=units), out=units)
            np.matmul(self.outer, units, out=error)
            if importance is not None:
                error -= error.max(axis=0)
                np.exp(error, out=error)
                error *= importance / error.sum(axis=0)
            error -= wanted
            np.dot(error, units.T, out=self._parts[1])
            np.dot(backward, error, out=blame)
            np.subtract(1, np.square(units, out=units), out=units)
            blame *= units
            np.dot(blame, inputs.T, out=self._parts[0])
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
