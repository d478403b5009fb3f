import numpy as np
import pytest

import avp


@pytest.fixture
def voice():
    """A synthetic vowel with vibrato, as a function of its pitch and length."""

    def make(hz=180.0, seconds=1.0, rate=avp.SAMPLE_RATE):
        time = np.arange(int(seconds * rate)) / rate
        cycles = hz * (time + 0.002 * np.sin(2 * np.pi * 3 * time))
        wave = sum(np.sin(2 * np.pi * k * cycles) / k for k in range(1, int(7000 / hz)))
        return (0.2 * wave * (0.6 + 0.4 * np.sin(5 * time))).astype(np.float32)

    return make


@pytest.fixture(scope="session")
def real_speech(data):
    """Every tenth clip of EmoDB and of ManyBabies, at 16 kHz."""
    files = sorted(data.glob("emodb/wav/*.flac")) + sorted(data.glob("manybabies/audio/*.flac"))
    return [avp.Media(avp.Clip(file.name, audio=str(file))).audio for file in files[::10]]
