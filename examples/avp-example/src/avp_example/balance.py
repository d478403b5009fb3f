"""A command: Typer makes its parameters into arguments and options."""

import json
from collections import Counter, defaultdict
from typing import Annotated, Literal

import typer

import avp


def balance(
    source: Annotated[str, typer.Argument(help="A manifest, a corpus folder or demo.")],
    output: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
) -> None:
    """Count each subject's clips in each class."""
    # An avp.InputError from here reaches the user as a message, with exit code 2.
    corpus = avp.load_corpus([source])
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for clip in corpus.clips:
        counts[clip.subject or "unknown"][clip.label or "unlabelled"] += 1
    if output == "json":
        typer.echo(json.dumps({"synthetic": corpus.synthetic, "subjects": counts}, indent=2))
        return
    typer.echo(f"{corpus.name} (synthetic)" if corpus.synthetic else corpus.name)
    for subject, classes in counts.items():
        typer.echo(f"{subject}: " + ", ".join(f"{n} {name}" for name, n in sorted(classes.items())))
