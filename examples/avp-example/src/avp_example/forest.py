"""A predictor: settings around scikit-learn estimators."""

from dataclasses import dataclass
from typing import Any

import avp


@dataclass(frozen=True)
class Forest(avp.Predictor):
    """Extremely randomised trees, as classifier or regressor."""

    name = "forest"
    trees: int = avp.setting(30, "How many trees vote.", ge=1)
    leaf: int = avp.setting(3, "The fewest training rows in a leaf.", ge=1)

    def classifier(self, seed: int) -> Any:
        # Imported here, so that only the runs that use it wait for scikit-learn.
        from sklearn.ensemble import ExtraTreesClassifier

        return ExtraTreesClassifier(
            self.trees, min_samples_leaf=self.leaf, class_weight="balanced", random_state=seed
        )

    def regressor(self, seed: int) -> Any:
        from sklearn.ensemble import ExtraTreesRegressor

        return ExtraTreesRegressor(self.trees, min_samples_leaf=self.leaf, random_state=seed)
