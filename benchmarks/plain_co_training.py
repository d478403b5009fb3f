"""The co-training paper's loop as one would write it with stock scikit-learn. It uses no avp."""

import numpy as np
from scipy.special import softmax
from sklearn.calibration import CalibratedClassifierCV
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def opinions(kind, clips, known, labels, pool):
    """One view's class probabilities for the pool; zeros for a clip with no rows."""
    rows = np.concatenate([clips[i] for i in known])
    targets = np.repeat(labels, [len(clips[i]) for i in known])
    asked = np.concatenate([clips[i] for i in pool])
    if kind != "gmm":
        model = {
            "knn": KNeighborsClassifier(7, weights="distance"),
            "svm": CalibratedClassifierCV(SVC(class_weight="balanced"), cv=3, ensemble=False),
            "mlp": MLPClassifier(
                15, "logistic", max_iter=100, learning_rate_init=0.01, random_state=0
            ),
        }[kind]
        return model.fit(rows, targets).predict_proba(asked)
    scores = []
    for label in np.unique(labels):
        own = rows[targets == label]
        size = min(8, max(len(own) // 50, 1))
        mixture = GaussianMixture(size, covariance_type="diag", reg_covar=0.1, random_state=0)
        scores.append(mixture.fit(own).score_samples(asked))
    by_clip = np.split(np.array(scores).T, np.cumsum([len(clips[i]) for i in pool])[:-1])
    return np.array([softmax(s.mean(axis=0)) if len(s) else np.zeros(len(scores)) for s in by_clip])


def co_train(views, kinds, known, labels, pool):
    """The label that each clip of ``pool`` is adopted with. ``views`` hold each clip's rows."""
    scaled = {}
    for name, clips in views.items():
        ends = np.cumsum([len(clip) for clip in clips])[:-1]
        scaled[name] = np.split(StandardScaler().fit_transform(np.concatenate(clips)), ends)
    weights, left, given = np.full(len(views), 1 / len(views)), np.array(pool), {}
    while len(left):
        votes = np.array([opinions(kinds[v], scaled[v], known, labels, left) for v in views])
        combined = np.tensordot(weights, votes, axes=1)
        best, margins = combined.argmax(axis=1), combined.max(axis=1)
        taken = np.zeros(len(left), dtype=bool)
        for label in np.unique(best):
            own = margins[best == label]
            taken[best == label] = (own > own.mean()) | (own == own.max())
        support = votes[:, taken, best[taken]].sum(axis=1)
        weights = support / support.sum()
        given |= dict(zip(left[taken], best[taken], strict=True))
        known, labels = np.append(known, left[taken]), np.append(labels, best[taken])
        left = left[~taken]
    return np.array([given[clip] for clip in pool])
