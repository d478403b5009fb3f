"""Synthesise the demo's voices and faces. They caricature real ones and prove nothing about them.

In speech the jaw opens with each syllable and the lips shape its vowel. In laughter the voice
comes in quick, breathy, high bursts while the mouth stays open in a smile. People also smile as
they speak and laugh faintly, so the classes overlap. The hard site is noisier, and its heads turn.
"""

import numpy as np

import avp

_FRAME_RATE = 25
_CONTROL_RATE = 200

# The paper's 20 points (x right, y down, z toward the camera), with the outer eye corners 1 apart.
FACE = np.array([
    (-0.60, -0.22, 0.02), (-0.12, -0.26, 0.20), (0.12, -0.26, 0.20), (0.60, -0.22, 0.02),
    (-0.50, 0.00, 0.00), (-0.40, -0.06, 0.06), (-0.19, 0.01, 0.06), (-0.40, 0.05, 0.05),
    (0.19, 0.01, 0.06), (0.40, -0.06, 0.06), (0.50, 0.00, 0.00), (0.40, 0.05, 0.05),
    (0.00, 0.40, 0.46), (-0.15, 0.49, 0.22), (0.15, 0.49, 0.22),
    (-0.28, 0.76, 0.10), (0.00, 0.67, 0.28), (0.28, 0.76, 0.10), (0.00, 0.87, 0.25),
    (0.00, 1.25, 0.13),
])  # fmt: skip
_JAW, _SMILE, _POUT, _BROWS = _MOVES = np.zeros((4, 20, 3))
_JAW[[15, 17, 18, 19], 1] = 0.05, 0.05, 0.17, 0.15
_SMILE[[15, 17], :2] = (-0.08, -0.06), (0.08, -0.06)
_SMILE[[7, 11, 16], 1] = -0.025
_POUT[[15, 17], 0] = 0.06, -0.06
_BROWS[[0, 1, 2, 3, 5, 9], 1] = -0.05, -0.06, -0.06, -0.05, -0.015, -0.015


def perform(
    *, hard: bool, person: int, take: int, laughs: bool
) -> tuple[avp.Floats, avp.Floats, avp.Floats]:
    """One clip's waveform, its video frames' times, and their ``(frames, 20, 2)`` pixels."""
    who = np.random.default_rng([int(hard), person])
    rng = np.random.default_rng([int(hard), person, take + 1])
    time = np.arange(int(rng.uniform(0.8, 1.6) * _CONTROL_RATE)) / _CONTROL_RATE
    mirth = rng.uniform(0.35, 1.0) if laughs else rng.uniform(0.0, 0.5)

    def wander(hz: float) -> avp.Floats:
        knots = np.arange(-1, time[-1] * hz + 2) + rng.uniform()
        return np.interp(time * hz, knots, rng.normal(size=len(knots)))

    beat = np.cumsum(rng.uniform(3.2, 4.6) + 1.5 * mirth + (1 - mirth) * wander(3)) / _CONTROL_RATE
    loudness = np.sin(np.pi * beat) ** 2 * np.exp(0.3 * wander(4) - 0.4 * mirth * time)
    loudness **= 1 + mirth
    jaw = (1 - mirth) * loudness + mirth * (0.7 + 0.15 * wander(2))
    pout = (1 - mirth) * 0.6 * wander(5)
    smile = mirth * (0.8 + 0.3 * loudness) + 0.2 * wander(1)
    brows = 0.5 * wander(1.5)

    tract = who.uniform(0.88, 1.15)
    hz = who.uniform(100, 220) * 2 ** (0.5 * mirth * (1 + loudness) + 0.1 * brows + 0.1 * wander(1))
    formants = tract * np.array([320 + 420 * jaw, 1500 - 450 * pout + 200 * smile, 2600 + 0 * jaw])
    breath = 0.03 + 0.2 * mirth * rng.uniform(0.3, 1)
    sound = _voice(hz, formants, loudness, breath, rng) * who.uniform(0.04, 0.12)
    sound += rng.normal(0, 0.004 if hard else 0.0015, len(sound))

    shown = slice(None, None, _CONTROL_RATE // _FRAME_RATE)
    gestures = np.array([jaw, smile, pout, brows]).T[shown] * who.uniform(0.7, 1.2, 4)
    faces = FACE * who.uniform(0.93, 1.07, 3) + who.normal(0, 0.012, FACE.shape)
    faces = faces + np.tensordot(gestures, _MOVES, axes=1)
    reach = np.radians([16, 9, 8] if hard else [2, 2, 2])
    angles = np.array([wander(1.2) for _ in reach]).T[shown] * reach
    pixels = turn(faces, angles) * who.uniform(80, 120) + who.uniform(200, 400, 2)
    pixels += rng.normal(0, 0.9 if hard else 0.4, pixels.shape)
    return np.clip(sound, -1, 1), time[shown], pixels


def turn(faces: avp.Floats, angles: avp.Floats) -> avp.Floats:
    """``(frames, points, 3)`` as a distant camera sees them, after each yaw, pitch and roll."""
    turned = faces.copy()
    for (a, b), angle in zip(((0, 2), (1, 2), (0, 1)), angles.T, strict=True):
        plane = (turned[..., a] + 1j * turned[..., b]) * np.exp(1j * angle)[:, None]
        turned[..., a], turned[..., b] = plane.real, plane.imag
    return turned[..., :2]


def _voice(
    hz: avp.Floats,
    formants: avp.Floats,
    loudness: avp.Floats,
    breath: float,
    rng: np.random.Generator,
) -> avp.Floats:
    """Harmonics shaped by the formants, and breath noise that follows the loudness."""
    hold = avp.SAMPLE_RATE // _CONTROL_RATE
    orders = np.arange(1, 21, dtype=np.float32)[:, None]
    resonance = (1 / (1 + ((orders * hz - formants[:, None]) / 130) ** 2)).sum(axis=0)
    levels = (resonance + 0.05) * orders**-0.5 * loudness * (orders * hz < avp.SAMPLE_RATE / 2)
    cycles = (np.cumsum(np.repeat(hz, hold)) / avp.SAMPLE_RATE % 1).astype(np.float32)
    harmonics = np.sin(2 * np.pi * orders * cycles).reshape(len(orders), -1, hold)
    voiced = np.einsum("ktn,kt->tn", harmonics, levels.astype(np.float32))
    noise = rng.normal(0, breath, voiced.shape) * np.sqrt(loudness)[:, None]
    sound: avp.Floats = (voiced + noise).ravel()
    return sound
