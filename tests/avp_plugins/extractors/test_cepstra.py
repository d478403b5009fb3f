import librosa
import numpy as np
import pytest

import avp
from avp_plugins.extractors.cepstra import Mfcc


def reference(audio, coefficients=6, window=640, hop=160):
    filters = librosa.filters.mel(sr=16000, n_fft=window, n_mels=40, fmax=7600)
    mel = filters @ np.abs(librosa.stft(audio, n_fft=window, hop_length=hop)) ** 2
    return librosa.feature.mfcc(S=librosa.power_to_db(mel), n_mfcc=coefficients).T


@pytest.mark.parametrize(("coefficients", "window", "hop"), [(6, 640, 160), (13, 400, 320)])
def test_mfccs_match_librosa(voice, coefficients, window, hop):
    audio = voice(seconds=11) + np.random.default_rng(0).normal(0, 0.01, 176000).astype("f4")
    extractor = Mfcc(coefficients, window / 16000, hop / 16000)
    rows = extractor.extract(avp.Media.from_arrays(audio=audio))
    np.testing.assert_allclose(rows.values, reference(audio, coefficients, window, hop), atol=2e-3)
    np.testing.assert_allclose(
        rows.times, librosa.times_like(rows.values.T, sr=16000, hop_length=hop)
    )


def test_mfccs_of_real_speech_match_librosa(real_speech):
    for audio in real_speech[::8]:
        rows = Mfcc().extract(avp.Media.from_arrays(audio=audio))
        np.testing.assert_allclose(rows.values, reference(audio), atol=1e-2)
