"""The built-in metrics."""

from __future__ import annotations

import avp


@avp.hookimpl
def avp_metrics() -> list[type[avp.Metric]]:
    from avp_plugins.metrics.classification import F1, Accuracy, Auc, Uar

    return [Accuracy, Auc, F1, Uar]
