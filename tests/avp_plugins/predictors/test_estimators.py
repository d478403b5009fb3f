import numpy as np
import pytest
import scipy.optimize
import scipy.special
from sklearn.datasets import make_blobs
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from avp_plugins.predictors import exemplars, linear, mixture, network, settings

CLASSIFIERS = [settings.Mlp, settings.Ridge, settings.Gmm, settings.Svm, settings.Knn]
ROWS, LABELS = make_blobs(300, 4, centers=3, cluster_std=4, random_state=0)


@pytest.mark.parametrize("classify", [False, True])
def test_the_networks_gradient_matches_finite_differences(classify, monkeypatch):
    monkeypatch.setattr(network, "_BLOCK_ROWS", 16)
    rng = np.random.default_rng(0)
    rows, importance = rng.normal(size=(37, 3)), rng.uniform(0.5, 2, 37)
    targets = np.eye(2)[rng.integers(2, size=37)] if classify else rng.normal(size=(37, 2))
    objective = network.Objective(rows, targets, 5, 0.3, importance if classify else None)

    def loss(weights):
        objective.weights[:] = weights
        inner, outer = objective.inner, objective.outer
        sigmoid = scipy.special.expit(2 * (rows @ inner[:, :3].T + inner[:, 3]))
        outputs = (2 * sigmoid - 1) @ outer[:, :5].T + outer[:, 5]
        penalty = 0.15 * (np.sum(inner[:, :3] ** 2) + np.sum(outer[:, :5] ** 2))
        if classify:
            return penalty - importance @ (targets * scipy.special.log_softmax(outputs, 1)).sum(1)
        return penalty + np.sum((outputs - targets) ** 2) / 2

    objective.inner[:], objective.outer[:] = rng.normal(size=(5, 4)), rng.normal(size=(2, 6))
    expected = scipy.optimize.approx_fprime(objective.weights.copy(), loss, 1e-7)
    np.testing.assert_allclose(objective.gradient(), expected, rtol=1e-4, atol=1e-4)


def test_the_network_learns_what_a_line_cannot():
    rows = np.random.default_rng(0).uniform(-2, 2, (3000, 2))
    targets = np.sin(rows[:, 0]) * rows[:, 1]
    fitted = network.NetworkRegressor(random_state=0).fit(rows[:2000], targets[:2000])
    assert fitted.score(rows[2000:], targets[2000:]) > 0.9


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [p().classifier(0) for p in CLASSIFIERS] + [p().regressor(0) for p in CLASSIFIERS[:2]],
    ids=lambda estimator: type(estimator).__name__,
)
def test_estimators_pass_scikit_learns_own_checks(estimator):
    rounding = "it works in float32, whose sums depend slightly on a row's place in its block"
    exact = ("check_methods_sample_order_invariance", "check_methods_subset_invariance")
    results = check_estimator(estimator, expected_failed_checks=dict.fromkeys(exact, rounding))
    assert sum(result["status"] == "passed" for result in results) > 30


@pytest.mark.parametrize("predictor", CLASSIFIERS)
def test_one_row_of_each_class_is_enough(predictor):
    rows = np.array([[-2.0, 0], [2, 0], [0, 3]])
    fitted = predictor().classifier(0).fit(rows, [0, 1, 2])
    assert fitted.predict(rows + 0.1).tolist() == [0, 1, 2]
    assert 0 < fitted.predict_proba(rows).min() < fitted.predict_proba(rows).max() < 1


@pytest.mark.parametrize("predictor", CLASSIFIERS)
def test_a_rare_class_counts_as_much_as_a_common_one(predictor):
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], [900, 100])
    fitted = predictor().classifier(0).fit(rng.normal(size=(1000, 1)) + 2 * labels[:, None], labels)
    assert np.mean(fitted.predict(rng.normal(2, 1, (1000, 1)))) > 0.68


@pytest.mark.parametrize("shape", [(50, 4), (5, 30)])
def test_ridge_matches_scikit_learn(shape):
    rng = np.random.default_rng(0)
    rows, targets = rng.normal(3, 1, shape), rng.normal(size=(shape[0], 2))
    ours, theirs = (
        model(alpha=2.0).fit(rows, targets) for model in (linear.LinearRegressor, Ridge)
    )
    np.testing.assert_allclose(ours.predict(rows), theirs.predict(rows), atol=1e-4)


def test_the_svm_matches_scikit_learn():
    rows, labels = ROWS[LABELS < 2], LABELS[LABELS < 2]
    ours = exemplars.MarginClassifier().fit(rows, labels).predict_log_proba(rows)
    theirs = SVC(gamma=1 / rows.var(axis=0).sum()).fit(rows, labels).decision_function(rows)
    np.testing.assert_allclose((ours[:, 1] - ours[:, 0]) / 2, theirs, atol=5e-3)


def test_neighbours_and_a_single_gaussian_decide_as_scikit_learn_does():
    new = ROWS + np.random.default_rng(0).normal(size=ROWS.shape)
    for ours, theirs in (
        (exemplars.NeighbourClassifier(7), KNeighborsClassifier(7, weights="distance")),
        (mixture.MixtureClassifier(1), GaussianNB()),
    ):
        agree = ours.fit(ROWS, LABELS).predict(new) == theirs.fit(ROWS, LABELS).predict(new)
        assert agree.mean() > 0.98


def test_a_mixture_models_a_class_with_two_modes():
    rows, blobs = make_blobs(2000, centers=[[0, 0], [6, 6], [0, 6], [6, 0]], random_state=0)
    assert (
        mixture.MixtureClassifier(4, random_state=0).fit(rows, blobs // 2).score(rows, blobs // 2)
        > 0.98
    )
