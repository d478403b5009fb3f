"""The checks of extractors."""

import numpy as np

from avp.arrays import Floats
from avp.contracts.features import Extractor
from avp.media import SAMPLE_RATE, Media, Track
from avp.media.track import PAPER_POINTS
from avp.testing.components import ComponentChecks
from avp.testing.expectations import ROUNDING, expect, expect_same, left_unchanged, reloaded
from avp.testing.synthetic import synthetic_media
from avp.views import Rows

_SHORT_SECONDS = 0.03
# Padding may put a frame's centre this far outside the clip.
_OVERHANG_SECONDS = 0.5


class ExtractorChecks(ComponentChecks[Extractor]):
    def check_shapes(self) -> None:
        signals = _signals()
        extracted = [self._extract(*clip) for clip in signals]
        expect(
            len(set(map(_layout, extracted))) == 1, "clips differ in columns, or in having times"
        )
        expect(any(len(rows.values) for rows in extracted), "it gives no rows for any clip")
        for (audio, _), (values, times) in zip(signals, extracted, strict=True):
            expect(not np.isinf(values).any(), "it gives infinite values")
            middle = len(audio) / SAMPLE_RATE / 2
            inside = times is None or (abs(times - middle) <= middle + _OVERHANG_SECONDS).all()
            expect(inside, "its times must be seconds from the clip's start")
        names, dim = self.component.columns(), extracted[0].values.shape[1]
        expect(names is None or len(set(names)) == len(names) == dim, f"name its {dim} columns")

    def check_determinism(self) -> None:
        [clip] = _signals(1)
        expect_same(self._extract(*clip), self._extract(*clip), "one clip gives two results")

    def check_order_invariance(self) -> None:
        signals = _signals()
        alone = [self._extract(*clip) for clip in signals]
        together = self.component.extract_many([self._media(*clip) for clip in signals[::-1]])
        expect_same(alone, together[::-1], "a clip's features depend on other clips", ROUNDING)

    def check_silence(self) -> None:
        [(audio, face)] = _signals(1)
        still = np.repeat(face.points[:1], len(face.times), axis=0)
        self._expect_finite(np.zeros_like(audio), Track(face.times, still), "silence")

    def check_short_clip(self) -> None:
        [(audio, face)] = _signals(1)
        brief = audio[: round(_SHORT_SECONDS * SAMPLE_RATE)]
        self._expect_finite(brief, Track(face.times[:1], face.points[:1]), "a 30 ms clip")

    def check_faces(self) -> None:
        """A track may have gaps, and 68 points as well as 20."""
        if "face" not in self.component.needs:
            return
        [(audio, face)] = _signals(1)
        order = np.argsort(PAPER_POINTS)
        places = np.array(PAPER_POINTS)[order]
        blend = np.array([np.interp(np.arange(68), places, row) for row in np.eye(20)], np.float32)
        full = blend.T @ face.points[:, order]
        full += np.random.default_rng(0).normal(0, 1, (68, 2)).astype(np.float32)
        for points in (face.points, full):
            points[3:12] = np.nan
            values = self._extract(audio, Track(face.times, points)).values
            expect(not np.isinf(values).any(), "a lost face gives infinite values")
            usable = not len(values) or np.isfinite(values).any()
            expect(usable, "a face that is lost for a moment leaves the whole clip without values")

    def check_input_unchanged(self) -> None:
        [clip] = _signals(1)
        with left_unchanged(clip):
            self._extract(*clip)

    def check_saving(self) -> None:
        [clip] = _signals(1)
        again = reloaded(self.component).extract(self._media(*clip))
        expect_same(self._extract(*clip), again, "it gives other features once loaded")

    def _media(self, audio: Floats, face: Track) -> Media:
        """Only the streams that it says it needs, since only those key its cache."""
        needs = self.component.needs
        expect(needs and set(needs) <= {"audio", "face"}, "needs must hold 'audio', 'face' or both")
        return Media.from_arrays(
            audio if "audio" in needs else None, face if "face" in needs else None
        )

    def _extract(self, audio: Floats, face: Track) -> Rows:
        rows = self.component.extract(self._media(audio, face))
        expect(isinstance(rows, Rows), "extract must return avp.Rows")
        values, times = np.asarray(rows.values), rows.times
        expect(values.ndim == 2, f"values must be (rows, dim), not {values.shape}")
        if times is not None:
            expect(np.shape(times) == (len(values),), "there must be one time for each row")
            expect((np.diff(times) > 0).all(), "times must increase")
        return Rows(values, None if times is None else np.asarray(times))

    def _expect_finite(self, audio: Floats, face: Track, what: str) -> None:
        rows, usual = self._extract(audio, face), self._extract(*_signals(1)[0])
        expect(np.isfinite(rows.values).all(), f"{what} gives NaN or infinite values")
        expect(_layout(rows) == _layout(usual), f"{what} gives other columns than a usual clip")


def _signals(clips: int = 3) -> list[tuple[Floats, Track]]:
    return [(media.audio.copy(), media.face) for media in synthetic_media(clips)]


def _layout(rows: Rows) -> tuple[int, bool]:
    return rows.values.shape[1], rows.times is None
