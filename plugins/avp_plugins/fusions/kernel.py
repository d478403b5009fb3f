"""Clip-level fusion of any views by kernel ridge regression on the classes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

import avp
from avp_plugins.fusions.kernel_ridge import Kernel, Ridge, Tables, blocks_of, rows_of
from avp_plugins.fusions.kernel_tuning import PENALTY, one_hot, tune
from avp_plugins.predictors.balance import balanced_sample, balanced_weights
from avp_plugins.protocols.assignment import inner_folds
from avp_plugins.transforms.pooling import mean_and_deviation

_TUNING_CLIPS = 1500
_TUNING_FOLDS = 10
# With no held-out scores to calibrate on: a perfect score of 1 becomes odds of about 50 to 1.
_UNCALIBRATED_TEMPERATURE = 0.25


@dataclass(frozen=True)
class KernelFusion(avp.Fusion):
    """Kernel ridge on whole clips, with the penalty and view weights chosen in training."""

    name = "kernel"
    views = ("cepstra", "spectral-shape", "voice-quality")
    curvature: float = avp.setting(
        0.25, "Near 0 the kernel is linear; higher is more local.", ge=0.05, le=100
    )

    def fit(self, training: avp.Training) -> "KernelClassifier":
        summaries = Summaries.of(training.labelled)
        classifier = self.fit_labelled(training, summaries, summaries.tables(training.labelled))
        total = sum(weights := classifier.kernel.weights.values())
        shares = dict(zip(classifier.kernel.weights, (w / total for w in weights), strict=True))
        training.trace.log("kernel", 0, {"penalty": PENALTY / total, **shares})
        return classifier

    def fit_labelled(
        self, training: avp.Training, summaries: "Summaries", tables: Tables
    ) -> "KernelClassifier":
        """Fit to the labelled clips, which are the rows of ``tables``."""
        labels, views = training.labels, list(tables)
        kept = balanced_sample(labels, _TUNING_CLIPS, np.random.default_rng(training.seed))
        sample = tables if len(kept) == len(labels) else rows_of(tables, kept)
        variances = {v: float(np.vecdot(x, x).mean()) or 1.0 for v, x in sample.items()}
        kernel = Kernel({}, variances, self.curvature)
        folds = inner_folds(training.labelled.subjects[kept], labels[kept], _TUNING_FOLDS)
        fit = tune([kernel.of_view(v, x, x) for v, x in sample.items()], labels[kept], folds)
        kernel = replace(kernel, weights=dict(zip(views, fit.weights.tolist(), strict=True)))
        coefficients = fit.coefficients
        if sample is not tables:
            ridge = ridge_on(kernel, tables, balanced_weights(labels))
            sample = rows_of(tables, ridge.landmarks)
            coefficients = ridge.coefficients(one_hot(labels, training.classes))
        temperature = _UNCALIBRATED_TEMPERATURE
        if folds:
            temperature = avp.fit_temperature(fit.held_out, labels[kept])
        return KernelClassifier(summaries, kernel, sample, coefficients / temperature)


@dataclass(frozen=True, eq=False)
class Summaries(avp.State):
    """Makes one centred row of each clip in each view. Frames give their mean and deviation."""

    centres: Mapping[str, avp.Floats]
    gains: Mapping[str, avp.Floats]
    """For the views that are pooled, which then need scaling again."""

    @classmethod
    def of(cls, samples: avp.Samples) -> "Summaries":
        centres, gains = {}, {}
        for name, view in samples.views.items():
            table = view.values if view.is_per_clip else mean_and_deviation(view)
            centres[name] = np.full(len(table), 1 / len(table), dtype=np.float32) @ table
            if not view.is_per_clip:
                spread = table.std(axis=0)
                gains[name] = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-6)
        return cls(centres, gains)

    def tables(self, *parts: avp.Samples) -> dict[str, avp.Floats]:
        """The rows of these samples, one after the other."""
        tables, ends = {}, avp.offsets_of([len(part) for part in parts])
        for name, centre in self.centres.items():
            table = tables[name] = avp.allocate((int(ends[-1]), len(centre)))
            for part, start, stop in zip(parts, ends, ends[1:], strict=False):
                view = part.views[name]
                if name in self.gains:
                    table[start:stop] = (mean_and_deviation(view) - centre) * self.gains[name]
                else:
                    rows = view.values if view.is_per_clip else view.means(view.values)
                    np.subtract(rows, centre, out=table[start:stop])
        return tables


@dataclass(frozen=True, eq=False)
class KernelClassifier(avp.FittedFusion):
    summaries: Summaries
    kernel: Kernel
    landmarks: Tables
    coefficients: avp.Floats

    def score(self, samples: avp.Samples) -> avp.Scores:
        parts = (samples.part(block) for block in blocks_of(len(samples)))
        return avp.Scores(np.concatenate([self.outputs(self.summaries.tables(p)) for p in parts]))

    def outputs(self, rows: Tables) -> avp.Floats:
        return self.kernel(rows, self.landmarks) @ self.coefficients


def ridge_on(kernel: Kernel, tables: Tables, importance: avp.Floats) -> Ridge:
    return Ridge(lambda a, b: kernel(rows_of(tables, a), rows_of(tables, b)), importance, PENALTY)
