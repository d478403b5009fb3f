import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import avp
from avp_plugins.fusions import frames
from avp_plugins.fusions.frames import Clock


def ramp(*clocks):
    """A view whose one column is each frame's own time."""
    return avp.View.stack([avp.Rows(np.array(t, float)[:, None], np.array(t)) for t in clocks])


def synchronised(lags=(0.0,), **views):
    samples = avp.Samples(views, np.arange(len(views["audio"])))
    return Clock.of(samples).synchronise(samples, lags)


@given(st.sampled_from([25, 29.97, None]), st.integers(0, 99))
def test_frame_centres_agree_at_any_video_rate(rate, seed):
    steps = np.full(70, 1 / rate) if rate else np.random.default_rng(seed).uniform(0.03, 0.08, 70)
    face, audio = np.cumsum(steps) - 0.09, np.arange(150) / 100
    found = synchronised(face=ramp(face, face), audio=ramp(audio, audio[:40]))
    assert found.counts.tolist() == [150, 40]
    np.testing.assert_allclose(found.values[:, 0], found.values[:, 1], atol=1e-5)


def test_frames_are_left_out_where_the_face_is_lost_ends_early_or_is_absent():
    face = ramp(np.arange(20) / 25, [], [0, 0.04, 0.08, 0.9, 0.94])
    face.values[5:10] = np.nan
    found = synchronised(audio=ramp(*[np.arange(100) / 100] * 3), face=face)
    kept = [np.rint(100 * found.clip(index).times) for index in range(3)]
    assert set(kept[0]) >= {*range(16), *range(41, 77)}
    assert not set(kept[0]) & {*range(17, 40), *range(82, 100)}
    assert len(kept[1]) == 0
    assert not set(kept[2]) & set(range(14, 85))


def test_lags_look_back_but_never_into_another_clip():
    found = synchronised((0.0, 0.02), audio=ramp(np.arange(4) / 100, np.arange(3) / 100))
    assert (100 * found.values[:, 1]).round().tolist() == [0, 0, 0, 1, 0, 0, 0]


def test_a_clip_level_view_is_repeated_in_every_frame():
    found = synchronised(audio=ramp([0, 0.01], [0]), other=avp.View.per_clip([[7], [9]]))
    assert found.values[:, 1].tolist() == [7, 7, 9]


def test_a_large_training_set_is_thinned_but_keeps_every_clip(monkeypatch):
    monkeypatch.setattr(frames, "MOST_FRAMES", 40)
    samples = avp.Samples({"audio": ramp(np.arange(99) / 100, [0])}, np.arange(2))
    assert frames.training_frames(samples, Clock.of(samples).synchronise).counts.tolist() == [33, 1]


def test_a_class_with_no_usable_frame_is_refused():
    with pytest.raises(avp.InputError, match="no training frame"):
        frames.require_rows(ramp([0], []), np.array([0, 1]))
