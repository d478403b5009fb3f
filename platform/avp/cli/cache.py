"""``avp cache``."""

import dataclasses
from typing import Annotated

import typer

from avp.cli import options
from avp.cli.terminal import print_json, print_table, say
from avp.errors import InputError


def command(
    action: Annotated[str | None, typer.Argument(metavar="[clear]", show_default=False)] = None,
    parts: Annotated[
        list[str] | None, typer.Argument(metavar="[PART...]", help="Clear only these parts.")
    ] = None,
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """Show the cache of features and tracked faces, or clear it."""
    from avp.cache_parts import cache_usage, clear_cache
    from avp.locations import cache_folder

    if action not in (None, "clear"):
        raise InputError(f"Unknown action '{action}'. Use 'avp cache' or 'avp cache clear'.")
    found = clear_cache(parts or ()) if action else cache_usage()
    total = sum(part.bytes for part in found)
    if output is options.Format.JSON:
        listed = [dataclasses.asdict(part) for part in found]
        folder = str(cache_folder())
        print_json({"folder": folder, "cleared": bool(action), "bytes": total, "parts": listed})
        return
    if found:
        rows = ((part.name, f"{part.files:,}", _size(part.bytes)) for part in found)
        print_table(["Part", "Files", "Size"], rows, right=[1, 2])
    say(
        f"Removed {_size(total)} from {cache_folder()}"
        if action
        else f"{_size(total)} in {cache_folder()}"
    )


def _size(count: int) -> str:
    unit, scale = ("GB", 1e9) if count >= 1e9 else ("MB", 1e6) if count >= 1e6 else ("kB", 1e3)
    return f"{count / scale:.1f} {unit}"
