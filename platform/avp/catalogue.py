"""Describe the installed components, for ``avp plugins``."""

import dataclasses
import inspect
from dataclasses import dataclass
from typing import Any

from avp.errors import InputError, unknown
from avp.recipe import load_recipe
from avp.registry import KINDS, Entry, installed
from avp.stock_predictor import stock_predictor

_BUILT_IN = "avp-platform"


@dataclass(frozen=True)
class Setting:
    name: str
    default: Any
    meaning: str


@dataclass(frozen=True)
class Description:
    """One component, recipe or command."""

    kind: str
    name: str
    package: str
    version: str
    summary: str
    settings: list[Setting]


def plugins(only: str | None = None) -> list[Description]:
    """All that the installed plugins provide, or ``only`` one kind, name or package.

    The import path of a scikit-learn estimator gives the settings that it has as a predictor.
    """
    registry = installed()
    entries = [entry for kind in KINDS for entry in registry.entries(kind)]
    chosen = [e for e in entries if only in (None, e.kind, f"{e.kind}s", e.name, e.package)]
    if only and not chosen and "." in only:
        cls = stock_predictor(only)
        package, _, version = cls().provider().partition(" ")
        chosen = [Entry("predictor", only, cls, package, version)]
    if only and not chosen and only.removesuffix("s") not in KINDS:
        valid = [*KINDS, *(name for entry in entries for name in (entry.name, entry.package))]
        error = unknown("kind, name or package", only, valid)
        raise InputError(f"{error}{registry.broken_report()}")
    # Other packages come last, where a long listing leaves them in view.
    chosen.sort(key=lambda entry: (entry.package != _BUILT_IN, entry.package))
    return [_describe(entry) for entry in chosen]


def plugin_problems() -> list[str]:
    """A message for each plugin that could not be loaded, and each name that two provide."""
    registry, clashes = installed(), []
    for kind in KINDS:
        for name in registry.names(kind):
            try:
                registry.entry(kind, name)
            except InputError as error:
                clashes.append(str(error))
    return [*filter(None, registry.broken_report().split("\n")), *clashes]


def _describe(entry: Entry) -> Description:
    settings = []
    if entry.kind == "recipe":
        try:
            summary = load_recipe(entry.value).description
        except InputError as error:
            summary = f"It cannot be read: {error}"
    else:
        summary = inspect.cleandoc(entry.value.__doc__ or "").partition("\n")[0]
    if dataclasses.is_dataclass(entry.value):
        settings = [
            Setting(field.name, _default(field), field.metadata.get("meaning", ""))
            for field in dataclasses.fields(entry.value)
        ]
    return Description(entry.kind, entry.name, entry.package, entry.version, summary, settings)


def _default(field: dataclasses.Field[Any]) -> Any:
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return None if field.default is dataclasses.MISSING else field.default
