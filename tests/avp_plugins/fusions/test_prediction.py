from dataclasses import replace

import numpy as np
import pytest
import scipy.stats

import avp
from avp_plugins.fusions.frames import Clock
from avp_plugins.fusions.prediction import Competition, Mapping, Prediction
from avp_plugins.predictors.linear import LinearRegressor

LAUGHTER, SPEECH = 0, 1


class Fixed:
    def __init__(self, matrix):
        self.matrix = np.array(matrix, dtype=float)

    def predict(self, rows):
        return rows @ self.matrix


def frames(*clips):
    return avp.View.stack([avp.Rows(np.array(c, float), np.arange(len(c)) / 100) for c in clips])


@pytest.fixture
def worked():
    """In laughter v = a1 and a = (v, 0); in speech v = a2 and a = (0, v)."""
    audio, video = (0, 2), (2, 3)
    mappings = [
        Mapping(LAUGHTER, 0, audio, video, Fixed([[1], [0]])),
        Mapping(LAUGHTER, 1, video, audio, Fixed([[1, 0]])),
        Mapping(SPEECH, 0, audio, video, Fixed([[0], [1]])),
        Mapping(SPEECH, 1, video, audio, Fixed([[0, 1]])),
    ]
    views = {"a": frames([[2, 0], [4, 1], [0, 3]]), "v": frames([[2], [2], [2]])}
    samples = avp.Samples(views, np.array([0]))
    return Competition(Clock.of(samples), (0.0,), mappings, 0.4, "error"), samples


def test_equations_5_to_10_match_a_worked_example(worked):
    model, samples = worked
    to_video, to_audio = model.errors(model.clock.synchronise(samples).values)
    np.testing.assert_allclose(to_video, [[0, 4], [4, 1], [4, 1]])
    np.testing.assert_allclose(to_audio, [[0, 4], [2.5, 8.5], [6.5, 0.5]])
    mixed = -model.score(samples).frames.values
    np.testing.assert_allclose(mixed, [[0, 4], [3.1, 5.5], [5.5, 0.7]], rtol=1e-6)


@pytest.mark.parametrize(
    ("w", "votes", "label"),
    [(1.0, [0, 1, 1], SPEECH), (0.0, [0, 0, 1], LAUGHTER), (0.4, [0, 0, 1], LAUGHTER)],
    ids=["11: audio to video", "12: video to audio", "13: both"],
)
def test_equations_11_to_13_and_the_vote_match_a_worked_example(worked, w, votes, label):
    scores = replace(worked[0], w=w).score(worked[1])
    assert scores.frames.values.argmax(axis=1).tolist() == votes
    assert scores.clips.argmax() == label


def test_the_vote_beats_the_summed_error_which_only_breaks_ties(worked):
    outvoted = frames([[0, -1], [0, -1], [-90, 0]])
    tied = frames([[0, -1], [-2, 0]], [[0, -3], [-2, 0]])
    assert worked[0].decide(outvoted).argmax() == 0
    assert worked[0].decide(tied).argmax(axis=1).tolist() == [1, 0]


def coupled(slopes, *, delay=0, clips=36, seed=0):
    """Synthetic streams with the same distribution in every class, but for their relation."""
    rng, labels = np.random.default_rng(seed), np.arange(clips) % len(slopes)
    audio = rng.normal(size=(clips, 60, 2))
    video = [np.roll(a, delay, 0) @ slopes[y] for a, y in zip(audio, labels, strict=True)]
    views = {"a": frames(*audio), "v": frames(*(video + rng.normal(0, 0.5, audio.shape)))}
    return avp.Samples(views, np.arange(clips) // 6), labels


THREE = [np.eye(2), -np.eye(2), np.eye(2)[::-1]]


@pytest.mark.parametrize("predictor", ["mlp", "ridge"])
@pytest.mark.parametrize("direction", ["both", "audio-to-video", "video-to-audio"])
def test_it_tells_three_classes_by_their_relation_alone(train, predictor, direction):
    model, _ = train(Prediction(direction), *coupled(THREE), predictor)
    samples, labels = coupled(THREE, seed=1)
    assert (model.score(samples).clips.argmax(axis=1) == labels).all()
    assert len(model.mappings) == (6 if direction == "both" else 3)


def test_an_automatic_weight_traces_its_curve_and_a_fixed_one_is_kept(train):
    _, training = train(Prediction(), *coupled(THREE), "ridge")
    assert list(training.trace.curves["weight_curve"]) == [w / 10 for w in range(11)]
    model, training = train(Prediction(w=0.3), *coupled(THREE), "ridge")
    assert (model.w, training.trace.curves) == (0.3, {})


def test_memory_finds_a_delayed_relation_that_the_papers_system_misses(train):
    samples, labels = coupled(THREE, delay=3, seed=1)

    def accuracy(fusion):
        model, _ = train(fusion, *coupled(THREE, delay=3), "ridge")
        return np.mean(model.score(samples).clips.argmax(axis=1) == labels)

    assert accuracy(Prediction()) < 0.6
    assert accuracy(Prediction(lags=(0.03,), own_past=True, scoring="likelihood")) == 1


def test_likelihood_scoring_is_the_gaussian_density_of_the_residuals():
    rows = (np.random.default_rng(0).normal(size=(20000, 3)) @ np.tril(np.ones((3, 3)))).astype(
        "f4"
    )
    mapping = Mapping(0, 0, (0, 1), (1, 3), LinearRegressor()).fitted(rows, "likelihood")
    residuals = rows[:, 1:] - mapping.regressor.predict(rows[:, :1])
    density = scipy.stats.multivariate_normal(cov=np.cov(residuals.T)).logpdf(residuals)
    np.testing.assert_allclose(mapping.error(rows), -density - np.log(2 * np.pi), atol=0.02)
