"""The built-in predictors. Their estimators import scikit-learn, so they load only when built."""

from dataclasses import dataclass
from typing import Any

import avp


@dataclass(frozen=True)
class Mlp(avp.Predictor):
    """A network with one hidden layer of sigmoid units, as regressor or classifier."""

    name = "mlp"
    hidden: int = avp.setting(15, "Hidden units.", ge=1, le=10_000)
    epochs: int = avp.setting(100, "Passes over the training rows.", ge=1)
    decay: float = avp.setting(
        1.0, "The penalty on squared weights, against the summed loss.", ge=0
    )

    def classifier(self, seed: int) -> Any:
        from avp_plugins.predictors.network import NetworkClassifier

        return NetworkClassifier(**self.settings(), random_state=seed)

    def regressor(self, seed: int) -> Any:
        from avp_plugins.predictors.network import NetworkRegressor

        return NetworkRegressor(**self.settings(), random_state=seed)


@dataclass(frozen=True)
class Ridge(avp.Predictor):
    """Linear least squares with a penalty on the weights, as regressor or classifier."""

    name = "ridge"
    alpha: float = avp.setting(10.0, "The penalty on squared weights.", gt=0)

    def classifier(self, seed: int) -> Any:
        from avp_plugins.predictors.linear import LinearClassifier

        return LinearClassifier(**self.settings())

    def regressor(self, seed: int) -> Any:
        from avp_plugins.predictors.linear import LinearRegressor

        return LinearRegressor(**self.settings())


@dataclass(frozen=True)
class Gmm(avp.Predictor):
    """A mixture of diagonal Gaussians for each class."""

    name = "gmm"
    mixtures: int = avp.setting(8, "Gaussians per class, if it has 50 rows for each.", ge=1)
    iterations: int = avp.setting(15, "The most rounds of expectation-maximisation.", ge=1)

    def classifier(self, seed: int) -> Any:
        from avp_plugins.predictors.mixture import MixtureClassifier

        return MixtureClassifier(**self.settings(), random_state=seed)


@dataclass(frozen=True)
class Svm(avp.Predictor):
    """Support vector machines with a Gaussian kernel, each class against the rest."""

    name = "svm"
    cost: float = avp.setting(1.0, "The cost of a margin error (C).", gt=0)
    gamma: float = avp.setting(1.0, "The kernel's sharpness, over the total variance.", gt=0)
    most_rows: int = avp.setting(2000, "Above this many rows, a balanced sample is used.", ge=2)

    def classifier(self, seed: int) -> Any:
        from avp_plugins.predictors.exemplars import MarginClassifier

        return MarginClassifier(**self.settings(), random_state=seed)


@dataclass(frozen=True)
class Knn(avp.Predictor):
    """A vote of the nearest training rows, weighted by closeness and for class balance."""

    name = "knn"
    neighbours: int = avp.setting(7, "How many rows vote.", ge=1)
    most_rows: int = avp.setting(2000, "Above this many rows, a balanced sample is used.", ge=2)

    def classifier(self, seed: int) -> Any:
        from avp_plugins.predictors.exemplars import NeighbourClassifier

        return NeighbourClassifier(**self.settings(), random_state=seed)
