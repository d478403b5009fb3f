"""``avp show``."""

from enum import StrEnum
from typing import Annotated

import typer

from avp.cli.options import Db
from avp.cli.summary import print_csv, print_tables
from avp.cli.terminal import print_json


class ShowFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


OneRun = Annotated[str, typer.Argument(metavar="RUN", help="An id, a name, or 'last'.")]


def command(
    run: OneRun,
    errors: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many of the worst errors to list.")
    ] = 10,
    db: Db = None,
    output: Annotated[
        ShowFormat, typer.Option("--format", help="csv gives the prediction for every clip.")
    ] = ShowFormat.TABLE,
) -> None:
    """Show one run: its results by class and subject, its errors and its settings."""
    from avp.results.detail_tables import detail_tables
    from avp.results.details import show

    details = show(run, db=db)
    if output is ShowFormat.JSON:
        print_json(details.to_json(errors))
    elif output is ShowFormat.CSV:
        print_csv(*details.predictions())
    else:
        print_tables(detail_tables(details, errors))
