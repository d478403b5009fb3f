import numpy as np
import pytest

import avp
from avp_example.timbre import Timbre


@pytest.mark.parametrize("check", avp.testing.plugin_checks("avp-example"), ids=str)
def test_conforms(check):
    check()


def test_the_centre_of_a_pure_tone_is_its_frequency():
    tone = np.sin(2 * np.pi * 1000 * np.arange(avp.SAMPLE_RATE) / avp.SAMPLE_RATE)
    rows = Timbre().extract(avp.Media.from_arrays(tone))
    assert rows.values[5:-5, 1] == pytest.approx(1000, abs=1)


def test_a_view_of_noise_gets_little_weight():
    data = avp.testing.synthetic_views(96, names=["good"], frames=False)
    views = data.views | {"noise": np.random.default_rng(0).normal(size=(96, 4))}
    fitted = avp.Classifier("weighted-vote").fit(views, data.labels, data.subjects)
    assert fitted.model_.fusion.weights["noise"] < 0.1
