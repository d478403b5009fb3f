"""Tables of facial points, as OpenFace writes them."""

import numpy as np

from avp.arrays import Floats
from avp.errors import BadFileError, listing
from avp.media.track import Track, frame_step
from avp.memo import last_file
from avp.tables import Table, open_table

VERSION = 1
FRAME_RATES = (0.5, 500)
_KNOWN = ("timestamp", "frame", "x_0", "y_0")


@last_file
def read_landmarks(path: str) -> tuple[Track, int]:
    """The track of the face that is seen most, and how many faces the table holds."""
    if path.lower().endswith(".pts"):
        raise BadFileError(path, "a .pts file holds one still image's points, with no times")
    with open_table(path, _KNOWN) as table:
        columns = _columns(table)
        success = table.find("success")
        times, points = [], []
        for block in table.numbers(columns + ([] if success is None else [success]), columns[:1]):
            xy = block[:, 1 : len(columns)].astype(np.float32)
            failed = ~np.isfinite(xy).all(axis=1) | (xy[:, 2:] == xy[:, :-2]).all(axis=1)
            xy[failed if success is None else failed | (block[:, -1] == 0)] = np.nan
            times.append(block[:, 0].copy())
            points.append(xy.reshape(len(xy), len(columns) // 2, 2))
    if not sum(map(len, times)):
        raise BadFileError(path, "it has no frames")
    track, faces = Track(np.concatenate(times), np.concatenate(points)), 1
    if not np.isfinite(track.times).all():
        raise BadFileError(path, "a frame has no timestamp")
    if (np.diff(track.times) <= 0).any():
        _check_clock(path, np.unique(track.times), len(track.times))
        order = np.argsort(track.times, kind="stable")
        track, faces = _follow_one(Track(track.times[order], track.points[order]))
    _check_clock(path, track.times, len(track.times))
    return track, faces


def _columns(table: Table) -> list[int]:
    """The timestamp, then x and y of each point in turn."""
    count = 20 if table.find("x_20") is None else 68
    names = ["timestamp", *(f"{axis}_{point}" for point in range(count) for axis in "xy")]
    found = [table.find(name) for name in names]
    if missing := [name for name, column in zip(names, found, strict=True) if column is None]:
        hint = "; OpenFace writes them with -2Dfp" if "x_0" in missing else ""
        raise BadFileError(table.path, f"it lacks the columns {listing(missing, 4)}{hint}")
    if table.find("x_68") is not None:
        raise BadFileError(table.path, "it has more than 68 points; tables of 20 or 68 are read")
    return [column for column in found if column is not None]


def _check_clock(path: str, times: Floats, frames: int) -> None:
    slowest, fastest = FRAME_RATES
    stuck = len(times) == 1 and frames > 16
    if stuck or not 1 / fastest <= frame_step(times) <= 1 / slowest:
        raise BadFileError(
            path,
            f"its timestamps cannot be seconds: {frames} frames claim {np.ptp(times):g} s, "
            f"outside {slowest} to {fastest} frames a second",
        )


def _follow_one(rows: Track) -> tuple[Track, int]:
    """Tell faces apart by position, since OpenFace's ``face_id`` changes when one is lost."""
    times, frames = np.unique(rows.times, return_inverse=True)
    centres, sizes = rows.points.mean(axis=1), np.ptp(rows.points, axis=1).max(axis=1)
    faces: list[list[int]] = []
    for row in np.flatnonzero(~rows.lost).tolist():
        free = [face for face in faces if frames[face[-1]] != frames[row]]
        moves = np.hypot(*(centres[[face[-1] for face in free]] - centres[row]).T)
        if free and moves.min() < 0.75 * sizes[row]:
            free[int(moves.argmin())].append(row)
        else:
            faces.append([row])
    points = np.full((len(times), *rows.points.shape[1:]), np.nan, np.float32)
    chosen = max(faces, key=lambda face: float(sizes[face].sum()), default=[])
    points[frames[chosen]] = rows.points[chosen]
    return Track(times, points), int(np.bincount(frames[~rows.lost], minlength=1).max())
