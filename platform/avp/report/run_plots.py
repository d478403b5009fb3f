"""Figures of one run."""

from collections.abc import Iterator, Mapping

import numpy as np
from matplotlib.ticker import MaxNLocator

from avp.records import FrameScores
from avp.report.drawing import COLOURS, Plot, add_legend, label, new_axes
from avp.results.detail_tables import TRACES
from avp.results.details import Curve, Details, Mistake
from avp.results.tables import heading
from avp.store import Run

MOST_NAMED = 40
"""Past this many classes or subjects, an axis leaves their names to the table."""
_MOST_COUNTED = 12


def run_plots(details: Details) -> Iterator[Plot]:
    if details.trials:
        yield _confusion(details)
    if details.subjects:
        yield _subjects(details)
    for index, (name, curves) in enumerate(details.traces.items(), 1):
        yield _trace(details.run, index, name, curves)


def _context(run: Run) -> str:
    marks = "".join(f"; {mark}" for mark in run.marks)
    return f"run {run.id}, normalize {run.settings.get('normalize')}{marks}"


def _confusion(details: Details) -> Plot:
    counts, names = np.array(details.confusion), [label(name, 20) for name in details.run.classes]
    side = min(1.6 + 0.3 * len(names), 8)
    figure, axes = new_axes("Confusion", _context(details.run), side, side)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    if len(names) <= _MOST_COUNTED:
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, str(count), ha="center", va="center", color=colour, size=8)
    if len(names) <= MOST_NAMED:
        axes.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="predicted", ylabel="true")
    axes.spines[:].set_visible(False)
    caption = "Counts over all repeats, shaded by their share of the true class."
    return Plot(f"run-{details.run.id}-confusion", caption, figure)


def _subjects(details: Details) -> Plot:
    subjects = sorted(details.subjects, key=lambda subject: subject.uar)
    width = min(2.4 + 0.12 * len(subjects), 7)
    figure, axes = new_axes("UAR by subject", _context(details.run), width, 2.3)
    uars = [subject.uar for subject in subjects]
    if len(subjects) <= MOST_NAMED:
        axes.bar(range(len(uars)), uars, color=COLOURS[0])
        axes.set_xticks(range(len(uars)), [label(s.subject, 14) for s in subjects], rotation=90)
    else:
        axes.stairs(uars, fill=True, color=COLOURS[0])
    axes.axhline(1 / len(details.run.classes), color="black", linestyle=":", linewidth=1)
    axes.set(ylim=(0, 1), xlabel="subject", ylabel="UAR")
    caption = "Subjects from worst to best. The dotted line is chance."
    return Plot(f"run-{details.run.id}-subjects", caption, figure)


def _trace(run: Run, index: int, name: str, curves: Mapping[str, Curve]) -> Plot:
    title, step = TRACES.get(name, (name, "step"))
    figure, axes = new_axes(title, _context(run), 3.6, 2.3)
    handles = [
        axes.plot(*zip(*curve, strict=True), marker="o" if len(curve) < 15 else "")[0]
        for curve in curves.values()
    ]
    add_legend(axes, handles, [heading(key) if name == "weight_curve" else key for key in curves])
    axes.set_xlabel(step)
    if step == "round":
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=6))
    axes.grid(axis="y")
    file = name.replace("_", "-") if name in TRACES else f"trace-{index}"
    return Plot(f"run-{run.id}-{file}", f"{title}, as the mean over trials.", figure)


def frame_plot(details: Details, rank: int, mistake: Mistake, frames: FrameScores) -> Plot:
    """How the true class and the predicted one fared in each frame of a misclassified clip."""
    run, scores = details.run, np.array(frames.scores)
    errors = run.settings.get("fusion") == "prediction"
    errors &= run.settings.get("prediction.scoring", "error") == "error"
    figure, axes = new_axes(label(mistake.clip.id, 40), _context(run), 3.2, 1.4)
    roles = {mistake.clip.label: "true", mistake.predicted: "predicted"}
    handles, names = [], []
    for at, name in enumerate(run.classes):
        values = -scores[:, at] if errors else scores[:, at]
        if name in roles:
            colour = COLOURS[name == mistake.predicted]
            handles += axes.plot(frames.times, values, "-", color=colour, linewidth=1.2, zorder=3)
            names.append(f"{label(name, 20)} ({roles[name]})")
        else:
            axes.plot(frames.times, values, "-", color="#d5d5d5", linewidth=0.6)
    add_legend(axes, handles, names)
    axes.set(xlabel="time (s)", ylabel="error" if errors else "score")
    caption = (
        "Each class's error by frame; lower wins." if errors else "Each class's score by frame."
    )
    return Plot(f"run-{run.id}-error-{rank}", caption, figure)
