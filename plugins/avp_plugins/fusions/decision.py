"""Decision-level fusion: a classifier for each view, and a rule that combines their verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

import avp
from avp_plugins.fusions.view_classifier import ViewClassifier, held_out_temperature


@dataclass(frozen=True)
class DecisionFusion(avp.Fusion):
    """A calibrated classifier for each view, whose probabilities are combined."""

    name = "decision"
    rule: Literal["product", "sum"] = avp.setting("product", "Multiply or add the probabilities.")

    def default_predictor(self, view: str) -> str:
        return "mlp"

    def fit(self, training: avp.Training) -> "Decisions":
        return Decisions(calibrated_classifiers(training), self.rule)


@dataclass(frozen=True, eq=False)
class Decisions(avp.FittedFusion):
    classifiers: Mapping[str, ViewClassifier]
    rule: str

    def score(self, samples: avp.Samples) -> avp.Scores:
        alone = {name: c.scores(samples.views[name])[0] for name, c in self.classifiers.items()}
        if self.rule == "product":
            combined = np.sum(list(alone.values()), axis=0)
        else:
            combined = np.log(
                np.mean([avp.probabilities(s) for s in alone.values()], axis=0) + 1e-12
            )
        return avp.Scores(combined, parts={f"view.{name}": s for name, s in alone.items()})


def calibrated_classifiers(training: avp.Training) -> dict[str, ViewClassifier]:
    """A classifier for each view, fitted and calibrated on the labelled clips."""
    labelled, labels, seed = training.labelled, training.labels, training.seed

    def fit(name: str) -> ViewClassifier:
        predictor, view = training.predictors[name], labelled.views[name]
        temperature = held_out_temperature(predictor, view, labels, labelled.subjects, seed)
        return ViewClassifier.fit(predictor, view, labels, seed, temperature)

    names = list(labelled.views)
    return dict(zip(names, avp.spread(fit, names), strict=True))
