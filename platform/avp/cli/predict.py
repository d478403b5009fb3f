"""``avp predict``."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from avp.cli import flags, options
from avp.cli.summary import print_csv, print_tables
from avp.cli.terminal import print_json, showing_progress

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file from 'avp train'.")]
Landmarks = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The recording's facial points, as OpenFace writes them."),
]
_MOST_COLUMNS = 4


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def command(
    model: ModelFile,
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Recordings, folders or manifests.")
    ],
    landmarks: Landmarks = None,
    view_file: options.ViewFile = None,
    alone: Annotated[
        bool, typer.Option("--alone", help="Ignore subjects, and treat each clip by itself.")
    ] = False,
    skip_bad: options.SkipBad = False,
    settings: options.Set = None,
    jobs: options.Jobs = None,
    output: Annotated[
        Format, typer.Option("--format", help="How to print the result.")
    ] = Format.TABLE,
) -> None:
    """Label clips with a trained model, and give each class's probability."""
    from avp.deployment.predicting import predict
    from avp.outputs import path_from
    from avp.results.tables import Table

    with showing_progress() as progress:
        found = predict(
            model, files, landmarks=landmarks, view_files=flags.pairs("--view-file", view_file),
            settings=flags.pairs("--set", settings), alone=alone, skip_bad=skip_bad, jobs=jobs,
            progress=progress,
        )  # fmt: skip
    # A file is named as it was typed, and else from the current folder.
    typed = {str(Path(file).absolute()): file for file in files}
    names = [typed.get(one.file) or path_from(Path("here"), one.file) for one in found]
    rows, classes = list(zip(names, found, strict=True)), list(found[0].scores)
    if output is Format.JSON:
        print_json([one.to_json() | {"file": name} for name, one in rows])
    elif output is Format.CSV:
        header = ["id", "file", "start", "end", "label", "label_source", "model_label"]
        cells = (
            [one.clip.id, name, one.clip.start, one.clip.end, one.label, "model", one.label]
            + [round(share, 6) for share in one.scores.values()]
            for name, one in rows
        )
        print_csv(header + [f"score.{name}" for name in classes], cells)
    else:
        shown = classes if len(classes) <= _MOST_COLUMNS else []
        table = [
            [one.clip.id, one.label, *(f"{one.scores[c]:.3f}" for c in shown or [one.label])]
            for one in found
        ]
        print_tables([Table("", ["clip", "model label", *(shown or ["probability"])], table, 2)])
