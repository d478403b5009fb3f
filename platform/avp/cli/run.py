"""``avp run``."""

from typing import Annotated

import typer

from avp.cli import flags, options
from avp.cli.terminal import print_json, showing_progress


def command(
    recipe: options.Recipe = None,
    fusion: options.Fusion = None,
    views: options.Views = None,
    predictor: options.Predictor = None,
    normalize: options.Normalize = None,
    data: options.Data = None,
    test_data: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="Test on this other corpus.")
    ] = None,
    view_file: options.ViewFile = None,
    classes: options.Classes = None,
    label_map: options.Map = None,
    filters: options.Filter = None,
    skip_bad: options.SkipBad = False,
    protocol: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="kfold, loso, given, holdout or transductive."),
    ] = None,
    folds: Annotated[int | None, typer.Option(metavar="N", help="The k of kfold.")] = None,
    label_budget: Annotated[
        int | None, typer.Option(metavar="N", help="Labels kept in each training fold.")
    ] = None,
    repeats: Annotated[
        int | None, typer.Option(metavar="N", help="Repeats, each with its own seeds.")
    ] = None,
    seed: options.Seed = None,
    settings: options.Set = None,
    sweep: Annotated[
        list[str] | None, typer.Option(metavar="KEY=a,b", help="A run for each of these values.")
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="A name for the run.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Skip the trials that are already stored.")
    ] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    db: options.Db = None,
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """Run an experiment and log its results.

    With no --data it runs on 'demo', a small synthetic corpus.
    """
    from avp.runner import run

    given = flags.config_options(
        fusion=fusion, views=views, predictor=predictor, normalize=normalize,
        data=data, test_data=test_data, view_file=view_file,
        classes=classes, label_map=label_map, filters=filters, skip_bad=skip_bad,
        protocol=protocol, folds=folds, label_budget=label_budget, repeats=repeats, seed=seed,
        settings=settings, name=name,
    )  # fmt: skip
    with showing_progress() as progress:
        summaries = run(
            recipe, sweep=flags.sweep(sweep), resume=resume,
            db=db, jobs=jobs, scheduler=scheduler, progress=progress, **given,
        )  # fmt: skip
    if output is options.Format.JSON:
        print_json([summary.to_json() for summary in summaries])
    else:
        from avp.cli.summary import print_runs

        print_runs(summaries)
