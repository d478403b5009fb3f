"""The checks of an installed plugin package: of all that it provides, and of how it loads."""

import json
import subprocess
import sys
from collections.abc import Mapping
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from avp.errors import InputError, listing
from avp.experiment import plan_runs
from avp.recipe import load_recipe, plan_batch
from avp.registry import KINDS, installed
from avp.testing.expectations import Check, expect
from avp.testing.suites import checks

HEAVY = (
    "jax", "librosa", "matplotlib", "numba", "pandas", "scipy", "sklearn", "tensorflow", "torch",
    "transformers",
)  # fmt: skip
# Only a new process can show what loading the package imports.
_DISCOVER = """
import json, sys
from importlib import metadata
from avp.registry import KINDS, Registry
registry = Registry()
for point in metadata.distribution(sys.argv[1]).entry_points.select(group="avp"):
    registry.add(point.load(), package=sys.argv[1])
found = sum(len(registry.entries(kind)) for kind in KINDS)
print("", json.dumps([found, registry.broken_report(), list(sys.modules)]), sep="\\n")
"""


def plugin_checks(package: str, examples: Mapping[str, Any] = {}) -> list[Check]:
    """Every check of an installed package. ``examples`` are by the name of a component.

    A recipe's example is the data to plan it on, in place of its own.
    """
    try:
        name = metadata.distribution(package).name
    except metadata.PackageNotFoundError:
        raise InputError(
            f"The package '{package}' is not installed. In its folder, run: pip install -e ."
        ) from None
    found = [Check(name, "discovery", partial(_check_discovery, name))]
    for entry in (e for kind in KINDS for e in installed().entries(kind) if e.package == name):
        subject, example = f"{entry.kind}:{entry.name}", examples.get(entry.name)
        found.append(Check(subject, "unique_name", partial(_check_name, entry.kind, entry.name)))
        if entry.kind == "recipe":
            found.append(Check(subject, "plan", partial(_check_recipe, entry.value, example)))
        elif entry.kind == "command":
            found.append(Check(subject, "help", partial(_check_command, entry.name, entry.value)))
        else:
            found += checks(entry.value, example)
    return found


def _check_discovery(package: str) -> None:
    done = _python("-c", _DISCOVER, package)
    found, broken, modules = json.loads(done.stdout.splitlines()[-1])
    expect(not broken, broken.strip())
    expect(found, "it provides nothing: it needs an entry point in the group 'avp', and a hook")
    expect(done.stdout.count("\n") == 2, "it prints while loading, which spoils --format json")
    heavy = listing(name for name in HEAVY if name in modules)
    expect(not heavy, f"every command would import {heavy}; import it where it is used")


def _check_name(kind: Any, name: str) -> None:
    installed().entry(kind, name)


def _check_recipe(path: Path, data: Any) -> None:
    expect(load_recipe(path).description, "it needs a description")
    for plan in plan_runs(plan_batch(path, {"data": data} if data else {}, {})):
        plan.folds()


def _check_command(name: str, function: object) -> None:
    expect(function.__doc__, "it needs a docstring, which is its help")
    shown = _python("-m", "avp", name, "--help").stdout
    summary = str(function.__doc__).split()[:5]
    expect(" ".join(summary) in " ".join(shown.split()), "avp has its own command of that name")


def _python(*arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-X", "utf8", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    expect(done.returncode == 0, done.stderr.strip())
    return done
