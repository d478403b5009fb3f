"""``avp spot``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from avp.cli import flags, options
from avp.cli.predict import Landmarks, ModelFile
from avp.cli.terminal import print_json, print_table, say, showing_progress, warn

if TYPE_CHECKING:
    from avp.deployment.spotting import Spotted

_CLIP = "[default: a training clip's length]"


def command(
    model: ModelFile,
    recording: Annotated[Path, typer.Argument(metavar="RECORDING", help="Audio or video.")],
    file: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="FILE", help="A .TextGrid, .eaf, .txt (Audacity) or .csv."
        ),
    ] = None,
    classes: Annotated[
        str | None, typer.Option(metavar="a,b", help="Keep only the events of these classes.")
    ] = None,
    landmarks: Landmarks = None,
    window: Annotated[
        float | None, typer.Option(metavar="SECONDS", help=f"How much is judged at once {_CLIP}.")
    ] = None,
    smoothing: Annotated[
        float | None, typer.Option(metavar="SECONDS", help=f"The scores' moving average {_CLIP}.")
    ] = None,
    min_length: Annotated[float, typer.Option(metavar="SECONDS", help="The shortest event.")] = 0.3,
    denoise: Annotated[
        bool, typer.Option(help="Lower steady noise toward that of the training clips.")
    ] = True,
    scores: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .csv for the probabilities over time.")
    ] = None,
    reference: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Annotations to score the events against.")
    ] = None,
    tier: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use only this tier of the reference.")
    ] = None,
    label_map: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="FROM=TO", help="Rename a label of the reference."),
    ] = None,
    iou: Annotated[
        float, typer.Option(metavar="SHARE", help="The overlap at which two events match.")
    ] = 0.5,
    jobs: options.Jobs = None,
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """Find events, such as laughter, in a recording of any length."""
    from avp.deployment.spotting import spot

    with showing_progress() as progress:
        found = spot(
            model, recording, file, classes=classes or (), landmarks=landmarks, window=window,
            smoothing=smoothing, min_length=min_length, denoise=denoise, scores=scores,
            reference=reference, tier=tier, label_map=flags.pairs("--map", label_map), iou=iou,
            jobs=jobs, progress=progress,
        )  # fmt: skip
    for note in found.notes:
        warn(note)
    if output is options.Format.JSON:
        print_json({"file": file and str(file), **found.to_json()})
        return
    if file is None and found.events:
        rows = (
            (f"{event.start:.2f}", f"{event.end:.2f}", event.label, f"{confidence:.3f}")
            for event, confidence in zip(found.events, found.confidences, strict=True)
        )
        print_table(["Start", "End", "Model label", "Confidence"], rows, right=[0, 1, 3])
        say()
    _print_summary(found, iou)
    if file is not None:
        say(f"Wrote {len(found.events):,} model-labelled events to {file}")


def _print_summary(found: Spotted, iou: float) -> None:
    lengths = {c: [e.end - e.start for e in found.events if e.label == c] for c in found.classes}
    totals = (
        (label, f"{len(each):,}", f"{sum(each):,.1f}", f"{sum(each) / found.seconds:.1%}")
        for label, each in lengths.items()
    )
    print_table(["Model label", "Events", "Seconds", "Of the recording"], totals, right=[1, 2, 3])
    titles = {"event": f"By event, at an IoU of {iou:g}", "segment": "By segment of 1 s"}
    for kind, tallies in found.metrics.items():
        rows = (
            [label, f"{t.reference:,}", f"{t.spotted:,}"]
            + ["" if value is None else f"{value:.3f}" for value in (t.precision, t.recall, t.f1)]
            for label, t in tallies.items()
        )
        say()
        headers = ["Class", "Reference", "Spotted", "Precision", "Recall", "F1"]
        print_table(headers, rows, title=titles[kind], right=range(1, 6))
