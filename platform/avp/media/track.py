"""Facial points over time, and the repair of their gaps."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from avp.arrays import Bools, Floats

PAPER_POINTS = (17, 21, 22, 26, 36, 37, 39, 41, 42, 44, 45, 46, 30, 31, 35, 48, 51, 54, 57, 8)
"""The first paper's 20 points in the 68-point scheme: brows, eyes, nose, mouth and chin."""
MAX_GAP = 0.25
"""The longest loss of the face, in seconds, that is bridged."""


class Track(NamedTuple):
    """One face, frame by frame."""

    times: Floats
    """``(frames,)``: seconds from the clip's start. The first and last may lie just outside it."""
    points: Floats
    """``(frames, 68 or 20, 2)`` float32 pixels, NaN where the face is lost."""

    def paper_points(self) -> Floats:
        """``(frames, 20, 2)``: 4 on the brows, 8 on the eyes, 3 nose, 4 mouth and the chin."""
        if self.points.shape[1] == len(PAPER_POINTS):
            return self.points
        return self.points[:, PAPER_POINTS]

    @property
    def lost(self) -> Bools:
        """The mask of frames without a face."""
        return np.isnan(self.points[:, 0, 0])


def frame_step(times: Floats) -> float:
    """The usual time between frames."""
    steps = np.sort(np.diff(times))
    return float(steps[len(steps) // 2]) if len(steps) else 0.04


def cut(track: Track, start: float, end: float) -> Track:
    """The span on its own clock, with short gaps bridged and a row of NaN per frame of long ones.

    Frames that are absent, as when a track stops early, count as a gap.
    """
    # Frames around the span are kept for now, since a bridge may rest on them.
    first, last = np.searchsorted(track.times, [start - 2 * MAX_GAP, end + 2 * MAX_GAP])
    near = slice(max(first - 1, 0), last + 1)
    step = min(frame_step(track.times[near]), 2.0)
    filled = _fill_absent(Track(track.times[near] - start, track.points[near]), end - start, step)
    times, points = _bridge(filled, step)
    first = max(np.searchsorted(times, 0, side="right") - 1, 0)
    span = slice(first, np.searchsorted(times, end - start) + 1)
    return Track(times[span], points[span].copy())


def _fill_absent(track: Track, length: float, step: float) -> Track:
    times = track.times
    edges = np.concatenate([[min(-step, times[0] - step)], times, [max(length, times[-1]) + step]])
    holes = np.flatnonzero(np.diff(edges) > max(MAX_GAP + step, 2.5 * step))
    if not len(holes):
        return track
    opens = np.maximum(edges[holes], -2 * MAX_GAP) + step
    closes = np.minimum(edges[holes + 1] - step / 2, length + 2 * MAX_GAP + step)
    added = np.concatenate([np.arange(a, b, step) for a, b in zip(opens, closes, strict=True)])
    places = np.searchsorted(times, added)
    return Track(np.insert(times, places, added), np.insert(track.points, places, np.nan, axis=0))


def _bridge(track: Track, step: float) -> Track:
    lost, times = track.lost, track.times
    if not lost.any() or lost.all():
        return track
    seen, missing = np.flatnonzero(~lost), np.flatnonzero(lost)
    place = np.searchsorted(seen, missing)
    before, after = seen[np.maximum(place - 1, 0)], seen[np.minimum(place, len(seen) - 1)]
    # At either end of the track the nearest frame is held.
    opens = np.where(place == 0, times[0] - step, times[before])
    closes = np.where(place == len(seen), times[-1] + step, times[after])
    short = closes - opens - step <= MAX_GAP + 1e-6
    missing, before, after = missing[short], before[short], after[short]
    share = np.clip((times[missing] - opens[short]) / (closes - opens)[short], 0, 1)[:, None, None]
    points = track.points.copy()
    points[missing] = (1 - share) * points[before] + share * points[after]
    return Track(times, points)
