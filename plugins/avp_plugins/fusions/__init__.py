"""The built-in fusions."""

from __future__ import annotations

import avp


@avp.hookimpl
def avp_fusions() -> list[type[avp.Fusion]]:
    from avp_plugins.fusions.co_training import CoTraining, SelfTraining
    from avp_plugins.fusions.decision import DecisionFusion
    from avp_plugins.fusions.feature import FeatureFusion
    from avp_plugins.fusions.kernel import KernelFusion
    from avp_plugins.fusions.prediction import Prediction
    from avp_plugins.fusions.soft_co_training import SoftCoTraining

    return [
        Prediction,
        FeatureFusion,
        DecisionFusion,
        CoTraining,
        SelfTraining,
        KernelFusion,
        SoftCoTraining,
    ]
