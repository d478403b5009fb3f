"""A mixture of diagonal Gaussians for each class, fitted by expectation-maximisation."""

import numpy as np

import avp
from avp_plugins.predictors.estimator import Classifier

_ROWS_PER_GAUSSIAN = 50
_MOST_ROWS = 50_000
# Each variance is shrunk toward the whole training set's by this many imagined rows, which is
# what lets a class with a single row be modelled.
_PRIOR_ROWS = 3.0
_TOLERANCE = 1e-2


class MixtureClassifier(Classifier):
    """A class's score is its log-likelihood over the root of the dimension.

    The division tempers the certainty that comes of treating related features as independent.
    """

    def __init__(self, mixtures: int = 8, iterations: int = 15, random_state: int | None = None):
        self.mixtures = mixtures
        self.iterations = iterations
        self.random_state = random_state

    def _learn(self, rows: avp.Floats, labels: avp.Ints) -> None:
        rng = np.random.default_rng(self.random_state)
        sample = np.ascontiguousarray(rows[:: len(rows) // _MOST_ROWS + 1].T)
        self.centre_, spread = sample.mean(axis=1), sample.std(axis=1)
        self.gain_ = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-12)
        self.forms_ = []
        for label in range(len(self.classes_)):
            own = np.flatnonzero(labels == label)
            self.forms_.append(self._fit_class(rows[own[:: len(own) // _MOST_ROWS + 1]], rng))

    def _fit_class(self, rows: avp.Floats, rng: np.random.Generator) -> avp.Floats:
        powers, (count, dim) = self._powers(rows), rows.shape
        gaussians = min(self.mixtures, max(count // _ROWS_PER_GAUSSIAN, 1))
        means = powers[:dim, rng.choice(count, gaussians, replace=False)].T
        form = _form(means, np.ones_like(means), np.ones(gaussians))
        before = -np.inf
        for _ in range(self.iterations if gaussians > 1 else 1):
            shares, likelihoods = _responsibilities(form, powers)
            sums = (shares @ powers.T).astype(np.float64)
            mass = sums[:, -1:] + 1e-6
            means = sums[:, :dim] / mass
            scatter = np.maximum(sums[:, dim:-1] - mass * means**2, 0)
            form = _form(means, (scatter + _PRIOR_ROWS) / (mass + _PRIOR_ROWS), mass[:, 0] / count)
            if abs((now := float(likelihoods.mean())) - before) < _TOLERANCE:
                break
            before = now
        return form

    def _powers(self, rows: avp.Floats) -> avp.Floats:
        """``x``, ``x^2`` and 1, features first: a Gaussian's log density is linear in them."""
        dim = rows.shape[1]
        powers = np.ones((2 * dim + 1, len(rows)), dtype=np.float32)
        np.subtract(rows.T, self.centre_[:, None], out=powers[:dim])
        powers[:dim] *= self.gain_[:, None]
        np.square(powers[:dim], out=powers[dim:-1])
        return powers

    def _outputs(self, rows: avp.Floats) -> avp.Floats:
        powers = self._powers(rows)
        likelihoods = np.array([_responsibilities(form, powers)[1] for form in self.forms_])
        return likelihoods.T / np.float32(np.sqrt(rows.shape[1]))


def _form(means: avp.Floats, variances: avp.Floats, weights: avp.Floats) -> avp.Floats:
    """Each Gaussian's weighted log density as coefficients of ``x``, ``x^2`` and 1."""
    constant = np.log(weights) - 0.5 * (means**2 / variances + np.log(variances)).sum(axis=1)
    return np.hstack([means / variances, -0.5 / variances, constant[:, None]], dtype=np.float32)


def _responsibilities(form: avp.Floats, powers: avp.Floats) -> tuple[avp.Floats, avp.Floats]:
    """Each Gaussian's share of each row, and each row's log-likelihood."""
    shares = form @ powers
    top = shares.max(axis=0)
    shares -= top
    # Denormal numbers, which exp would give further down, are many times slower.
    np.exp(np.maximum(shares, -40, out=shares), out=shares)
    total = shares.sum(axis=0)
    shares /= total
    return shares, top + np.log(total)
