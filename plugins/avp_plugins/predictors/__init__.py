"""The built-in predictors."""

from __future__ import annotations

import avp


@avp.hookimpl
def avp_predictors() -> list[type[avp.Predictor]]:
    from avp_plugins.predictors.settings import Gmm, Knn, Mlp, Ridge, Svm

    return [Gmm, Knn, Mlp, Ridge, Svm]
