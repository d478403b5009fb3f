"""``avp delete``."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from avp.cli.options import Db, Format, FormatOption
from avp.cli.summary import print_tables
from avp.cli.terminal import print_json, say
from avp.errors import AvpError, listing

if TYPE_CHECKING:
    from avp.store import Run


def command(
    runs: Annotated[
        list[str],
        typer.Argument(metavar="RUN...", help="Ids, ranges such as 3-7, names, or 'last'."),
    ],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    db: Db = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Delete runs with their predictions and traces, after asking."""
    from avp.results.deletion import delete

    deleted = delete(runs, db=db, confirm=None if yes else _ask)
    if not deleted:
        raise AvpError("Nothing was deleted. Answer y, or pass --yes.")
    if output is Format.JSON:
        print_json([run.to_json() for run in deleted])
    else:
        say(f"Deleted: {listing((run.id for run in deleted), 20)}.")


def _ask(runs: Sequence[Run]) -> bool:
    from avp.results.blocks import make_blocks
    from avp.results.comparison import Comparison
    from avp.results.comparison_tables import comparison_tables

    print_tables(comparison_tables(Comparison(make_blocks(runs))), stderr=True)
    which = "this run" if len(runs) == 1 else f"these {len(runs)} runs"
    typer.echo(f"Delete {which} for good? [y/N] ", nl=False, err=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
