"""Write the report: one HTML file with no script, which asks the network for nothing."""

import base64
import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from avp.errors import InputError
from avp.locations import replacing
from avp.progress import SILENT, Progress
from avp.report.block_plots import block_plots
from avp.report.drawing import Plot, saved, styled
from avp.report.listening import clip_audio
from avp.report.run_plots import frame_plot, run_plots
from avp.results import detail_tables as tables
from avp.results.baselines import AUTO
from avp.results.comparison import compare
from avp.results.comparison_tables import comparison_tables
from avp.results.details import Details
from avp.results.selection import RunName
from avp.results.tables import printable
from avp.store import Store
from avp.version import __version__

MOST_DETAILED = 40
MOST_TESTED = 200
ERRORS = 3


class Report(NamedTuple):
    """What was written."""

    file: Path
    runs: list[int]
    figures: list[Path]


def write_report(
    output: str | Path,
    runs: RunName | Sequence[RunName] = (),
    *,
    db: str | Path | None = None,
    baseline: RunName | None = None,
    metric: str | Sequence[str] = (),
    where: str | Sequence[str] = (),
    audio: bool = False,
    figures: str | Path | None = None,
    progress: Progress = SILENT,
) -> Report:
    """Report on some runs, or all. ``figures`` is a folder to get each figure as SVG and PDF.

    ``audio`` embeds the recordings of the worst errors, so whoever gets the file can hear them.
    """
    output = Path(output).expanduser()
    comparison = compare(runs, db=db, metric=metric, where=where)
    ids = [run.id for run in comparison.runs]
    if not ids:
        raise InputError("There are no runs to report on.")
    if baseline is not None:
        comparison = compare(ids, db=db, metric=metric, baseline=baseline)
    elif len(ids) <= MOST_TESTED:
        try:
            comparison = compare(ids, db=db, metric=metric, baseline=AUTO)
        except InputError as cause:
            progress.warn(f"The report has no paired tests. {cause}")
    else:
        progress.warn(f"With over {MOST_TESTED} runs, only --baseline adds the paired tests.")
    ids = [run.id for run in comparison.runs]
    detailed = sorted(ids)[-MOST_DETAILED:]
    gallery = _Gallery(Path(figures).expanduser() if figures else None)
    with Store.open(db) as store, styled():
        _check_output(output, store)
        progress.start("Drawing", len(detailed) + 1)
        swept = store.sweep_keys()
        blocks = [
            (table, [gallery.add(plot) for plot in block_plots(block, comparison, swept)])
            for block, table in zip(
                comparison.blocks, comparison_tables(comparison, page=True), strict=True
            )
        ]
        sections = []
        for run in detailed:
            progress.advance()
            sections.append(_section(Details.load(store, run), gallery, audio, progress))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("avp.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["printable"] = printable
    page = environment.get_template("page.html").render(
        blocks=blocks, sections=sections, count=len(ids), audio=audio, version=__version__
    )
    with replacing(output) as partial:
        partial.write_text(page, encoding="utf-8")
    return Report(output, ids, gallery.files)


def _check_output(output: Path, store: Store) -> None:
    database = store.database.path
    if database and output.exists() and output.samefile(database):
        raise InputError(f"{output}: that is the results database. Name another file.")
    # No input of avp's ends like this, so none can be overwritten.
    if output.suffix.lower() not in (".html", ".htm") or output.is_dir():
        raise InputError(f"{output}: the report needs a file name that ends in .html.")


class _Gallery:
    """Turns plots into images for the page, exporting them on the way if there is a folder."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.files: list[Path] = []

    def add(self, plot: Plot) -> dict[str, str]:
        svg = saved(plot.figure, "svg")
        if self.folder:
            for kind, content in (("svg", svg), ("pdf", saved(plot.figure, "pdf"))):
                self.files.append(self.folder / f"{plot.name}.{kind}")
                with replacing(self.files[-1]) as partial:
                    partial.write_bytes(content)
        return {"name": plot.name, "caption": plot.caption, "uri": _uri("image/svg+xml", svg)}


def _section(
    details: Details, gallery: _Gallery, audio: bool, progress: Progress
) -> dict[str, Any]:
    errors = []
    for rank, mistake in enumerate(details.mistakes(ERRORS), 1):
        error: dict[str, Any] = {"mistake": mistake, "image": None, "sound": None}
        if mistake.frames:
            error["image"] = gallery.add(frame_plot(details, rank, mistake, mistake.frames))
        if audio:
            try:
                error["sound"] = _uri("audio/wav", clip_audio(mistake.clip))
            except InputError as cause:
                progress.warn(f"No audio for clip {mistake.clip.id}: {cause}")
        errors.append(error)
    run = details.run
    overview = tables.overview(run)
    metrics = dataclasses.replace(overview, title="Overall", notes=())
    return {
        "id": run.id,
        "overview": overview,
        "tables": [metrics, tables.class_table(details), tables.views_table(run)],
        "images": [gallery.add(plot) for plot in run_plots(details)],
        "errors": errors,
        "more": [tables.subject_table(details), *tables.provenance_tables(run)],
    }


def _uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
