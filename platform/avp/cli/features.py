"""``avp features``."""

from pathlib import Path
from typing import Annotated

import typer

from avp.cli import flags, options
from avp.cli.check import Source
from avp.cli.terminal import print_json, print_table, say, showing_progress, warn


def command(
    source: Source,
    file: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="A .csv, .csv.gz or .npz file.")
    ],
    views: options.Views = None,
    view_file: options.ViewFile = None,
    classes: options.Classes = None,
    label_map: options.Map = None,
    filters: options.Filter = None,
    skip_bad: options.SkipBad = False,
    settings: options.Set = None,
    jobs: options.Jobs = None,
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """Export views of a corpus, for use in other tools."""
    from avp.export import features

    given = flags.config_options(
        views=views, view_file=view_file, classes=classes, label_map=label_map, filters=filters,
        skip_bad=skip_bad, settings=settings,
    )  # fmt: skip
    with showing_progress() as progress:
        export = features(source, file, jobs=jobs, progress=progress, **given)
    for note in export.notes:
        warn(note)
    for clip, cause in export.skipped.items():
        warn(f"{clip} is left out: {cause}")
    shapes = {name: view.values.shape for name, view in export.views.items()}
    if output is options.Format.JSON:
        sizes = {name: {"rows": rows, "dim": dim} for name, (rows, dim) in shapes.items()}
        summary = {"file": str(file), "clips": len(export.clips), "views": sizes}
        print_json(summary | {"skipped": dict(export.skipped)})
    else:
        table = ((name, f"{rows:,}", dim) for name, (rows, dim) in shapes.items())
        print_table(["View", "Rows", "Columns"], table, right=[1, 2])
        say(f"Wrote {len(export.clips):,} clips to {file}")
