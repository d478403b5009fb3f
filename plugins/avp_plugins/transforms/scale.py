"""Z-normalisation, with the training set's statistics or each subject's own."""

from dataclasses import dataclass

import numpy as np

import avp

# A subject's statistics count fully from this many clips, and not at all for a lone clip,
# whose own mean would erase the very thing being classified.
TRUSTED_CLIPS = 8


@dataclass(frozen=True)
class Scale(avp.Transform):
    """Fill missing cells with the mean, and scale as --normalize says. Every view ends with it."""

    name = "scale"
    limit: float | None = avp.setting(None, "Clip values at this many standard deviations.", gt=0)

    def fit(self, view: avp.View, subjects: avp.Ints, normalize: avp.Normalization) -> "Scaling":
        mean, variance = (row[0] for row in moments(view, np.zeros(len(view), dtype=np.int64)))
        mean, variance = np.nan_to_num(mean), np.nan_to_num(variance)
        constant = variance <= 1e-12 * np.square(mean)
        return Scaling(mean, np.where(constant, np.inf, variance), normalize, self.limit)


@dataclass(frozen=True, eq=False)
class Scaling(avp.FittedTransform):
    mean: avp.Floats
    variance: avp.Floats
    """Infinite for a dimension that never varied in training, which is thus set to 0."""
    normalize: avp.Normalization
    limit: float | None

    def apply(self, view: avp.View, subjects: avp.Ints) -> avp.View:
        if view.dim != len(self.mean):
            raise avp.InputError(
                f"A view has {view.dim} columns, but had {len(self.mean)} in training."
            )
        groups = np.zeros(len(view), dtype=np.int64)
        means, variances = self.mean[None], self.variance[None]
        if self.normalize == "subject" and len(view):
            groups = np.unique(subjects, return_inverse=True)[1]
            means, variances = self._by_subject(view, groups)
        centres, gains = means.astype(np.float32), (variances**-0.5).astype(np.float32)

        def scale(clips: slice, block: avp.View) -> avp.Floats:
            if self.normalize == "none":
                values = block.values.copy()
            else:
                own = np.repeat(groups[clips], block.counts) if len(centres) > 1 else 0
                values = (block.values - centres[own]) * gains[own]
                if self.limit:
                    np.clip(values, -self.limit, self.limit, out=values)
            if (missing := np.isnan(values)).any():
                if block.times is not None:
                    missing &= block.present[:, None]
                np.copyto(values, centres[0] if self.normalize == "none" else 0, where=missing)
            return values

        return view.map(scale)

    def _by_subject(self, view: avp.View, groups: avp.Ints) -> tuple[avp.Floats, avp.Floats]:
        means, variances = moments(view, groups)
        trust = np.where(np.isnan(means), 0, subject_trust(groups)[:, None])
        own = np.maximum(np.nan_to_num(variances), 1e-4 * np.nan_to_num(self.variance, posinf=0))
        varies = np.isfinite(self.variance)
        blended = trust * own + (1 - trust) * np.where(varies, self.variance, 0)
        return self.mean + trust * np.nan_to_num(means - self.mean), np.where(
            varies, blended, np.inf
        )


def subject_trust(groups: avp.Ints) -> avp.Floats:
    """For each group, the weight of its own statistics against the training set's."""
    trust: avp.Floats = np.minimum((np.bincount(groups) - 1) / (TRUSTED_CLIPS - 1), 1.0)
    return trust


def moments(view: avp.View, groups: avp.Ints) -> tuple[avp.Floats, avp.Floats]:
    """The ``(groups, dim)`` mean and variance of each group's rows, NaN where it has none."""
    counts, sums, squares = np.zeros((3, groups.max() + 1, view.dim))
    # Measuring from a typical row keeps the squares precise enough in float32.
    sample = view.values[:: len(view.values) // 16 + 1]
    origin = np.nansum(sample, axis=0) / np.maximum(
        (~np.isnan(sample)).sum(axis=0), 1, dtype=np.float32
    )
    for clips, block in view.blocks():
        present, own = np.unique(groups[clips], return_inverse=True)
        member = (own == np.arange(len(present))[:, None]).astype(np.float32)
        values = block.values - origin
        if (missing := np.isnan(values)).any():
            values[missing] = 0
            counts[present] -= member @ block.sums(missing)
        counts[present] += (member @ block.counts)[:, None]
        sums[present] += member @ (values if block.is_per_clip else block.sums(values))
        np.square(values, out=values)
        squares[present] += member @ (values if block.is_per_clip else block.sums(values))
    with np.errstate(invalid="ignore"):
        shifts = sums / counts
        return origin + shifts, np.maximum(squares / counts - np.square(shifts), 0)
