"""The checks of transforms."""

import dataclasses
from typing import get_args

import numpy as np

from avp.arrays import Ints
from avp.contracts.features import FittedTransform, Normalization, Transform
from avp.testing.components import ComponentChecks
from avp.testing.expectations import ROUNDING, expect, expect_same, left_unchanged, reloaded
from avp.testing.synthetic import synthetic_media
from avp.views import Rows, View


class TransformChecks(ComponentChecks[Transform]):
    """The example is a view to fit. The default, frames of facial points, suits most."""

    def check_shapes(self) -> None:
        view = self._view()
        for normalize in get_args(Normalization):
            result = _apply(self._fit(view, normalize), view)
            expect(np.isfinite(result.values[result.present]).all(), "it gives non-finite values")
            expect(result.present.any(), "it gives nothing but gaps")

    def check_determinism(self) -> None:
        view = self._view()
        first, second = (_apply(self._fit(view), view) for _ in range(2))
        expect_same(first, second, "two fits to the same clips differ")

    def check_order_invariance(self) -> None:
        view, some = self._view(), np.array([2, 0])
        fitted = self._fit(view)
        whole, part = _apply(fitted, view).take(some), _apply(fitted, view.take(some))
        expect_same(whole, part, "a clip's result depends on other clips", 10 * ROUNDING)

    def check_silence(self) -> None:
        view = self._view()
        flat = np.repeat(view.values[view.present][:1], len(view.values), axis=0)
        still = dataclasses.replace(view, values=flat)
        result = _apply(self._fit(still), still)
        expect(np.isfinite(result.values).all(), "a constant view gives NaN or infinite values")

    def check_short_clip(self) -> None:
        view = self._view()
        ragged = awkward(view)
        result = _apply(self._fit(ragged), ragged)
        expect(not np.isinf(result.values).any(), "short clips and gaps give infinite values")
        usual = result.clip(len(view) - 1).values
        expect(np.isfinite(usual).all(), "a gap or an empty clip spoils the other clips")

    def check_no_clips(self) -> None:
        view = self._view()
        _apply(self._fit(view), view.part(slice(0, 0)))

    def check_input_unchanged(self) -> None:
        view = self._view()
        with left_unchanged(view):
            _apply(self._fit(view), view)

    def check_saving(self) -> None:
        view = self._view()
        fitted = self._fit(view)
        expect_same(_apply(fitted, view), _apply(reloaded(fitted), view), "it differs once loaded")

    def _view(self) -> View:
        if isinstance(self.example, View):
            return self.example.take(np.arange(len(self.example)))
        faces = [media.face for media in synthetic_media(8)]
        return View.stack([Rows(f.points.reshape(len(f.times), -1), f.times) for f in faces])

    def _fit(self, view: View, normalize: Normalization = "train") -> FittedTransform:
        fitted = self.component.fit(view, _subjects(view), normalize)
        expect(isinstance(fitted, FittedTransform), "fit must return an avp.FittedTransform")
        return fitted


def awkward(view: View) -> View:
    """A copy whose first clip has one row, whose second has none, and whose third has a gap."""
    if view.is_per_clip:
        return view
    clips = [view.clip(index) for index in range(len(view))]
    for index, (values, times) in enumerate(clips[:2]):
        kept = slice(1 - index)
        clips[index] = Rows(values[kept], None if times is None else times[kept])
    result = View.stack(clips)
    result.clip(2).values[1:3] = np.nan
    return result


def _subjects(view: View) -> Ints:
    return np.arange(len(view)) % 2


def _apply(fitted: FittedTransform, view: View) -> View:
    result = fitted.apply(view, _subjects(view))
    expect(isinstance(result, View) and result.values.ndim == 2, "apply must return an avp.View")
    expect(len(result) == len(view), f"it turns {len(view)} clips into {len(result)}")
    rows = len(result.values)
    timed = result.times is None or len(result.times) == rows
    expect(result.offsets[-1] == rows and timed, "its offsets or times do not match its rows")
    return result
