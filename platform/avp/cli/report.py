"""``avp report``."""

from pathlib import Path
from typing import Annotated

import typer

from avp.cli.compare import Baseline, Metrics, Runs, Where
from avp.cli.options import Db, Format, FormatOption
from avp.cli.terminal import print_json, say, showing_progress


def command(
    runs: Runs = None,
    file: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The HTML file to write.")
    ] = Path("report.html"),
    baseline: Baseline = None,
    metrics: Metrics = None,
    where: Where = None,
    audio: Annotated[
        bool,
        typer.Option("--audio", help="Embed the worst errors' recordings, which may be private."),
    ] = False,
    figures: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Also save each figure as SVG and PDF.")
    ] = None,
    db: Db = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Write one HTML file with the comparison, figures and worst errors of stored runs."""
    from avp.report.page import write_report

    with showing_progress() as progress:
        report = write_report(
            file,
            runs or (),
            db=db,
            baseline=baseline,
            metric=metrics or (),
            where=where or (),
            audio=audio,
            figures=figures,
            progress=progress,
        )
    if output is Format.JSON:
        exported = [str(path) for path in report.figures]
        print_json({"file": str(report.file), "runs": report.runs, "figures": exported})
    else:
        say(f"Wrote {report.file}" + (f", and its figures to {figures}." if figures else "."))
