"""Put views on one clock, and turn the verdicts on frames into one on each clip."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

import avp

# Above this, training uses every n-th frame: neighbouring frames are nearly copies.
MOST_FRAMES = 400_000
_REACH_SECONDS = 0.05
_GAP_SECONDS = 0.25


@dataclass(frozen=True)
class Clock(avp.State):
    """The frames of the fastest view, onto which the others are interpolated."""

    view: str | None
    """``None`` if no view has frames; each clip is then one frame."""
    steps: dict[str, float]
    """The seconds between the frames of each view that has them."""

    @classmethod
    def of(cls, samples: avp.Samples) -> "Clock":
        steps = {n: _step(v.times) for n, v in samples.views.items() if v.times is not None}
        return cls(min(steps, key=steps.__getitem__) if steps else None, steps)

    def synchronise(self, samples: avp.Samples, lags: Sequence[float] = (0.0,)) -> avp.View:
        """Every view side by side, each at every lag in turn, less the frames that any lacks.

        A view without frames gives each clip's mean, repeated. Lags stop at the clip's start.
        """
        clock = (
            samples.views[self.view] if self.view else avp.View.per_clip(samples.subjects[:, None])
        )
        owners, columns = clock.owners, []
        shifts = [round(lag / self.steps[self.view]) if self.view else 0 for lag in lags]
        earlier = [np.maximum(np.arange(len(owners)) - n, clock.offsets[owners]) for n in shifts]
        for name, view in samples.views.items():
            if name == self.view:
                values = view.values
            elif name in self.steps:
                values = interpolate(view, clock, self.steps[name])
            else:
                values = view.means(view.values).astype(np.float32)[owners]
            columns += [
                values[rows] if n else values for n, rows in zip(shifts, earlier, strict=True)
            ]
        whole = ~np.any([np.isnan(column[:, 0]) for column in columns], axis=0)
        return avp.View(np.hstack(columns), clock.offsets, clock.times).keep_rows(whole)


def interpolate(view: avp.View, clock: avp.View, step: float) -> avp.Floats:
    """``view``'s rows at ``clock``'s times, linearly; NaN in its gaps and beyond its ends."""
    assert view.times is not None and clock.times is not None
    if not len(view.times) or not len(clock.times):
        return np.full((len(clock.times), view.dim), np.nan, dtype=np.float32)
    # Laying the clips end to end, far apart, lets one search serve them all.
    apart = 4.0 * (max(np.abs(view.times).max(), np.abs(clock.times).max()) + step + 1)
    owners = clock.owners
    after = np.searchsorted(view.owners * apart + view.times, owners * apart + clock.times, "right")
    first, last = view.offsets[owners], view.offsets[owners + 1] - 1
    left, right = (np.clip(i, first, last).clip(0, len(view.times) - 1) for i in (after - 1, after))
    since, span = clock.times - view.times[left], view.times[right] - view.times[left]
    right = np.where(since == 0, left, right)
    share = np.divide(since, span, out=np.zeros_like(span), where=span > 0)[:, None]
    values: avp.Floats = view.values[left] + share * (view.values[right] - view.values[left])
    nearest = np.minimum(np.abs(since), np.abs(view.times[right] - clock.times))
    bridged = (span > 0) & (span <= max(_GAP_SECONDS, 3 * step))
    values[(last < first) | ~(bridged | (nearest <= max(_REACH_SECONDS, step)))] = np.nan
    return values


def training_frames(samples: avp.Samples, build: Callable[[avp.Samples], avp.View]) -> avp.View:
    """``build`` of every block of clips, thinned to about ``MOST_FRAMES`` rows in all."""
    step = max(len(view.values) for view in samples.views.values()) // MOST_FRAMES + 1
    return join([thin(build(block), step) for _, block in samples.blocks()])


def thin(view: avp.View, step: int) -> avp.View:
    """Every ``step``-th row of each clip, starting with its first."""
    if step == 1:
        return view
    return view.keep_rows((np.arange(len(view.values)) - view.offsets[view.owners]) % step == 0)


def join(parts: Sequence[avp.View]) -> avp.View:
    """The clips of several views, one after the other."""
    offsets = avp.offsets_of(np.concatenate([part.counts for part in parts]))
    values = avp.allocate((int(offsets[-1]), parts[0].dim))
    np.concatenate([part.values for part in parts], out=values)
    clocks = [part.times for part in parts if part.times is not None]
    return avp.View(values, offsets, np.concatenate(clocks) if clocks else None)


def score_frames(
    samples: avp.Samples,
    frame_scores: Callable[[avp.Samples], avp.View],
    decide: Callable[[avp.View], avp.Floats],
) -> avp.Scores:
    """Score a block of clips at a time: its frames, and from them its clips."""
    frames = [frame_scores(block) for _, block in samples.blocks()]
    clips = np.concatenate([decide(part) for part in frames])
    return avp.Scores(clips, None if frames[0].times is None else join(frames))


def majority(frames: avp.View) -> avp.Floats:
    """The log of each class's share of the frames' votes. Ties go to the higher mean score."""
    if frames.times is None:
        return frames.means(frames.values)
    classes = frames.dim
    ballots = frames.owners * classes + frames.values.argmax(axis=1)
    votes = np.bincount(ballots, minlength=len(frames) * classes).reshape(-1, classes)
    # The mean scores add less than one vote, so they decide nothing but ties.
    tally = votes + 0.5 + 0.5 * avp.probabilities(frames.means(frames.values))
    shares: avp.Floats = np.log(tally / tally.sum(axis=1, keepdims=True))
    return shares


def require_rows(view: avp.View, labels: avp.Ints) -> avp.Ints:
    """The label of each row. Raises ``InputError`` if a class has none."""
    if not np.bincount(labels, weights=view.counts).all():
        raise avp.InputError(
            "One class has no training frame in which every view is present. "
            "'avp check' shows lost faces and streams that do not overlap."
        )
    return labels[view.owners]


def _step(times: avp.Floats) -> float:
    steps = np.diff(times[:100_000])
    return round(float(np.median(steps[steps > 0])), 5) if (steps > 0).any() else 1.0
