import numpy as np
import pytest

import avp
from avp.registry import installed
from avp_plugins.extractors import analysis
from avp_plugins.fusions.co_training import TABLE_2

CLIP_VIEWS = ["cepstra", "spectral-shape", "voice-quality"]


def features(name, audio):
    extractor = installed().get("extractor", name)()
    values = extractor.extract(avp.Media.from_arrays(audio=audio)).values
    return dict(zip(extractor.columns(), values.T, strict=True))


def test_the_nine_views_have_the_papers_dimensions_and_share_one_analysis(voice, monkeypatch):
    calls, real = [], analysis.analyse
    monkeypatch.setattr(analysis, "analyse", lambda *given: calls.append(1) or real(*given))
    media = avp.Media.from_arrays(audio=voice())
    rows = [installed().get("extractor", name)().extract(media) for name in TABLE_2]
    assert [r.values.shape[1] for r in rows] == [16, 6, 35, 35, 70, 96, 32, 32, 32]
    assert len(calls) == 1


def test_each_voiced_segment_gives_a_row(voice):
    pause = np.zeros(4000, "f4")
    found = features("pitch-energy-6", np.concatenate([voice(110), pause, voice(220), pause]))
    np.testing.assert_allclose(found["pitch_mean"], [24, 36], atol=0.1)
    assert len(features("pitch-energy-6", pause)["pitch_mean"]) == 0


@pytest.mark.parametrize("name", [*TABLE_2, *CLIP_VIEWS, "mfcc", "descriptors"])
@pytest.mark.parametrize("kind", ["30 ms", "silence", "noise", "constant"])
def test_awkward_clips_give_finite_features(voice, name, kind):
    audio = {
        "30 ms": voice(seconds=0.03),
        "silence": np.zeros(8000, "f4"),
        "noise": np.random.default_rng(0).normal(0, 0.1, 8000).astype("f4"),
        "constant": np.full(8000, 0.3, "f4"),
    }[kind]
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        assert np.isfinite(list(features(name, audio).values())).all()


def test_descriptors_measure_what_they_are_named_for(voice):
    clear = features("descriptors", voice(220))
    noisy = features("descriptors", voice(220) + np.random.default_rng(0).normal(0, 0.04, 16000))
    louder = features("descriptors", 2 * voice(220))
    middle = {name: np.median(values) for name, values in clear.items()}
    assert middle["pitch"] == pytest.approx(36, abs=0.2)
    assert middle["h1_h2"] == pytest.approx(np.log(4), abs=0.3)
    assert np.median(louder["energy"]) - middle["energy"] == pytest.approx(6.02, abs=0.01)
    for rises in ("flatness", "centroid", "entropy"):
        assert np.median(noisy[rises]) > middle[rises]
    assert np.median(noisy["harmonicity"]) < middle["harmonicity"]


@pytest.mark.parametrize("name", CLIP_VIEWS)
def test_silence_around_a_clip_does_not_change_its_statistics(voice, name):
    short, long = (features(name, np.pad(voice(), n)) for n in (3200, 32000))
    np.testing.assert_allclose(list(short.values()), list(long.values()), atol=1e-4)


def test_opensmile_gives_what_its_own_package_gives(voice):
    opensmile = pytest.importorskip("opensmile")
    expected = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02).process_signal(voice(), 16000)
    found = features("opensmile", voice())
    assert list(found) == list(expected.columns)
    np.testing.assert_allclose(np.ravel(list(found.values())), expected.to_numpy()[0])
