"""Turn the text of flags into the options of the Python API."""

from collections.abc import Sequence
from typing import Any

from avp.errors import InputError


def pairs(flag: str, texts: Sequence[str] | None) -> dict[str, str]:
    """``KEY=VALUE`` flags as a dictionary."""
    found: dict[str, str] = {}
    for key, value in (_split(flag, text) for text in texts or ()):
        if found.setdefault(key, value) != value:
            raise InputError(f"{flag} gives '{key}' two values: {found[key]} and {value}.")
    return found


def filters(texts: Sequence[str] | None) -> dict[str, list[str]]:
    """``--filter`` flags; a column may be given several values, by commas or by repeating it."""
    found: dict[str, list[str]] = {}
    for column, values in (_split("--filter", text) for text in texts or ()):
        found.setdefault(column, []).extend(value.strip() for value in values.split(","))
    return found


def sweep(texts: Sequence[str] | None) -> dict[str, list[Any]]:
    """``--sweep`` flags, each with comma-separated values or a TOML array."""
    import tomllib

    axes = {}
    for key, values in pairs("--sweep", texts).items():
        if not values.startswith("["):
            axes[key] = [value.strip() for value in values.split(",") if value.strip()]
            continue
        try:
            axes[key] = tomllib.loads(f"values = {values}")["values"]
        except (tomllib.TOMLDecodeError, RecursionError):
            example = """'views=[["mfcc"], ["mfcc", "face"]]'"""
            raise InputError(f"--sweep {key} is not a TOML array, such as {example}.") from None
    return axes


def config_options(**flags: Any) -> dict[str, Any]:
    """The flags that were given, by the names of ``Config``'s fields."""
    from avp.config import EVERY_VIEW, flatten

    predictors = [
        p if "=" in p else f"{EVERY_VIEW}={p}" for p in flags.pop("predictor", None) or ()
    ]
    tables = {
        # The predictor for every view comes first, so that one view's own can replace it.
        "predictors": pairs("--predictor", sorted(predictors, key=lambda p: p[0] != EVERY_VIEW)),
        "view_files": pairs("--view-file", flags.pop("view_file", None)),
        "label_map": pairs("--map", flags.pop("label_map", None)),
        "filters": filters(flags.pop("filters", None)),
    }
    settings = flatten(pairs("--set", flags.pop("settings", None)))
    given = {key: value for key, value in flags.items() if value is not None and value is not False}
    options: dict[str, Any] = {}
    for key, value in (flatten(tables | given) | settings).items():
        table, dot, entry = key.partition(".")
        options[table] = {**options.get(table, {}), entry: value} if dot else value
    return options


def _split(flag: str, text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"{flag} takes NAME=VALUE, not '{text}'.")
    return key.strip(), value.strip()
