"""Results as pandas data frames."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from avp.errors import require
from avp.results.comparison import compare
from avp.results.comparison_tables import comparison_records
from avp.results.details import show
from avp.results.selection import FIELDS, RunName

if TYPE_CHECKING:
    from pandas import DataFrame


def load_runs(db: str | Path | None = None, *, where: str | Sequence[str] = ()) -> DataFrame:
    """A row for each run, by id, with its settings, and each metric's mean and ``.sd``."""
    records = comparison_records(compare(db=db, where=where), every_setting=True)
    frame: DataFrame = require("pandas", extra="pandas").DataFrame(
        records, columns=None if records else FIELDS
    )
    return frame.set_index("id").sort_index()


def load_predictions(run: RunName, db: str | Path | None = None) -> DataFrame:
    """A row for each clip in each repeat of a run, with its label, answer and scores."""
    header, rows = show(run, db=db).predictions()
    frame: DataFrame = require("pandas", extra="pandas").DataFrame(rows, columns=header)
    return frame
