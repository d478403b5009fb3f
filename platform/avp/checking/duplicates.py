"""Find clips that are one recording, even at another gain, sample rate or encoding."""

from collections.abc import Iterator, Sequence

import numpy as np

from avp.checking.inspection import Inspection
from avp.clips import Clip
from avp.media import SAMPLE_RATE, Media

ENVELOPE_DISTANCE = 0.05
LEAST_CORRELATION = 0.97
COMPARED_SECONDS = 10


def find_duplicates(clips: Sequence[Clip], found: Sequence[Inspection]) -> list[list[int]]:
    """Groups of positions. Silent clips are all alike, and are reported as silent instead."""
    groups: dict[str, list[int]] = {}
    for index, inspection in enumerate(found):
        if inspection.content and not inspection.silent:
            groups.setdefault(inspection.content, []).append(index)
    group_of = {group[0]: group for group in groups.values()}
    for first, second in _lookalikes(found, list(group_of)):
        if group_of[first] is not group_of[second] and _same_sound(clips[first], clips[second]):
            merged = sorted(group_of[first] + group_of[second])
            group_of |= dict.fromkeys(merged, merged)
    distinct = {group[0]: group for group in group_of.values() if len(group) > 1}
    return sorted(distinct.values())


def _lookalikes(found: Sequence[Inspection], indices: list[int]) -> Iterator[tuple[int, int]]:
    """Each clip with its nearest in length and course of loudness, if that is very near."""
    from scipy.spatial import KDTree

    indices = [index for index in indices if found[index].envelope is not None]
    if len(indices) < 2:
        return
    shapes = np.array([found[index].envelope for index in indices])
    shapes -= shapes.mean(axis=1, keepdims=True)
    shapes /= np.maximum(np.linalg.norm(shapes, axis=1, keepdims=True), 1e-12)
    points = np.column_stack([shapes, np.log([found[index].seconds or 1 for index in indices])])
    _, nearest = KDTree(points).query(points, k=3, distance_upper_bound=ENVELOPE_DISTANCE)
    pairs = {(min(a, b), max(a, b)) for a, row in enumerate(nearest.tolist()) for b in row}
    yield from ((indices[a], indices[b]) for a, b in sorted(pairs) if a < b < len(indices))


def _same_sound(first: Clip, second: Clip) -> bool:
    """Whether the waveforms match at some lag, which two takes of one sentence never do."""
    a, b = (Media(c).audio[: COMPARED_SECONDS * SAMPLE_RATE].astype(float) for c in (first, second))
    size = 2 ** (len(a) + len(b)).bit_length()
    products = np.fft.irfft(np.fft.rfft(a, size) * np.fft.rfft(b, size).conj())
    return bool(np.abs(products).max() > LEAST_CORRELATION * np.linalg.norm(a) * np.linalg.norm(b))
