"""``avp compare``."""

from enum import StrEnum
from typing import Annotated

import typer

from avp.cli.options import Db
from avp.cli.summary import print_csv, print_tables
from avp.cli.terminal import print_json, say, warn


class TableFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"
    LATEX = "latex"


Runs = Annotated[
    list[str] | None,
    typer.Argument(metavar="[RUN]...", help="Ids, ranges such as 3-7, names, or 'last'."),
]
Baseline = Annotated[
    str | None,
    typer.Option(
        metavar="RUN", help="Test each run against this one; or 'control', or 'auto' to choose."
    ),
]
Metrics = Annotated[
    list[str] | None,
    typer.Option("--metric", metavar="NAME", help="A metric to show. The first is the one tested."),
]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="EXPR", help="Such as 'uar>0.8 and fusion=prediction' or 'name~audio'."),
]


def command(
    runs: Runs = None,
    baseline: Baseline = None,
    metrics: Metrics = None,
    where: Where = None,
    sort: Annotated[
        str | None,
        typer.Option(metavar="KEY", help="A metric, best first, or a setting. -KEY reverses."),
    ] = None,
    top: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only the best N of each table.")
    ] = None,
    pivot: Annotated[
        str | None,
        typer.Option(metavar="[ROWS,]COLUMNS", help="A grid: label_budget, or data,test_data."),
    ] = None,
    db: Db = None,
    output: Annotated[
        TableFormat, typer.Option("--format", help="How to print the result.")
    ] = TableFormat.TABLE,
) -> None:
    """Compare stored runs, and test whether one really beats another."""
    from avp.results.comparison import compare
    from avp.results.comparison_tables import comparison_records, comparison_tables
    from avp.results.markup import latex, markdown

    comparison = compare(
        runs or (),
        db=db,
        baseline=baseline,
        metric=metrics or (),
        where=where or (),
        sort=sort,
        top=top,
        pivot=[key.strip() for key in pivot.split(",")] if pivot else (),
    )
    if output is TableFormat.JSON and not pivot:
        print_json(comparison.to_json())
    elif output in (TableFormat.JSON, TableFormat.CSV):
        records = comparison_records(comparison, every_setting=False)
        if output is TableFormat.JSON:
            print_json(records)
        elif records:
            print_csv(list(records[0]), [list(record.values()) for record in records])
    elif tables := comparison_tables(comparison):
        if output is TableFormat.TABLE:
            print_tables(tables)
        else:
            say(markdown(tables) if output is TableFormat.MARKDOWN else latex(tables))
    if not comparison.blocks:
        warn("No run matches." if where else "There are no runs yet. 'avp run' makes one.")
