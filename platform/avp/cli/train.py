"""``avp train``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from avp.cli import flags, options
from avp.cli.terminal import print_json, say, showing_progress, warn
from avp.errors import listing

if TYPE_CHECKING:
    from avp.deployment.trained import Validation


def command(
    file: Annotated[
        Path, typer.Option("-o", "--output", metavar="MODEL", help="The model file to write.")
    ],
    recipe: options.Recipe = None,
    from_run: Annotated[
        str | None, typer.Option(metavar="RUN", help="Take the settings of a stored run.")
    ] = None,
    data: options.Data = None,
    fusion: options.Fusion = None,
    views: options.Views = None,
    predictor: options.Predictor = None,
    normalize: options.Normalize = None,
    view_file: options.ViewFile = None,
    classes: options.Classes = None,
    label_map: options.Map = None,
    filters: options.Filter = None,
    skip_bad: options.SkipBad = False,
    seed: options.Seed = None,
    settings: options.Set = None,
    jobs: options.Jobs = None,
    db: options.Db = None,
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """Fit a model to all the data, and save it for 'predict' and 'spot'."""
    from avp.deployment.training import train

    given = flags.config_options(
        data=data, fusion=fusion, views=views, predictor=predictor, normalize=normalize,
        view_file=view_file, classes=classes, label_map=label_map, filters=filters,
        skip_bad=skip_bad, seed=seed, settings=settings,
    )  # fmt: skip
    with showing_progress() as progress:
        model = train(
            recipe, output=file, from_run=from_run, db=db, jobs=jobs, progress=progress, **given
        )
    for note in (*model.cautions, *model.notes):
        warn(note)
    if output is options.Format.JSON:
        print_json({"file": str(file), **model.to_json()})
        return
    config = model.config
    pool = f" and {model.unlabelled:,} unlabelled" if model.unlabelled else ""
    data_name = f"{model.data} (synthetic)" if model.synthetic else model.data
    say(f"Data: {data_name}, {model.labelled:,} labelled{pool} clips")
    say(f"Classes: {listing(model.classes, 12)}")
    say(
        f"Method: {config['fusion']} on {listing(config['views'])}; normalize {config['normalize']}"
    )
    if model.validation:
        say(f"Each clip alone, with no subject given: {spelt(model.validation)}")
    say(f"Wrote {file}")


def spelt(found: Validation) -> str:
    """A cross-validated result, in two lines."""
    folds = f"{found.folds} folds" if found.folds > 1 else "one split"
    split = "sharing no subject" if found.subject_independent else "not subject-independent"
    return (
        f"UAR {found.uar:.3f}, accuracy {found.accuracy:.3f}\n"
        f"  (cross-validated on {found.clips:,} clips in {folds}, {split})"
    )
