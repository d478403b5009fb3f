import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avp_plugins.extractors import pitch
from avp_plugins.extractors.analysis import analyse


def track(audio, hop=320):
    return analyse(audio, hop, lambda power: power[:, :1])


@pytest.mark.parametrize("hz", [85, 180, 420, 700])
def test_it_follows_a_voice_from_a_low_man_to_infant_directed_speech(voice, hz):
    found = track(voice(hz))
    expected = hz * (1 + 0.012 * np.pi * np.cos(2 * np.pi * 3 * found.times))
    np.testing.assert_allclose(found.pitch[2:-2], expected[2:-2], rtol=0.015)


def test_noise_and_silence_are_unvoiced():
    noise = np.random.default_rng(0).normal(0, 0.1, 16000).astype("f4")
    assert not track(noise).pitch.any()
    assert not track(np.zeros(16000, "f4")).pitch.any()


@given(st.integers(0, 1000), st.integers(1, 7))
def test_the_best_path_is_the_best_of_all_paths(seed, frames):
    rng = np.random.default_rng(seed)
    gains, costs = rng.normal(size=(3, frames)), rng.uniform(size=(3, 3, frames - 1))

    def worth(path):
        steps = sum(costs[a, b, t] for t, (a, b) in enumerate(itertools.pairwise(path)))
        return gains[path, range(frames)].sum() - steps

    best = max(worth(list(path)) for path in itertools.product(range(3), repeat=frames))
    assert worth(pitch.best_path(gains, costs)) == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("hop", [320, 160])
def test_it_agrees_with_praat_on_real_speech(real_speech, hop, record_property):
    parselmouth, ours, theirs = pytest.importorskip("parselmouth"), [], []
    for audio in real_speech:
        # Praat centres its frames in the sound; this length puts them on the tracker's.
        audio = audio[: (len(audio) - 1) // 320 * 320 + 1]
        praat = parselmouth.Sound(audio.astype(float), 16000).to_pitch_ac(
            time_step=hop / 16000, pitch_floor=pitch.FLOOR_HZ, pitch_ceiling=pitch.CEILING_HZ
        )
        ours.append(track(audio, hop).pitch[np.rint(praat.xs() * 16000 / hop).astype(int)])
        theirs.append(praat.selected_array["frequency"])
    ours, theirs = np.concatenate(ours), np.concatenate(theirs)
    both = (ours > 0) & (theirs > 0)
    agreement = np.mean((ours > 0) == (theirs > 0))
    gross = np.mean(np.abs(ours[both] / theirs[both] - 1) > 0.2)
    record_property("praat", f"voicing agreement {agreement:.4f}, gross errors {gross:.4f}")
    assert agreement >= 0.98
    assert gross < 0.01
