import numpy as np
import pytest
import soundfile

import avp
from avp.deployment import sound
from avp.deployment.noise import background_power, denoised

RATE = avp.SAMPLE_RATE
TIME = np.arange(8 * RATE) / RATE
TONE = 0.1 * np.sin(2 * np.pi * 440 * TIME) * ((TIME >= 3) & (TIME < 5))
NOISY = (TONE + np.random.default_rng(0).normal(0, 0.007, len(TIME))).astype(np.float32)


@pytest.mark.parametrize("gain", [0.03, 1, 8])
def test_a_sound_is_found_at_any_level(gain):
    found = sound.stretches(sound.audible(gain * NOISY, 400))
    assert found / 50 == pytest.approx(np.array([[3, 5]]), abs=0.07)


def test_digital_silence_does_not_make_the_noise_beside_it_a_sound():
    assert len(sound.stretches(sound.audible(NOISY * (TIME > 1), 400))) == 1


def test_unbroken_syllables_are_one_sound():
    syllables = np.sin(2 * np.pi * 440 * TIME) * np.sin(2 * np.pi * 2 * TIME) ** 6 * 0.1
    loud = sound.audible(syllables + (NOISY - TONE) / 4, 400)
    assert sound.stretches(loud) / 50 == pytest.approx(np.array([[0, 8]]), abs=0.07)


def test_noise_is_lowered_only_if_the_training_clips_had_less():
    soundfile.write("noisy.wav", NOISY, RATE)
    alike = background_power([avp.Clip("noisy", audio="noisy.wav")])
    assert alike == pytest.approx(0.007**2, rel=0.25)
    loud = sound.audible(NOISY, 400)
    stretches, inside = sound.stretches(loud), slice(3 * RATE, 5 * RATE)
    assert denoised(NOISY, loud, stretches, alike) is NOISY
    before, after = (x - TONE for x in (NOISY, denoised(NOISY, loud, stretches, 1e-9)))
    assert after[inside].var() < before[inside].var() / 10
