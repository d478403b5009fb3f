"""The built-in transforms."""

from __future__ import annotations

import avp


@avp.hookimpl
def avp_transforms() -> list[type[avp.Transform]]:
    from avp_plugins.transforms.pooling import Statistics
    from avp_plugins.transforms.scale import Scale
    from avp_plugins.transforms.shape import Shape

    return [Scale, Shape, Statistics]
