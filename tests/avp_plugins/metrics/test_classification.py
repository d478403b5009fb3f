import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from avp.evaluation import confusion_matrix, evaluate
from avp.records import Prediction


def measure(truth, scores, classes):
    predictions = [Prediction(i, int(row.argmax()), row, {}) for i, row in enumerate(scores)]
    return evaluate(predictions, np.array(truth), classes)


@given(st.integers(0, 999), st.integers(3, 5))
def test_metrics_match_scikit_learn(seed, classes):
    rng = np.random.default_rng(seed)
    truth = np.append(range(classes), rng.integers(classes, size=30))
    scores = rng.integers(1, 4, (len(truth), classes)).astype(float)
    scores /= scores.sum(axis=1, keepdims=True)
    predicted, found = scores.argmax(axis=1), measure(truth, scores, list("abcde")[:classes])
    expected = {
        "accuracy": metrics.accuracy_score(truth, predicted),
        "uar": metrics.balanced_accuracy_score(truth, predicted),
        "f1": metrics.f1_score(truth, predicted, average="macro"),
        "f1.b": metrics.f1_score(truth, predicted, average=None)[1],
        "recall.c": metrics.recall_score(truth, predicted, average=None)[2],
        "auc": metrics.roc_auc_score(truth, scores, multi_class="ovr"),
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected)
    assert (
        confusion_matrix(truth, predicted, classes) == metrics.confusion_matrix(truth, predicted)
    ).all()


def test_a_class_that_was_not_tested_has_no_figures():
    found = measure([0, 0], np.array([[0.9, 0.1], [0.2, 0.8]]), ["a", "b"])
    assert found == pytest.approx(
        {"accuracy": 0.5, "uar": 0.5, "recall.a": 0.5, "f1": 2 / 3, "f1.a": 2 / 3}
    )
