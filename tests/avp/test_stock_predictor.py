import pickle

import pytest

import avp
from avp.stock_predictor import stock_predictor

LINEAR = "sklearn.svm.LinearSVC"
TREE = "sklearn.tree.DecisionTreeRegressor"


def test_a_run_uses_and_records_an_estimator_and_its_parameters(cli):
    flags = ["--fusion", "feature", "--data", "demo:easy", "--predictor", LINEAR]
    runs = cli("run", *flags, "--sweep", "C=1e-9,1", "--format", "json").json
    assert runs[1]["metrics"]["uar"] > 0.7
    assert runs[0]["metrics"] != runs[1]["metrics"]
    shown = cli("show", "last", "--format", "json").json
    assert shown["settings"][f"{LINEAR}.C"] == 1
    assert shown["components"][f"predictor.{LINEAR}"].startswith("sklearn 1.")


@pytest.mark.parametrize(
    "path",
    [
        LINEAR,
        TREE,
        "sklearn.naive_bayes.GaussianNB",
        "sklearn.linear_model.LogisticRegression",
        "sklearn.svm.SVR",  # It has one output, so it is fitted once for each.
    ],
)
def test_estimators_conform(path):
    for check in avp.testing.checks(stock_predictor(path)):
        # Estimators do not say what their parameters mean.
        if check.name != "description":
            check()


@pytest.mark.parametrize("fusion", ["feature", "decision", "co-training"])
def test_a_classifier_without_probabilities_serves_every_strategy(fusion):
    data = avp.testing.synthetic_views(classes=3)
    fitted = avp.Classifier(fusion, predictor="sklearn.svm.LinearSVC").fit(data.views, data.labels)
    assert fitted.score(data.views, data.labels) == 1


def test_text_from_the_command_line_takes_the_type_that_it_reads_as():
    given = {
        "hidden_layer_sizes": "[8, 4]",
        "alpha": "1e-2",
        "early_stopping": "True",
        "activation": "tanh",
    }
    network = stock_predictor("sklearn.neural_network.MLPClassifier").configure(given).classifier(7)
    assert (network.hidden_layer_sizes, network.alpha) == ((8, 4), 0.01)
    assert (network.early_stopping, network.activation, network.random_state) == (True, "tanh", 7)


def test_it_travels_to_a_worker():
    predictor = stock_predictor(TREE).configure({"max_depth": "3"})
    assert pickle.loads(pickle.dumps(predictor)) == predictor


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["sklearn.svm.SVCC"], "Did you mean 'SVC'?"),
        (["sklearn.nowhere.Thing"], "cannot be imported"),
        (["os.system"], "Unknown estimator"),
        (["sklearn.ensemble.VotingClassifier"], "needs the argument estimators"),
        ([LINEAR, "--set", "C=-1"], "'C' parameter"),
        ([LINEAR, "--set", "max_itr=5"], "max_iter"),
        ([TREE], "has no classifier"),
        (["sklearn.cluster.KMeans"], "has no classifier"),
    ],
)
def test_a_wrong_estimator_or_parameter_is_explained(cli, flags, cause):
    called = cli("run", "--fusion", "feature", "--data", "demo:easy", "--predictor", *flags)
    assert (called.code, cause in called.err) == (2, True), called.err
