"""``avp plugins`` and ``avp plugins new``."""

from __future__ import annotations

import dataclasses
import itertools
from typing import TYPE_CHECKING, Annotated

import typer

from avp.cli import options
from avp.cli.terminal import print_json, print_table, say, warn

if TYPE_CHECKING:
    from avp.catalogue import Description

command = typer.Typer(invoke_without_command=True, rich_markup_mode=None)


@command.callback()
def _list(
    context: typer.Context,
    only: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Only this kind, component, package or scikit-learn estimator."
        ),
    ] = None,
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """List the installed components, with their packages and settings."""
    if context.invoked_subcommand:
        return
    from avp.catalogue import plugin_problems, plugins

    found = plugins(only)
    if output is options.Format.JSON:
        print_json([dataclasses.asdict(description) for description in found])
    else:
        _print_tables(found)
    for problem in plugin_problems():
        warn(problem)


@command.command("new")
def _new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Of the package and its component.")],
    kind: Annotated[
        str,
        typer.Option(
            "--kind",
            metavar="KIND",
            help="reader, extractor, transform, predictor, fusion, protocol, metric, recipe or "
            "command.",
        ),
    ] = "extractor",
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """Write a plugin package, with a working component and its tests, in the folder NAME."""
    from avp.cli.app import COMMANDS
    from avp.errors import InputError
    from avp.scaffold import new_plugin

    if kind == "command" and name in COMMANDS:
        raise InputError(f"avp has its own command named '{name}'. Choose another name.")
    made = new_plugin(name, kind)
    files = [str(file) for file in made.files]
    if output is options.Format.JSON:
        print_json(dataclasses.asdict(made) | {"folder": str(made.folder), "files": files})
        return
    steps = [f'pip install -e "./{name}[test]"', f"pytest {name}", made.usage]
    say("\n  ".join([f"Wrote the {kind} '{name}':", *files]))
    say("\n  ".join(["\nTo install, test and use it:", *steps]))


def _print_tables(found: list[Description]) -> None:
    if not found:
        say("None is installed. 'avp plugins new NAME --kind KIND' writes one.")
    for (kind, package), group in itertools.groupby(
        found, key=lambda item: (item.kind, f"{item.package} {item.version}")
    ):
        rows = []
        for item in group:
            rows.append((item.name, item.summary))
            rows += [(f"  {s.name} = {_text(s.default)}", s.meaning) for s in item.settings]
        print_table(["Name and settings", "Meaning"], rows, title=f"{kind.title()}s of {package}")
        say()
    if any(item.settings for item in found):
        say("Change a setting with --set NAME.SETTING=VALUE.")


def _text(value: object) -> str:
    if isinstance(value, tuple | list):
        return ",".join(map(str, value)) or "none"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
