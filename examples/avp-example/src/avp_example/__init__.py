"""The hooks. Every avp command imports this module, so each hook imports its own classes."""

from __future__ import annotations

from collections.abc import Callable

import avp


@avp.hookimpl
def avp_extractors() -> list[type[avp.Extractor]]:
    from avp_example.timbre import Timbre

    return [Timbre]


@avp.hookimpl
def avp_predictors() -> list[type[avp.Predictor]]:
    from avp_example.forest import Forest

    return [Forest]


@avp.hookimpl
def avp_fusions() -> list[type[avp.Fusion]]:
    from avp_example.weighted_vote import WeightedVote

    return [WeightedVote]


@avp.hookimpl
def avp_commands() -> list[Callable[..., None]]:
    from avp_example.balance import balance

    return [balance]
