"""Figures that set the runs of one block side by side."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from matplotlib.ticker import MaxNLocator

from avp.report.drawing import COLOURS, Plot, add_legend, label, new_axes
from avp.results.blocks import Block, Difference, differing
from avp.results.comparison import Comparison
from avp.results.comparison_tables import against
from avp.results.pivot import Line, make_grid
from avp.results.tables import heading, setting_text
from avp.store import Run

MOST_INTERVALS = 60
MOST_CURVES = 12


def block_plots(
    block: Block, comparison: Comparison, swept: Mapping[int, Sequence[str]]
) -> Iterator[Plot]:
    """A curve for the label budget and each swept number, and the paired differences."""
    keys = {"label_budget", *(key for run in block.runs for key in swept[run.batch])}
    for index, key in enumerate(key for key in differing(block.runs) if key in keys):
        runs = [run for run in block.runs if type(run.settings.get(key)) in (int, float)]
        lines = [line for line in make_grid(runs, [key]).lines if len(line.cells) > 1]
        if lines:
            name = "label-budget" if key == "label_budget" else f"sweep-{index + 1}"
            yield _sweep(block, f"table-{block.number}-{name}", key, lines, comparison.metric)
    tests = [(run, test) for run in block.runs if (test := comparison.differences.get(run.id))]
    if tests:
        yield _intervals(block, tests[-MOST_INTERVALS:])


def _sweep(block: Block, name: str, key: str, every: Sequence[Line], metric: str) -> Plot:
    figure, axes = new_axes(f"{heading(metric)} by {key}", block.title, 4.8, 3.4)
    lines = every[-MOST_CURVES:]
    namesakes = Counter(line.name for line in lines)
    handles, names = [], []
    for index, line in enumerate(lines):
        title = line.name
        if namesakes[title] > 1:
            title += f" ({', '.join(filter(None, map(setting_text, line.settings.values())))})"
        for shown, style, suffix in ((metric, "o-", ""), (f"control.{metric}", "--", ", control")):
            points = sorted((x, run) for x, run in line.cells.items() if shown in run.metrics)
            if not points:
                continue
            steps, colour = [x for x, _ in points], COLOURS[index % len(COLOURS)]
            means = [run.metrics[shown] for _, run in points]
            handles += axes.plot(steps, means, style, color=colour)
            names.append(title + suffix)
            if not suffix:
                spreads = [run.spread.get(shown, 0) for _, run in points]
                axes.errorbar(steps, means, spreads, fmt="none", ecolor=colour, alpha=0.4)
    axes.set(xlabel=label(key.replace("_", " ")), ylabel=label(heading(metric)))
    axes.grid(axis="y")
    axes.xaxis.set_major_locator(MaxNLocator(nbins=10, steps=[1, 2, 5, 10]))
    add_legend(axes, handles, names)
    caption = f"{heading(metric)} against {key}. Bars are one standard deviation over repeats."
    if any(name.endswith(", control") for name in names):
        caption += " A dashed control is the same learner given the labelled clips alone."
    if len(every) > len(lines):
        caption += f" The last {len(lines)} of {len(every)} curves."
    return Plot(name, caption, figure)


def _intervals(block: Block, tests: Sequence[tuple[Run, Difference]]) -> Plot:
    first = tests[0][1]
    title = f"{heading(first.metric)} against {against(block)}"
    figure, axes = new_axes(title, block.title, 4.2, 0.7 + 0.22 * len(tests))
    for at, (_, test) in enumerate(tests):
        colour = COLOURS[0] if test.p <= 0.05 else "#777777"
        axes.plot(test.difference, at, "o", color=colour, markersize=6)
        if test.interval_uncorrected:
            axes.plot(test.interval_uncorrected, [at, at], "-", color=colour, linewidth=2.5)
        if test.interval:
            axes.plot(test.interval, [at, at], "-", color=colour, linewidth=1)
        else:
            axes.axhline(at, color=colour, linestyle=":", linewidth=1)
    axes.axvline(0, color="black", linewidth=0.8)
    budgets = "label_budget" in differing(block.runs)
    names = [
        f"{run.id}  {label(run.name)}"
        + (f", {run.settings.get('label_budget') or 'all'} labels" if budgets else "")
        for run, _ in tests
    ]
    axes.set_yticks(range(len(tests)), names)
    axes.set(ylim=(len(tests) - 0.4, -0.6), xlabel=f"difference in {label(heading(first.metric))}")
    axes.grid(axis="x")
    axes.locator_params(axis="x", nbins=6)
    caption = (
        "Paired differences with 95% intervals: thick for each alone, thin when corrected for "
        "all comparisons. Blue: corrected p of 0.05 or less."
    )
    if not all(test.interval for _, test in tests):
        caption += f" Dotted: too few {first.unit} for a corrected interval."
    return Plot(f"table-{block.number}-intervals", caption, figure)
