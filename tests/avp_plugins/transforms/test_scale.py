import tracemalloc

import numpy as np
import scipy.stats
from sklearn.preprocessing import StandardScaler

import avp
from avp_plugins.transforms.pooling import Statistics
from avp_plugins.transforms.scale import Scale

RNG = np.random.default_rng(0)
SUBJECTS = np.repeat([7, 3], 10)
TABLE = RNG.normal(size=(20, 3)) * [1, 5, 20] + SUBJECTS[:, None]


def scaled(normalize, table, subjects):
    scaling = Scale().fit(avp.View.per_clip(TABLE), SUBJECTS, normalize)
    return scaling.apply(avp.View.per_clip(table), np.array(subjects)).values


def test_train_uses_the_training_statistics_alone():
    new = RNG.normal(size=(4, 3))
    expected = StandardScaler().fit(TABLE).transform(new)
    np.testing.assert_allclose(scaled("train", new, [0, 0, 0, 0]), expected, atol=1e-5)


def test_subject_gives_each_subject_zero_mean_and_unit_deviation():
    expected = np.vstack([scipy.stats.zscore(half) for half in np.split(TABLE, 2)])
    np.testing.assert_allclose(scaled("subject", TABLE, SUBJECTS), expected, atol=1e-5)


def test_a_lone_clip_is_not_erased_by_its_own_statistics():
    np.testing.assert_allclose(scaled("subject", TABLE[:1], [0]), scaled("train", TABLE[:1], [0]))


def test_memory_is_not_quadratic_in_the_number_of_subjects():
    table = RNG.normal(size=(20_000, 3))
    tracemalloc.start()
    scaled("subject", table, np.arange(len(table)) // 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


def test_missing_cells_get_the_training_mean():
    holed = np.array([[np.nan, 1, 2]])
    np.testing.assert_allclose(scaled("none", holed, [0]), [[TABLE[:, 0].mean(), 1, 2]], rtol=1e-5)
    assert scaled("train", holed, [0])[0, 0] == 0


def test_gaps_between_frames_stay_gaps_and_constant_columns_become_zero():
    frames = np.array([[1, 0.1], [np.nan, np.nan], [3, 0.1]])
    view, subjects = avp.View.stack([avp.Rows(frames, np.arange(3.0))]), np.array([0])
    found = Scale().fit(view, subjects, "train").apply(view, subjects).values
    np.testing.assert_allclose(found, [[-1, 0], [np.nan, np.nan], [1, 0]])


def test_statistics_pool_frames_and_leave_a_clip_without_any_to_be_imputed():
    view = avp.View.stack(
        [avp.Rows(np.array([[1.0], [np.nan], [3], [5]])), avp.Rows(np.empty((0, 1)))]
    )
    pooled = Statistics().apply(view, np.arange(2))
    assert pooled.is_per_clip
    assert pooled.values[0, 0].round(4) == 3
    assert np.isnan(pooled.values[1]).all()
