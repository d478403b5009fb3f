import numpy as np
import pytest
import scipy.optimize
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

import avp
from avp_plugins.fusions import kernel, kernel_ridge, kernel_tuning
from avp_plugins.fusions.class_shares import estimate_shares, hold_to_shares
from avp_plugins.fusions.kernel import KernelFusion
from avp_plugins.fusions.soft_co_training import SoftCoTraining

RNG = np.random.default_rng(0)
ROWS, LABELS = RNG.normal(size=(120, 5)).astype("f4"), np.arange(120) % 3
GRAM, TARGETS = rbf_kernel(ROWS, gamma=0.1), kernel_tuning.one_hot(LABELS, 3)


def test_the_kernel_is_a_gaussian_over_its_curvature():
    found = kernel_ridge.Kernel({"v": 2.0}, {"v": 2.5}, 0.5)({"v": ROWS}, {"v": ROWS})
    np.testing.assert_allclose(found, 4 * GRAM, rtol=1e-5)


@pytest.mark.parametrize("exact", [True, False], ids=["exact", "landmarks"])
def test_ridge_and_its_held_out_scores_match_refitting_scikit_learn(exact, monkeypatch):
    monkeypatch.setattr(kernel_ridge, "EXACT_CLIPS", 2000 if exact else 100)
    weights = np.random.default_rng(1).uniform(0.2, 2, 120)
    ridge = kernel_ridge.Ridge(lambda a, b: GRAM[a][:, b], weights, 0.5, landmarks=100)

    def reference(kept):
        model = KernelRidge(alpha=0.5, kernel="precomputed")
        return model.fit(GRAM[kept][:, kept], TARGETS[kept], weights[kept]).predict(GRAM[:, kept])

    fitted, close = GRAM[:, ridge.landmarks] @ ridge.coefficients(TARGETS), 1e-4 if exact else 0.12
    np.testing.assert_allclose(fitted, reference(np.arange(120)), atol=close)
    left_out = [reference(np.arange(120) != clip)[clip] for clip in range(5)]
    np.testing.assert_allclose(ridge.held_out(TARGETS, slice(0, 5)), left_out, atol=close)


def test_the_tuning_loss_is_cross_validated_and_its_gradient_is_right():
    grams = [GRAM.astype(float), rbf_kernel(ROWS + 2 * TARGETS[:, :1], gamma=0.2)]
    folds, logs = np.array_split(np.arange(120), 4), np.array([0.3, -0.5])
    fit = kernel_tuning._fit(grams, logs, LABELS, folds)
    mixed = np.tensordot(fit.weights, grams, axes=1)
    refit = KernelRidge(alpha=kernel_tuning.PENALTY, kernel="precomputed")
    expected = refit.fit(mixed[30:, 30:], TARGETS[30:]).predict(mixed[:30, 30:])
    np.testing.assert_allclose(fit.held_out[:30], expected, atol=1e-6)
    slope = scipy.optimize.approx_fprime(
        logs, lambda x: kernel_tuning._fit(grams, x, LABELS, folds).loss, 1e-6
    )
    np.testing.assert_allclose(fit.gradient, slope, rtol=1e-2)


def test_a_noise_view_gets_little_weight(train, blobs):
    labels = np.arange(400) % 4
    _, training = train(KernelFusion(), blobs(labels, gaps=(2.5, 0)), labels)
    assert training.trace.curves["kernel"][0]["v1"] < 0.2


@pytest.mark.parametrize("fusion", [KernelFusion(), SoftCoTraining()], ids=lambda f: f.name)
def test_no_matrix_grows_with_the_square_of_a_large_corpus(train, blobs, monkeypatch, fusion):
    monkeypatch.setattr(kernel, "_TUNING_CLIPS", 200)
    sizes, real = [], kernel_ridge._plus_diagonal
    monkeypatch.setattr(
        kernel_ridge, "_plus_diagonal", lambda g, d: sizes.append(len(g)) or real(g, d)
    )
    labels = np.arange(2700) % 2
    model, training = train(fusion, blobs(labels, dim=8), labels[:2400])
    assert max(sizes) <= kernel_ridge.EXACT_CLIPS
    assert np.mean(model.score(training.pool).clips.argmax(axis=1) == labels[2400:]) > 0.94


def gain(train, blobs, pool, subjects=lambda labels: None, **shape):
    """The mean UAR gained over the control with four labels a class, on 6 synthetic corpora."""
    classes, gains = max(pool) + 1, []
    labels = np.concatenate([np.arange(4 * classes) % classes, pool, np.arange(300) % classes])
    for seed in range(6):
        samples = blobs(labels, subjects=subjects(labels), seed=seed, **shape)
        model, _ = train(
            SoftCoTraining(), samples.part(slice(0, len(labels) - 300)), labels[: 4 * classes]
        )
        scores = model.score(samples.part(slice(len(labels) - 300, len(labels))))
        uar, control = (
            avp.mean_recall(labels[-300:], s.argmax(axis=1))
            for s in (scores.clips, scores.parts["control"])
        )
        gains.append(uar - control)
    return np.mean(gains)


@pytest.mark.parametrize("gaps", [(2, 2), (2, 2, 0)], ids=["two views", "and a noise view"])
def test_the_pool_helps(train, blobs, gaps):
    assert gain(train, blobs, np.arange(300) % 3, gaps=gaps) > 0.05


def test_a_pool_at_one_to_ten_does_no_harm(train, blobs):
    assert gain(train, blobs, (np.arange(330) % 11 == 0).astype(int)) > -0.01


def test_views_that_both_know_the_subject_do_not_sort_the_pool_by_it(train, blobs):
    def subjects(labels):
        return np.arange(len(labels)) // 3 % 10

    assert gain(train, blobs, np.arange(300) % 3, subjects, accent=1.0) > 0.05


def test_subjects_with_one_class_each_do_no_harm(train, blobs):
    def subjects(labels):
        return np.arange(len(labels)) // 2 % 10 * 2 + labels

    assert gain(train, blobs, np.arange(300) % 2, subjects, accent=0.3) > -0.01


def test_the_control_is_the_kernel_strategy(train, blobs):
    labels = np.arange(100) % 2
    soft, alone = (
        train(f, blobs(labels), labels[:20])[0] for f in (SoftCoTraining(), KernelFusion())
    )
    new = blobs(labels, seed=1)
    np.testing.assert_allclose(soft.score(new).parts["control"], alone.score(new).clips)


def test_shares_are_estimated_and_held():
    rng, labels = np.random.default_rng(0), np.arange(60) % 2
    pool = np.eye(2)[(np.arange(1000) % 5 == 0).astype(int)] + rng.normal(0, 0.2, (1000, 2))
    shares = estimate_shares(np.eye(2)[labels] + rng.normal(0, 0.2, (60, 2)), labels, pool)
    np.testing.assert_allclose(shares, [0.8, 0.2], atol=0.05)
    held = hold_to_shares(avp.probabilities(pool), shares)
    np.testing.assert_allclose(held.mean(axis=0), shares, atol=1e-3)
    np.testing.assert_allclose(held.sum(axis=1), 1)
