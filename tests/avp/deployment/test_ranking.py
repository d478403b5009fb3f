import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct

from avp.deployment.ranking import _NOISE, pick_greedily, rank_pool
from avp.views import Samples, View


@given(st.integers(0, 999))
def test_each_pick_leaves_the_least_weighted_variance_in_a_gaussian_process(seed):
    rng = np.random.default_rng(seed)
    rows, weights = rng.normal(size=(10, 4)), rng.uniform(size=8)

    def variance_left(labelled):
        process = GaussianProcessRegressor(DotProduct(0, "fixed"), alpha=_NOISE)
        process.fit(rows[labelled], np.zeros(len(labelled)))
        return weights @ process.predict(rows[2:], return_std=True)[1] ** 2

    labelled = [0, 1]
    for pick in pick_greedily(rows @ rows.T, 2, weights)[:3] + 2:
        others = set(range(10)) - set(labelled)
        assert pick == min(others, key=lambda clip: variance_left([*labelled, clip]))
        labelled.append(pick)


def test_the_first_picks_are_one_from_each_group_that_has_no_label():
    groups = np.repeat(np.arange(4), 10)
    rows = np.eye(4)[groups] + np.random.default_rng(0).normal(0, 0.01, (40, 4))
    every, pool = Samples({"x": View.per_clip(rows)}, groups), np.arange(5, 40)
    order = rank_pool(np.full(35, 0.5), pool, np.arange(5), every.take)
    assert sorted(order) == list(range(35))
    assert sorted(groups[pool[order[:3]]]) == [1, 2, 3]


def test_the_first_picks_are_doubtful_and_unlike_each_other():
    groups = np.repeat(np.arange(4), 10)
    every = Samples({"x": View.per_clip(np.eye(4)[groups])}, groups)
    doubt = np.array([0.5, 0.45, 0.01])[groups[:30]]
    order = rank_pool(doubt, np.arange(30), np.arange(30, 40), every.take)
    assert groups[order[:2]].tolist() == [0, 1]
