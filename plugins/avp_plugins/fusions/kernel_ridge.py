"""Kernel ridge regression over several clip-level views, in memory linear in the clips."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

import avp

Tables = Mapping[str, avp.Floats]
"""For each view, a ``(clips, dim)`` array."""

# Up to this many clips the solution is exact. Above it, so many serve as landmarks (Nyström).
EXACT_CLIPS = 2000
_BLOCK_CLIPS = 1024
_JITTER = 1e-3
_SMALLEST_HALF = 48


@dataclass(frozen=True)
class Kernel(avp.State):
    """A weighted sum of a Gaussian kernel on each view.

    Each is divided by its curvature, so that as the curvature falls it tends to the linear kernel
    plus a constant, which serves as the intercept.
    """

    weights: Mapping[str, float]
    variances: Mapping[str, float]
    """Each view's total variance in training, the unit of its squared distances."""
    curvature: float

    def of_view(self, view: str, rows: avp.Floats, others: avp.Floats) -> avp.Floats:
        products = rows @ others.T
        products -= np.vecdot(rows, rows)[:, None] / 2
        products -= np.vecdot(others, others) / 2
        products *= self.curvature / self.variances[view]
        np.exp(np.maximum(products, -40, out=products), out=products)
        products /= self.curvature
        return products

    def __call__(self, rows: Tables, others: Tables) -> avp.Floats:
        terms = (w * self.of_view(v, rows[v], others[v]) for v, w in self.weights.items())
        return sum(terms, start=np.float32(0))  # type: ignore[arg-type]


def rows_of(tables: Tables, clips: slice | avp.Ints) -> dict[str, avp.Floats]:
    return {view: table[clips] for view, table in tables.items()}


def blocks_of(clips: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK_CLIPS) for start in range(0, max(clips, 1), _BLOCK_CLIPS))


class Ridge:
    """Weighted kernel ridge regression, solved once for any targets.

    ``similarity(rows, others)`` is the kernel between two selections of the clips.
    """

    def __init__(
        self,
        similarity: Callable[[slice | avp.Ints, slice | avp.Ints], avp.Floats],
        importance: avp.Floats,
        penalty: float,
        landmarks: int = EXACT_CLIPS,
    ) -> None:
        """The first clips become landmarks, if any are needed, so the clips must be shuffled."""
        clips = len(importance)
        self._importance, self._features = importance, None
        self.landmarks = slice(0, clips if clips <= EXACT_CLIPS else landmarks)
        gram = similarity(self.landmarks, self.landmarks)
        if clips <= EXACT_CLIPS:
            self._inverse = inverse(gram, penalty / importance)
            return
        self._whitener = _inverse_factor(_plus_diagonal(gram, _JITTER)).T.astype(np.float32)
        features = self._features = avp.allocate((clips, landmarks))
        scatter = np.zeros((landmarks, landmarks))
        for block in blocks_of(clips):
            features[block] = similarity(block, self.landmarks) @ self._whitener
            weighted = features[block] * np.sqrt(importance[block, None], dtype=np.float32)
            scatter += weighted.T @ weighted
        self._inverse = inverse(scatter, penalty)

    def coefficients(self, targets: avp.Floats) -> avp.Floats:
        """The weight of each landmark's kernel in each output."""
        if self._features is None:
            return self._inverse @ targets
        return self._whitener @ self._slopes(self._features, targets)

    def held_out(self, targets: avp.Floats, clips: slice = slice(None)) -> avp.Floats:
        """What each of ``clips`` would be predicted as if it alone were left out."""
        if self._features is None:
            errors = self._inverse[clips] @ targets / np.diag(self._inverse)[clips, None]
        else:
            fitted = self._features[clips] @ self._slopes(self._features, targets).astype(
                np.float32
            )
            errors = (targets[clips] - fitted) / (1 - self._leverage(clips))[:, None]
        return targets[clips] - errors

    def _slopes(self, features: avp.Floats, targets: avp.Floats) -> avp.Floats:
        weighted = (targets * self._importance[:, None]).astype(np.float32)
        return self._inverse @ (features.T @ weighted)

    def _leverage(self, clips: slice) -> avp.Floats:
        assert self._features is not None
        features, inverse = self._features[clips], self._inverse.astype(np.float32)
        own = [np.vecdot(features[b] @ inverse, features[b]) for b in blocks_of(len(features))]
        leverage: avp.Floats = np.concatenate(own) * self._importance[clips]
        return leverage.clip(max=0.999)


def inverse(gram: avp.Floats, diagonal: avp.Floats | float) -> avp.Floats:
    """The inverse of a kernel matrix with ``diagonal`` added, in float64."""
    factor = _inverse_factor(_plus_diagonal(gram, diagonal))
    return factor.T @ factor


def _plus_diagonal(gram: avp.Floats, diagonal: avp.Floats | float) -> avp.Floats:
    matrix = gram.astype(np.float64)
    matrix.flat[:: len(matrix) + 1] += diagonal
    return matrix


def _inverse_factor(matrix: avp.Floats) -> avp.Floats:
    """The inverse of the Cholesky factor, by halves.

    This is twice as quick as numpy's general inverse, and scipy takes longer to import than a
    small corpus takes to fit.
    """
    half = len(matrix) // 2
    if half < _SMALLEST_HALF:
        return np.linalg.inv(np.linalg.cholesky(matrix))
    factor = np.zeros_like(matrix)
    top = factor[:half, :half] = _inverse_factor(matrix[:half, :half])
    link = matrix[half:, :half] @ top.T
    bottom = factor[half:, half:] = _inverse_factor(matrix[half:, half:] - link @ link.T)
    factor[half:, :half] = -bottom @ (link @ top)
    return factor
