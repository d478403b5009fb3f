import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import avp
from avp_plugins.fusions.co_training import CoTraining, SelfTraining, play_round, vote
from avp_plugins.fusions.decision import DecisionFusion


def test_one_round_matches_a_worked_example():
    first = np.array([[0.9, 0.8, 0.6, 0.2, 0.4], [0.7, 0.4, 0.6, 0.2, 0.0]])
    outcome = play_round(np.stack([first, 1 - first], axis=2), np.array([0.75, 0.25]))
    np.testing.assert_allclose(outcome.probabilities[:, 0], [0.85, 0.7, 0.6, 0.2, 0.3])
    np.testing.assert_allclose(outcome.margins, [0.85, 0.7, 0.6, 0.8, 0.7])
    np.testing.assert_allclose(outcome.thresholds, [2.15 / 3, 0.75])
    assert outcome.adopted.tolist() == [True, False, False, True, False]
    np.testing.assert_allclose(outcome.weights, [1.7 / 3.2, 1.5 / 3.2])


def test_a_view_that_abstains_has_no_say():
    opinions = np.array([[[0.8, 0.2]], [[0, 0]]])
    np.testing.assert_allclose(vote(opinions, np.array([0.1, 0.9])), [[0.8, 0.2]])


@given(st.integers(0, 999), st.integers(1, 9), st.integers(2, 4))
def test_every_round_adopts_something_even_among_ties(seed, clips, classes):
    votes = np.random.default_rng(seed).integers(0, 2, (3, clips, classes))
    outcome = play_round(votes / np.maximum(votes.sum(2, keepdims=True), 1), np.full(3, 1 / 3))
    assert outcome.adopted.any()
    assert outcome.weights.sum() == pytest.approx(1)


@pytest.mark.parametrize("predictor", ["gmm", "svm", "knn", "mlp"])
def test_each_pool_clip_is_adopted_once_and_keeps_that_label(train, blobs, predictor):
    labels = np.arange(90) % 3
    model, training = train(CoTraining(), blobs(labels, gaps=(4, 4), dim=4), labels[:3], predictor)
    clips, given_labels = map(np.concatenate, zip(*training.trace.adoptions, strict=True))
    assert sorted(clips) == list(range(87))
    assert (model.score_pool(training.pool).clips.argmax(axis=1)[clips] == given_labels).all()
    assert np.mean(given_labels == labels[3:][clips]) > 0.8


def test_the_control_is_the_vote_before_any_adoption(train, blobs):
    labels = np.arange(60) % 2
    samples = blobs(labels, dim=4)
    with_pool, _ = train(CoTraining(), samples, labels[:10])
    without, _ = train(CoTraining(), samples.part(slice(0, 10)), labels[:10])
    scores = with_pool.score(samples)
    np.testing.assert_allclose(scores.parts["control"], without.score(samples).clips)
    assert not np.allclose(scores.parts["control"], scores.clips)


def test_a_useless_view_loses_weight(train, blobs):
    labels = np.arange(120) % 2
    _, training = train(CoTraining(), blobs(labels, gaps=(3, 3, 0), dim=4), labels[:30])
    weights = training.trace.curves["view_weights"][1]
    assert weights["v2"] < min(weights["v0"], weights["v1"]) - 0.1


def test_the_last_allowed_round_adopts_the_rest(train, blobs):
    labels = np.arange(80) % 2
    _, training = train(SelfTraining(rounds=2), blobs(labels, gaps=(2,)), labels[:10])
    assert len(training.trace.adoptions) == 2
    assert sum(len(clips) for clips, _ in training.trace.adoptions) == 70


@pytest.mark.parametrize("predictor", ["gmm", "svm", "knn", "mlp"])
def test_probabilities_are_calibrated(train, blobs, predictor):
    labels = np.arange(3000) % 2
    samples = blobs(labels, gaps=(1.2,), dim=10)
    model, training = train(DecisionFusion(), samples, labels[:1000], predictor)
    shares = avp.probabilities(model.score(training.pool).clips)
    accuracy = np.mean(shares.argmax(axis=1) == labels[1000:])
    assert shares.max(axis=1).mean() == pytest.approx(accuracy, abs=0.05)
