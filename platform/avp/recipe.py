"""Recipes and sweeps: turn a TOML file and what overrides it into a list of configurations."""

from __future__ import annotations

import dataclasses
import itertools
import math
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from avp.config import Config, flatten
from avp.errors import BadFileError, InputError
from avp.registry import installed

MOST_RUNS = 10_000
_MOST_BYTES = 2**20


@dataclass(frozen=True)
class Recipe:
    """Settings for one or more runs."""

    name: str = ""
    description: str = ""
    runs: Sequence[Mapping[str, Any]] = ({},)
    """Each run's settings, by full key."""
    sweep: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    both_directions: bool = False
    """With test data, every run is also made with the two corpora swapped."""
    path: Path | None = None


@dataclass(frozen=True)
class Batch:
    """The runs of one command."""

    configs: Sequence[Config]
    recipe: str | None = None
    swept: Sequence[str] = ()
    required: Sequence[str] = ()
    """The full keys that the user gave; it is an error if no run has a use for one."""


def recipes() -> list[Recipe]:
    """The recipes that the installed plugins ship."""
    return [_read(entry.value) for entry in installed().entries("recipe")]


def load_recipe(recipe: str | Path) -> Recipe:
    """A shipped recipe by name, or a TOML file."""
    path = Path(recipe)
    if isinstance(recipe, Path) or path.suffix.lower() == ".toml" or path.is_file():
        return _read(path)
    return _read(installed().get("recipe", recipe))


def plan_batch(
    recipe: str | Path | None, overrides: Mapping[str, Any], sweep: Mapping[str, Any]
) -> Batch:
    """Every run of the recipe, with ``overrides`` laid over it, at every point of the sweep."""
    base = load_recipe(recipe) if recipe else Recipe()
    given, swept = flatten(overrides), _sweep_values(sweep)
    if clash := sorted(given.keys() & swept.keys()):
        raise InputError(f"{_short(clash[0])} is both set and swept. Give it once.")
    axes = {key: values for key, values in base.sweep.items() if key not in given} | swept
    size = len(base.runs) * math.prod(len(values) for values in axes.values())
    if size > MOST_RUNS:
        raise InputError(f"This sweep has {size:,} runs; the limit is {MOST_RUNS:,}.")

    def run_at(run: Mapping[str, Any], point: Sequence[Any]) -> Config:
        changes = given | dict(zip(axes, point, strict=True))
        # The recipe's test corpus belongs with the recipe's training corpus.
        own = {k: v for k, v in run.items() if k != "test_data" or "data" not in changes}
        config = Config.from_dict(own).updated(changes)
        if "name" in given and len(base.runs) > 1 and "name" in run:
            return dataclasses.replace(config, name=f"{config.name}: {run['name']}")
        return dataclasses.replace(config, name=config.name or base.name)

    configs = [run_at(run, at) for run in base.runs for at in itertools.product(*axes.values())]
    if base.both_directions:
        crossed = [config for config in configs if config.test_data]
        configs += [dataclasses.replace(c, data=c.test_data, test_data=c.data) for c in crossed]
    required = [*given, *swept]
    return Batch(configs, base.name or None, [_short(key) for key in axes], required)


def _short(key: str) -> str:
    return key.removeprefix("settings.")


def _sweep_values(sweep: Mapping[str, Any]) -> dict[str, Sequence[Any]]:
    axes = flatten(sweep)
    for key, values in axes.items():
        if not isinstance(values, list | tuple | range) or not values:
            raise InputError(f"The sweep of {_short(key)} needs a list of values, not {values!r}.")
    return axes


def _read(path: Path) -> Recipe:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError("a recipe may be 1 MB at most")
        shared = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        description = str(shared.pop("description", ""))
        both_directions = shared.pop("both_directions", False)
        sweep, runs = shared.pop("sweep", {}), shared.pop("runs", [{}])
        if not (isinstance(runs, list) and runs and all(isinstance(r, dict) for r in runs)):
            raise InputError("write each run as a [[runs]] table")
        if not isinstance(sweep, dict) or not isinstance(both_directions, bool):
            raise InputError("write sweep as a [sweep] table, and both_directions as true or false")
        flat = [_anchored(flatten(shared) | flatten(run), path.parent) for run in runs]
        for run in flat:
            Config.from_dict(run)
        axes = {
            key: [_anchored({key: value}, path.parent)[key] for value in values]
            for key, values in _sweep_values(sweep).items()
        }
    except OSError as error:
        raise BadFileError(path, error.strerror or str(error)) from None
    except UnicodeDecodeError:
        raise BadFileError(path, "TOML files must be saved as UTF-8") from None
    except RecursionError:
        raise BadFileError(path, "its tables are nested too deeply") from None
    except ValueError as error:
        raise BadFileError(path, str(error)) from None
    return Recipe(path.stem, description, flat, axes, both_directions, path)


def _anchored(run: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The run, with the paths that it names taken from the recipe's folder."""

    def anchor(value: Any) -> Any:
        if not isinstance(value, str):
            return [anchor(item) for item in value] if isinstance(value, list) else value
        reader, colon, location = value.partition(":")
        if reader not in installed().names("reader"):
            return str(folder / Path(value).expanduser())
        if colon and installed().get("reader", reader).needs_path:
            return f"{reader}:{folder / Path(location).expanduser()}"
        return str(folder / value) if not colon and (folder / value).exists() else value

    paths = ("data", "test_data", "view_files")
    return {k: anchor(v) if k.partition(".")[0] in paths else v for k, v in run.items()}
