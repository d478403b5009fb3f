import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import avp


@given(st.sampled_from([0.01, 1, 300]), st.integers(2, 5))
def test_the_temperature_of_known_log_odds_is_recovered(scale, classes):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (4000, classes))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    assert avp.fit_temperature(scale * logits, labels) == pytest.approx(scale, rel=0.1)


def test_a_few_right_answers_do_not_give_certainty():
    labels = np.arange(6) % 2
    scores = 50.0 * np.eye(2)[labels]
    shares = avp.probabilities(scores, avp.fit_temperature(scores, labels))
    assert shares.max() == pytest.approx(7 / 8, abs=1e-3)


def test_scores_that_say_nothing_give_even_probabilities():
    labels = np.arange(6) % 2
    wrong = np.eye(2)[1 - labels]
    assert avp.probabilities(wrong, avp.fit_temperature(wrong, labels)).max() < 0.51
