"""Describe the installed components, for ``avp plugins``."""

import dataclasses
import inspect
from dataclasses import dataclass
from typing import Any

from avp.errors import unknown
from avp.registry import KINDS, Entry, installed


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
    """All that the installed plugins provide, or ``only`` one kind, name or package."""
    entries = [entry for kind in KINDS for entry in installed().entries(kind)]
    chosen = [e for e in entries if only in (None, e.kind, f"{e.kind}s", e.name, e.package)]
    if only and not chosen and only.removesuffix("s") not in KINDS:
        raise unknown("kind, name or package", only, [*KINDS, *(e.name for e in entries)])
    return [_describe(entry) for entry in chosen]


def _describe(entry: Entry) -> Description:
    settings = []
    if entry.kind == "recipe":
        from avp.recipe import load_recipe

        summary = load_recipe(entry.value).description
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
