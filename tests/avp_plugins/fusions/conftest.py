import numpy as np
import pytest

import avp
from avp.registry import installed


class Recorder(avp.Trace):
    def __init__(self):
        self.curves, self.adoptions = {}, []

    def log(self, name, step, values):
        self.curves.setdefault(name, {})[step] = dict(values)

    def adopt(self, step, clips, labels):
        self.adoptions.append((clips, labels))


@pytest.fixture
def train():
    """Fit a strategy to samples whose first ``len(labels)`` are labelled."""

    def fit(fusion, samples, labels, predictor=None):
        names = {view: predictor or fusion.default_predictor(view) for view in samples.views}
        training = avp.Training(
            labelled=samples.part(slice(0, len(labels))),
            labels=np.asarray(labels),
            classes=max(labels) + 1,
            pool=samples.part(slice(len(labels), len(samples))),
            predictors={v: installed().get("predictor", n)() for v, n in names.items() if n},
            seed=0,
            trace=Recorder(),
        )
        return fusion.fit(training), training

    return fit


@pytest.fixture
def blobs():
    """Synthetic clip-level views, independent given the class and the subject."""

    def make(labels, *, gaps=(2.0, 2.0), dim=30, subjects=None, accent=0.0, seed=0):
        labels, rng = np.asarray(labels), np.random.default_rng(seed)
        subjects = np.arange(len(labels)) if subjects is None else subjects
        views = {}
        for index, gap in enumerate(gaps):
            table = rng.normal(size=(len(labels), dim))
            table[np.arange(len(labels)), labels] += gap
            table += accent * rng.normal(size=(subjects.max() + 1, dim))[subjects]
            views[f"v{index}"] = avp.View.per_clip(table)
        return avp.Samples(views, subjects)

    return make
