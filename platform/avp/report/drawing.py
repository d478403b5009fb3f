"""The look that all figures share, and saving them."""

import contextlib
import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from avp.results.tables import printable

# Okabe and Ito's colours, which stay apart for colour-blind readers, and three more.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"),
    *("#56b4e9", "#000000", "#882255", "#999933", "#777777"),
)
_STYLE: Any = {
    "text.parse_math": False,  # A label that holds two dollar signs is not a formula.
    "text.usetex": False,
    "svg.fonttype": "none",  # The viewer's fonts cover more scripts than matplotlib's.
    "svg.hashsalt": "avp",
    "pdf.fonttype": 42,
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(linestyle=["-", "--", ":"]) * cycler(color=COLOURS),
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.markersize": 4,
}


class Plot(NamedTuple):
    name: str
    """Of its exported files; made of ids and fixed words only."""
    caption: str
    figure: Figure


@contextlib.contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def label(text: str, most: int = 32) -> str:
    """Text for an axis or a legend. The tables beside a figure have it in full."""
    text = printable(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def new_axes(title: str, context: str, width: float, height: float) -> tuple[Figure, Axes]:
    """``context`` carries the run's marks, so that an exported figure keeps them."""
    figure = Figure(figsize=(width, height))
    axes = figure.add_subplot()
    lines = textwrap.wrap(printable(context), max(40, int(12 * width)), break_on_hyphens=False)
    axes.set_title("\n".join([label(title, 70), *lines]), loc="left")
    return figure, axes


def add_legend(axes: Axes, handles: Sequence[Any], names: Sequence[str]) -> None:
    # Names are set afterwards, since matplotlib drops those that start with an underscore.
    legend = axes.legend(handles, ["name"] * len(names), loc="upper left", bbox_to_anchor=(1, 1))
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(label(name, 44))


def saved(figure: Figure, kind: str) -> bytes:
    """The figure as an ``svg`` or a ``pdf`` file, the same bytes each time."""
    file = io.BytesIO()
    undated = {"Date" if kind == "svg" else "CreationDate": None}
    figure.savefig(file, format=kind, bbox_inches="tight", metadata=undated)
    return file.getvalue()
