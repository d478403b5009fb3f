"""The one description of a run that flags, recipes and the Python API all produce."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from avp.contracts.component import setting, type_hints, validate
from avp.contracts.features import Normalization
from avp.errors import InputError, unknown

EVERY_VIEW = "*"
MOST_REPEATS = 1000

# The singular names of the flags stand for the tables that they fill.
_TABLES = {
    "view_file": "view_files",
    "map": "label_map",
    "filter": "filters",
    "predictor": "predictors",
    "transform": "transforms",
    "set": "settings",
}
_TABLES |= {table: table for table in _TABLES.values()}


@dataclass(frozen=True)
class Config:
    """What to run. Fields left empty are filled in from the strategy and the data."""

    name: str = ""
    data: tuple[str, ...] = ()
    test_data: tuple[str, ...] = ()
    view_files: dict[str, str] = field(default_factory=dict)
    classes: tuple[str, ...] = ()
    label_map: dict[str, str] = field(default_factory=dict)
    filters: dict[str, tuple[str, ...]] = field(default_factory=dict)
    skip_bad: bool = False
    fusion: str = "prediction"
    views: tuple[str, ...] = ()
    predictors: dict[str, str] = field(default_factory=dict)
    """By view, or under ``*`` for every view."""
    transforms: dict[str, tuple[str, ...]] = field(default_factory=dict)
    normalize: Normalization = "train"
    protocol: str | None = None
    label_budget: int | None = setting(None, "Labels kept in each training fold.", ge=1)
    repeats: int = setting(1, "Times to repeat every fold.", ge=1, le=MOST_REPEATS)
    seed: int = setting(0, "Decides the folds and all else that is random.", ge=0, le=2**31 - 1)
    settings: dict[str, Any] = field(default_factory=dict)
    """The components' settings, as ``name.key``."""

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Config:
        """Validate ``values``, whose keys are as in a recipe. Raises ``InputError``."""
        return cls().updated(values)

    def to_dict(self) -> dict[str, Any]:
        """As JSON values."""
        return {name: _as_json(getattr(self, name)) for name in _FIELDS}

    def updated(self, values: Mapping[str, Any]) -> Config:
        """A copy with ``values`` laid over it. Tables such as ``settings`` are merged."""
        changes: dict[str, Any] = {}
        for key, value in flatten(values).items():
            name, _, entry = key.partition(".")
            if name not in _TABLES:
                changes[name] = _field_value(name, value)
                continue
            table = changes.setdefault(name, dict(getattr(self, name)))
            if name == "predictors" and entry == EVERY_VIEW:
                table.clear()
            table[entry] = _entry_value(name, key, value)
        return dataclasses.replace(self, **changes)


_FIELDS = {field.name: field for field in dataclasses.fields(Config)}
KEYS = (*_FIELDS, "folds")


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Give each value its one full key: a field's name, or ``table.entry``."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[full_key(f"{prefix}{key}")] = value
    return flat


def full_key(key: str) -> str:
    head, dot, entry = key.partition(".")
    name = head.replace("-", "_")
    if name in _TABLES:
        if not dot and _TABLES[name] != "predictors":
            raise InputError(f"{key} takes a table of NAME = VALUE.")
        return f"{_TABLES[name]}.{entry if dot else EVERY_VIEW}"
    if name in _FIELDS and not dot:
        return name
    return "settings.kfold.folds" if key == "folds" else f"settings.{key}"


def _field_value(name: str, value: Any) -> Any:
    if name in ("data", "test_data"):
        # A path may hold a comma, so it is never split.
        several = value if isinstance(value, list | tuple) else [] if value is None else [value]
        value = [os.fspath(v) if isinstance(v, os.PathLike) else v for v in several]
    value = validate(name, value, type_hints(Config)[name], _FIELDS[name].metadata)
    if isinstance(value, tuple) and len(set(value)) < len(value):
        raise InputError(f"{name} names something twice: {', '.join(value)}.")
    return value


def _entry_value(table: str, key: str, value: Any) -> Any:
    if table == "settings":
        return value
    if table in ("filters", "transforms"):
        several = value if isinstance(value, list | tuple | str) else [value]
        return validate(key, several, tuple[str, ...], {})
    return validate(key, os.fspath(value) if isinstance(value, os.PathLike) else value, str, {})


def check_keyword(key: str) -> None:
    """Refuse a keyword of the Python API that is neither a field nor the name of a flag."""
    if key not in KEYS and key not in _TABLES:
        raise unknown("argument", key, KEYS)


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(entry) for key, entry in value.items()}
    return list(value) if isinstance(value, tuple) else value
