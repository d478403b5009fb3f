"""Options that several commands take."""

from enum import StrEnum
from typing import Annotated

import typer


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]
Db = Annotated[
    str | None,
    typer.Option(
        metavar="PATH_OR_URL", help="The results database [default: AVP_DB, else experiments.db]."
    ),
]
Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Cores to use [default: all of them].")
]
Classes = Annotated[str | None, typer.Option(metavar="a,b", help="Keep only these classes.")]
Map = Annotated[
    list[str] | None, typer.Option("--map", metavar="FROM=TO", help="Rename or merge a label.")
]
Filter = Annotated[
    list[str] | None,
    typer.Option("--filter", metavar="COLUMN=VALUE", help="Keep only the matching clips."),
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A setting; 'avp plugins' lists them."),
]
SkipBad = Annotated[
    bool, typer.Option("--skip-bad", help="Leave out clips with bad files, and record them.")
]
Recipe = Annotated[
    str | None,
    typer.Argument(metavar="[RECIPE]", help="A TOML file, or a name from 'avp recipes'."),
]
Data = Annotated[
    list[str] | None,
    typer.Option(
        metavar="SOURCE", help="A manifest, corpus folder or reader:path; repeat to pool."
    ),
]
Fusion = Annotated[str | None, typer.Option(metavar="NAME", help="The fusion strategy.")]
Views = Annotated[str | None, typer.Option(metavar="a,b", help="The views to use.")]
Predictor = Annotated[
    list[str] | None,
    typer.Option(metavar="[VIEW=]NAME", help="A predictor, or a scikit-learn estimator's path."),
]
Normalize = Annotated[
    str | None,
    typer.Option(metavar="train|subject|none", help="Whose statistics scale the features."),
]
ViewFile = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=FILE", help="A precomputed view with a row for each clip."),
]
Seed = Annotated[int | None, typer.Option(metavar="N", help="The random seed [default: 0].")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask scheduler's cluster.")
]
