"""The geometry of a tracked face: remove where the head is and which way it points."""

import numpy as np

import avp

# Rough depth of each of the 68 points toward the camera, with the outer eye corners at 0 and
# their distance as the unit.
_JAW = [-0.65, -0.62, -0.58, -0.52, -0.40, -0.24, -0.08, 0.06]
_BROW = [0.0, 0.10, 0.17, 0.21, 0.22]
_DEPTH_68 = np.array([
    *_JAW, 0.10, *_JAW[::-1], *_BROW, *_BROW[::-1],
    0.20, 0.28, 0.36, 0.43, 0.20, 0.25, 0.28, 0.25, 0.20,
    0.0, 0.07, 0.08, 0.05, 0.07, 0.06, 0.05, 0.08, 0.07, 0.0, 0.06, 0.07,
    0.08, 0.20, 0.26, 0.27, 0.26, 0.20, 0.08, 0.18, 0.23, 0.24, 0.23, 0.18,
    0.10, 0.23, 0.24, 0.23, 0.10, 0.22, 0.23, 0.22,
])  # fmt: skip
_DEPTHS = {68: _DEPTH_68, 20: _DEPTH_68[list(avp.PAPER_POINTS)]}
_OUTER_EYES = {68: (36, 45), 20: (4, 10)}
# The point on the other side of the face from each point.
_MIRROR_68 = [
    *range(16, -1, -1), *range(26, 16, -1), 27, 28, 29, 30, 35, 34, 33, 32, 31,
    45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40,
    *range(54, 47, -1), *range(59, 54, -1), 64, 63, 62, 61, 60, 67, 66, 65,
]  # fmt: skip
_MIRRORS = {68: _MIRROR_68, 20: [avp.PAPER_POINTS.index(_MIRROR_68[p]) for p in avp.PAPER_POINTS]}
# The pose is read from the nose and the eyes' corners, which expressions hardly move.
_RIGID_68 = np.where(np.isin(range(68), [*range(27, 36), 36, 39, 42, 45]), 1, 0.05)
_RIGIDITY = {68: _RIGID_68, 20: _RIGID_68[list(avp.PAPER_POINTS)]}
SCHEMES = tuple(_DEPTHS)

Shapes = np.typing.NDArray[np.complex64]
"""``(frames, points)``, each point as ``x + iy``."""


def as_shapes(values: avp.Floats) -> Shapes:
    """Rows of ``x0, y0, x1, y1...`` as shapes."""
    return np.ascontiguousarray(values, dtype=np.float32).view(np.complex64)


def as_rows(shapes: Shapes) -> avp.Floats:
    return np.ascontiguousarray(shapes, dtype=np.complex64).view(np.float32)


def upright(shapes: Shapes) -> Shapes:
    """Each shape centred, of unit size, and turned so that its eyes are level."""
    centred = shapes - shapes.mean(axis=1, keepdims=True)
    first, second = _OUTER_EYES[shapes.shape[1]]
    eyes = centred[:, second] - centred[:, first]
    size = np.sqrt(np.mean(np.square(np.abs(centred)), axis=1))
    with np.errstate(invalid="ignore", divide="ignore"):
        result: Shapes = centred * (eyes.conj() / (np.abs(eyes) * size))[:, None]
    return result


def symmetric(shapes: Shapes) -> Shapes:
    """The mean of each upright shape and its mirror image."""
    result: Shapes = (shapes - shapes[..., _MIRRORS[shapes.shape[-1]]].conj()) / 2
    return result


def procrustes(shapes: Shapes, reference: Shapes) -> Shapes:
    """Move, scale and rotate each shape onto a centred ``(points,)`` reference."""
    centred = shapes - shapes.mean(axis=1, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        gain = np.vdot(reference, reference).real / (centred @ reference.conj())
    result: Shapes = centred * gain[:, None]
    return result


def frontal(shapes: Shapes, reference: Shapes) -> Shapes:
    """Each shape as it would look from the reference's viewpoint, aligned with it.

    Procrustes alignment leaves yaw and pitch in. They move each point along one direction in
    proportion to its depth, and foreshorten the face along that direction. Fitting the
    reference, with its depths, to a shape measures the first, which gives the angle of the second.
    """
    first, second = _OUTER_EYES[len(reference)]
    depth = _DEPTHS[len(reference)] * abs(reference[second] - reference[first])
    depth = (depth - depth.mean()).astype(np.float32)
    body = np.stack([reference.real, reference.imag, depth, np.ones_like(depth)])
    rigidity = _RIGIDITY[len(reference)]
    fit = rigidity[:, None] * np.linalg.pinv(body * rigidity)[:, :3]
    centred = shapes - shapes.mean(axis=1, keepdims=True)
    across, down, lean = (centred @ fit.astype(np.complex64)).T
    with np.errstate(invalid="ignore", divide="ignore"):
        # The camera's rows are orthogonal and equally long, so their squares sum to twice the
        # squared scale, and `lean` is the scale times the sine of the angle.
        scale = np.sqrt((np.abs(across) ** 2 + np.abs(down) ** 2 + np.abs(lean) ** 2) / 2)
        cosine = np.sqrt(np.maximum(1 - np.abs(lean / scale) ** 2, 0.25))
    direction = np.exp(1j * np.angle(lean)).astype(np.complex64)[:, None]
    flat = centred - lean[:, None] * depth
    stretch = (flat * direction.conj()).real * (1 / cosine - 1)[:, None]
    return procrustes(flat + stretch * direction, reference)
