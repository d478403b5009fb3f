"""The clips and settings of a command that reads data but runs no experiment."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from avp.assembly import settings_for
from avp.config import Config
from avp.contracts.component import Component
from avp.dataset import Dataset, load_dataset, locate
from avp.errors import unknown

Sources = str | Path | Sequence[str | Path]
_SELECTING = ("classes", "label_map", "map", "filters", "filter", "settings", "set")


def configure(data: Sources, options: Mapping[str, Any], *others: str) -> Config:
    """Validate ``options``, which may select clips or be among ``others``."""
    for key in options.keys() - {*_SELECTING, *others}:
        raise unknown("argument", key, [*_SELECTING, *others])
    return Config.from_dict({"data": data, **options})


def select(config: Config, others: Sequence[type[Component]] = ()) -> Dataset:
    """The clips of ``config``, whose settings must each belong to a reader or to ``others``."""
    _, readers = locate(config.data)
    check_settings(config, [*readers, *others])
    return load_dataset(dataclasses.replace(config, settings=settings_for(config, readers)))


def check_settings(config: Config, classes: Sequence[type[Component]]) -> None:
    """Refuse a setting that belongs to none of these components."""
    for key, value in config.settings.items():
        if not settings_for(Config(settings={key: value}), classes):
            valid = (f"{c.name}.{field.name}" for c in classes for field in dataclasses.fields(c))
            raise unknown("setting", key, valid)
