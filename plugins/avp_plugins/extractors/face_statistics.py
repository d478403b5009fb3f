"""A clip-level view of the face: where its points lie, and how its features and the head move."""

from dataclasses import dataclass

import numpy as np

import avp
from avp_plugins.extractors import head
from avp_plugins.extractors.statistics import NAMES, log_covariance, statistics

# Distances that show expression, in the 68-point scheme: brows, eyes, mouth, nose and jaw.
_DISTANCES = (
    (21, 22), (21, 39), (22, 42), (19, 37), (24, 44), (17, 36), (26, 45),
    (37, 41), (38, 40), (43, 47), (44, 46),
    (48, 54), (51, 57), (62, 66), (51, 62), (57, 66), (50, 58), (52, 56), (48, 36), (54, 45),
    (33, 51), (31, 35), (27, 33), (31, 39), (35, 42),
    (57, 8), (33, 8), (48, 8), (54, 8), (4, 12),
)  # fmt: skip
# The height of two outer points against two inner ones: the curve of the mouth and of the brows.
_CURVES = ((48, 54, 51, 57), (17, 26, 21, 22))
_NOSE_TIP = 30
_POINT_STATISTICS = [NAMES.index(n) for n in ("mean", "deviation", "p10", "p90", "mean_step")]
_FRAME_RATE = 30


@dataclass(frozen=True)
class FaceStatistics(avp.Extractor):
    """Statistics of the aligned points, of distances between them, and of the head's movement."""

    name = "face-statistics"
    needs = ("face",)

    def extract(self, media: avp.Media) -> avp.Rows:
        shapes = _evenly_timed(media.face)
        level = head.upright(shapes)
        aligned = _smooth(head.procrustes(level, level.mean(axis=0)))
        numbers = range(68) if shapes.shape[1] == 68 else avp.PAPER_POINTS
        point = dict(zip(numbers, aligned.T, strict=True))
        features = [np.abs(point[a] - point[b]) for a, b in _DISTANCES if {a, b} <= point.keys()]
        features += [(point[a] + point[b] - point[c] - point[d]).imag for a, b, c, d in _CURVES]
        # A shape over its upright self is its size and roll as one complex number.
        centre = shapes.mean(axis=1)
        camera = np.vecdot(level, shapes - centre[:, None]) / shapes.shape[1]
        shift = (centre - centre.mean()) / camera.mean()
        placement = np.array([shift, np.log(camera / np.abs(camera).mean())], dtype=np.complex64).T
        pose = head.as_rows(np.column_stack([_smooth(placement), point[_NOSE_TIP]]))
        moving = np.column_stack([*features, 0.3 * pose])
        parts = (
            statistics(head.as_rows(aligned).T)[:, _POINT_STATISTICS],
            statistics(moving.T),
            log_covariance(moving, 1e-4),
        )
        return avp.Rows(np.concatenate([part.ravel() for part in parts])[None])


def _evenly_timed(track: avp.Track) -> head.Shapes:
    """The frames with a face, at about one rate, so that speeds compare across cameras."""
    points, times = track.points[~track.lost], track.times[~track.lost]
    shapes = head.as_shapes(points.reshape(len(points), -1))
    if len(times) < 2:
        return shapes
    count = round(float(np.minimum(np.diff(times), 0.25).sum()) * _FRAME_RATE) + 1
    clock = np.append(0, np.cumsum(np.minimum(np.diff(times), 0.25)))
    place = np.interp(np.linspace(0, clock[-1], count), clock, np.arange(len(clock)))
    left = np.minimum(place.astype(np.int64), len(clock) - 2)
    even = shapes[left] + (place - left)[:, None] * (shapes[left + 1] - shapes[left])
    return np.asarray(even, dtype=np.complex64)


def _smooth(frames: head.Shapes) -> head.Shapes:
    """Damp the tracker's jitter."""
    wide = np.concatenate([frames[:1], frames, frames[-1:]])
    return np.asarray((wide[2:] + 2 * wide[1:-1] + wide[:-2]) / 4, dtype=np.complex64)
