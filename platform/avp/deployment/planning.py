"""Reduce a recipe or a stored run to the methods that it holds, checked against the data."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from avp.config import Config, check_keyword, flatten
from avp.errors import InputError
from avp.experiment import Plan, plan_runs
from avp.recipe import Batch, plan_batch

_FOR_EVALUATION: dict[str, Any] = {"test_data": (), "label_budget": None, "repeats": 1}


def plan_methods(recipe: str | Path | Config | None, options: Mapping[str, Any]) -> list[Plan]:
    """The distinct runs of a recipe, less all that serves only to evaluate them."""
    for key in options:
        check_keyword(key)
    if given := sorted(_FOR_EVALUATION.keys() & flatten(options).keys()):
        raise InputError(f"{given[0]} is for experiments; a model is fitted once, to all the data.")
    if isinstance(recipe, Config):
        batch = Batch([_overridden(recipe, options)], required=list(flatten(options)))
    else:
        batch = plan_batch(recipe, options, {})
    # A recipe that runs in both directions would otherwise train on its test corpus too.
    if not (data := batch.configs[0].data):
        raise InputError("Name a corpus with --data. 'demo' is a small synthetic one.")
    configs = [dataclasses.replace(c, **_FOR_EVALUATION) for c in batch.configs if c.data == data]
    plans = plan_runs(dataclasses.replace(batch, configs=configs))
    for plan in plans:
        plan.dataset.check_classes()
    return plans


def _overridden(stored: Config, options: Mapping[str, Any]) -> Config:
    """A stored run has every default filled in, and some of them depend on what is changed."""
    config = stored.updated(options)
    if config.data != stored.data and "protocol" not in options:
        settings = {k: v for k, v in config.settings.items() if k != "kfold.folds"}
        config = dataclasses.replace(config, protocol=None, settings=settings).updated(options)
    return config
