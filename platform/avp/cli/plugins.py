"""``avp plugins``."""

import dataclasses
import itertools
from typing import Annotated

import typer

from avp.cli import options
from avp.cli.terminal import print_json, print_table, say, warn

command = typer.Typer(invoke_without_command=True, rich_markup_mode=None)


@command.callback()
def _list(
    context: typer.Context,
    only: Annotated[
        str | None, typer.Option(metavar="NAME", help="Show only this kind, component or package.")
    ] = None,
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """List the installed components, with their packages and settings."""
    if context.invoked_subcommand:
        return
    from avp.catalogue import plugins
    from avp.registry import installed

    found = plugins(only)
    if output is options.Format.JSON:
        print_json([dataclasses.asdict(description) for description in found])
    else:
        for (kind, package), group in itertools.groupby(
            sorted(found, key=lambda d: (d.package, d.kind)),
            key=lambda d: (d.kind, f"{d.package} {d.version}"),
        ):
            rows = []
            for item in group:
                rows.append((item.name, "", item.summary))
                rows += [(f"  .{s.name}", _text(s.default), s.meaning) for s in item.settings]
            print_table(["Name", "Default", "Meaning"], rows, title=f"{kind.title()}s of {package}")
            say()
    for plugin, why in installed().broken.items():
        warn(f"The plugin {plugin} could not be loaded: {why}")
    for (kind, name), same in itertools.groupby(found, key=lambda d: (d.kind, d.name)):
        if len(packages := [item.package for item in same]) > 1:
            warn(f"The {kind} '{name}' cannot be used: {' and '.join(packages)} both provide it.")


def _text(value: object) -> str:
    if isinstance(value, tuple | list):
        return ",".join(map(str, value)) or "none"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
