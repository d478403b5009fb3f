"""Turn a view of frames or segments into one with a row for each clip."""

from dataclasses import dataclass

import numpy as np

import avp
from avp_plugins.extractors.statistics import NAMES, statistics


@dataclass(frozen=True)
class Statistics(avp.Transform, avp.FittedTransform):
    """Replace each clip's rows by 32 statistics of every column."""

    name = "statistics"

    def fit(self, view: avp.View, subjects: avp.Ints, normalize: avp.Normalization) -> "Statistics":
        return self

    def apply(self, view: avp.View, subjects: avp.Ints) -> avp.View:
        table = avp.allocate((len(view), view.dim * len(NAMES)))
        for index in range(len(view)):
            rows = view.clip(index).values
            whole = rows[~np.isnan(rows).any(axis=1)]
            table[index] = statistics(whole.T).ravel() if len(whole) else np.nan
        return avp.View.per_clip(table)


def mean_and_deviation(view: avp.View) -> avp.Floats:
    """``(clips, 2 * dim)``, over each clip's rows less its gaps. A clip with none gives zeros."""
    table = np.empty((len(view), 2 * view.dim), dtype=np.float32)
    for clips, block in view.blocks():
        rows = block.keep_rows(block.present)
        mean = rows.means(rows.values)
        deviation = np.sqrt(rows.means(np.square(rows.values - mean[rows.owners])))
        table[clips] = np.hstack([mean, deviation])
    return table
