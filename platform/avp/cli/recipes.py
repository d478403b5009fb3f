"""``avp recipes``."""

from typing import Annotated

import typer

from avp.cli import options
from avp.cli.terminal import print_json, print_table, say


def command(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Print this recipe, to copy and change.")
    ] = None,
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """List the shipped recipes, or print one."""
    from avp.recipe import load_recipe, recipes

    found = [load_recipe(name)] if name else recipes()
    if output is options.Format.JSON:
        keys = ("name", "description", "runs", "sweep", "both_directions")
        print_json([{key: getattr(recipe, key) for key in keys} for recipe in found])
    elif name and found[0].path:
        say(found[0].path.read_text(encoding="utf-8-sig").rstrip())
    else:
        print_table(["Recipe", "What it runs"], [(r.name, r.description) for r in found])
