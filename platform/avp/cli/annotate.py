"""``avp annotate``."""

import itertools
from pathlib import Path
from typing import Annotated

import typer

from avp.cli import flags, options
from avp.cli.terminal import print_json, print_table, say, showing_progress, warn
from avp.cli.train import spelt

_SHOWN = 10


def command(
    data: Annotated[
        list[str], typer.Option(metavar="SOURCE", help="A corpus in which most labels are empty.")
    ],
    file: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="The new manifest, a .csv file.")
    ],
    recipe: options.Recipe = None,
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
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """Label a corpus from a few examples, and rank the clips most worth labelling next.

    With no recipe and no --fusion, the recipe is 'few-labels'.
    """
    from avp.deployment.annotating import annotate

    given = flags.config_options(
        data=data, fusion=fusion, views=views, predictor=predictor, normalize=normalize,
        view_file=view_file, classes=classes, label_map=label_map, filters=filters,
        skip_bad=skip_bad, seed=seed, settings=settings,
    )  # fmt: skip
    with showing_progress() as progress:
        found = annotate(recipe, output=file, jobs=jobs, progress=progress, **given)
    for note in [*found.notes, *["The data is synthetic."] * found.synthetic]:
        warn(note)
    if output is options.Format.JSON:
        print_json({"file": str(file), **found.to_json()})
        return
    first = itertools.islice(found.guesses.items(), _SHOWN)
    print_table(
        ["Rank", "Clip", "Model label", "Confidence"],
        ((guess.rank, clip, guess.label, f"{guess.confidence:.3f}") for clip, guess in first),
        title="Most worth labelling next",
        right=[0, 3],
    )
    say()
    if found.validation:
        say(f"The given labels, hidden a fold at a time: {spelt(found.validation)}")
    say(f"Wrote {found.given:,} given and {len(found.guesses):,} model labels to {file}")
    say("To correct a row, change its label; to confirm one, set its label_source to 'given'.")
