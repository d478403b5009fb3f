"""The 32 statistics that turn a contour into a fixed number of features."""

import functools

import numpy as np

import avp

NAMES = (
    "mean", "deviation", "skewness", "kurtosis", "mean_distance",
    "minimum", "p10", "p25", "median", "p75", "p90", "maximum",
    "range", "p25_to_p75", "p10_to_p90", "minimum_position", "maximum_position", "first", "last",
    "slope", "curvature", "line_error", "share_above_mean", "crossing_rate", "autocorrelation",
    "mean_step", "step_deviation", "largest_rise", "largest_fall", "share_rising", "peak_rate",
    "mean_step_change",
)  # fmt: skip
_QUANTILES = np.array([0, 0.1, 0.25, 0.5, 0.75, 0.9, 1])


def statistics(contours: avp.Floats) -> avp.Floats:
    """``(contours, 32)`` from ``(contours, length)``, in the order of ``NAMES``.

    Positions run from 0 to 1, slope and curvature are over the whole length, and rates are per
    step. An empty contour gives zeros, and one of under three points is stretched to three.
    """
    count, length = contours.shape
    if length == 0:
        return np.zeros((count, len(NAMES)), dtype=np.float32)
    x = np.ascontiguousarray(contours if length > 2 else contours[:, [0, 0, -1]], dtype=np.float32)
    length = x.shape[1]
    average, trends, below, above, between = _weights(length)
    mean = x @ average
    centred = x - mean[:, None]
    squared = np.square(centred)
    variance = squared @ average
    deviation = np.sqrt(variance)
    # A contour that is flat but for rounding has no shape to describe.
    varies = deviation > 1e-5 * np.abs(mean) + 1e-9
    inverse = varies / np.maximum(deviation, 1e-9)
    ordered = np.sort(x, axis=1)
    quantiles = (ordered[:, below] + between * (ordered[:, above] - ordered[:, below])).T
    slope, curvature = (centred @ trends).T
    steps = x[:, 1:] - x[:, :-1]
    high, rising = (centred > 0) & varies[:, None], steps > 0
    spacing = length - 1
    step_power = np.vecdot(steps, steps) / spacing
    return np.array([
        mean,
        deviation,
        np.vecdot(squared, centred) / length * inverse**3,
        np.vecdot(squared, squared) / length * inverse**4,
        np.abs(centred) @ average,
        *quantiles,
        quantiles[6] - quantiles[0],
        quantiles[4] - quantiles[2],
        quantiles[5] - quantiles[1],
        x.argmin(axis=1) / spacing,
        x.argmax(axis=1) / spacing,
        x[:, 0],
        x[:, -1],
        slope,
        curvature,
        np.sqrt(np.maximum(variance - slope**2 * ((length + 1) / (12 * spacing)), 0)),
        high @ average,
        (high[:, 1:] != high[:, :-1]) @ average[1:] * (length / spacing),
        np.vecdot(centred[:, 1:], centred[:, :-1]) / length * inverse**2,
        np.abs(steps) @ average[1:] * (length / spacing),
        np.sqrt(np.maximum(step_power - ((x[:, -1] - x[:, 0]) / spacing) ** 2, 0)),
        steps.max(axis=1),
        -steps.min(axis=1),
        rising @ average[1:] * (length / spacing),
        (rising[:, :-1] > rising[:, 1:]) @ average[2:] * (length / spacing),
        np.abs(steps[:, 1:] - steps[:, :-1]) @ average[2:] * (length / (length - 2)),
    ], dtype=np.float32).T  # fmt: skip


def named(*contours: str) -> list[str]:
    """Column names for the statistics of these contours."""
    return [f"{contour}_{name}" for contour in contours for name in NAMES]


@functools.lru_cache(maxsize=512)
def _weights(length: int) -> tuple[avp.Floats, avp.Floats, avp.Ints, avp.Ints, avp.Floats]:
    time = np.arange(length) / (length - 1) - 0.5
    bow = time**2 - (time @ time) / length
    trends = np.array([time / (time @ time), bow / (bow @ bow)], dtype=np.float32).T
    places = _QUANTILES * (length - 1)
    below = places.astype(np.int64)
    above, between = np.minimum(below + 1, length - 1), (places - below).astype(np.float32)
    return np.full(length, 1 / length, dtype=np.float32), trends, below, above, between


def log_covariance(frames: avp.Floats, floor: float) -> avp.Floats:
    """How ``(frames, k)`` contours move together: the upper triangle of their covariance's log.

    The matrix logarithm makes distances between covariances meaningful. ``floor`` is a variance
    added to each contour, which keeps it finite.
    """
    centred = frames - frames.mean(axis=0, dtype=np.float64)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(frames))
    logarithm = (axes * np.log(np.maximum(variances, 0) + floor)) @ axes.T
    triangle: avp.Floats = logarithm[_upper(len(axes))]
    return triangle


def named_pairs(*contours: str) -> list[str]:
    """Column names for ``log_covariance``."""
    return [f"{a}_with_{b}" for i, a in enumerate(contours) for b in contours[i:]]


@functools.cache
def _upper(size: int) -> avp.Bools:
    return np.triu(np.ones((size, size), dtype=bool))
