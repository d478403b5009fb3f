import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from avp.records import ClipRecord
from avp.results.pairing import Answers, Design
from avp.results.statistics import holm, sign_flip_test


def even(parts):
    return np.asarray(parts) / len(parts), np.full(len(parts), 1 / len(parts))


def simulate(random, subjects, metric, gain=0.0, by_subject=True):
    """Two systems with the same accuracy over all people, but not for any one person."""
    units = np.repeat(np.arange(subjects), random.integers(10, 50, subjects))
    truth = (random.random(len(units)) < random.uniform(0.2, 0.6, subjects)[units]).astype(int)
    shared = random.normal(1, 0.7, subjects)[units] + random.normal(0, 0.7, len(units))
    systems = []
    for advantage in (gain, 0):
        skill = shared + advantage + random.normal(0, 0.6, subjects)[units]
        margins = [(skill + random.normal(size=len(units))) * (2 * truth - 1) for _ in range(3)]
        clips = np.arange(len(units))
        systems.append([Answers(clips, (m > 0) * 1, np.column_stack([-m, m])) for m in margins])
    design = Design(["a", "b"], truth, units if by_subject else np.arange(len(units)), "subjects")
    return design.pair(*systems, metric)


def test_p_is_that_of_scipys_exact_permutation_test():
    values = np.random.default_rng(0).normal(0.4, 1, 11)
    reference = stats.permutation_test([values], np.mean, permutation_type="samples")
    assert sign_flip_test(*even(values)).p == pytest.approx(reference.pvalue)


def test_many_clips_give_mcnemars_p_and_the_t_interval():
    values = np.repeat([1.0, -1.0, 0.0], [260, 220, 5000])
    found = sign_flip_test(*even(values))
    assert found.p == pytest.approx(stats.binomtest(260, 480).pvalue, abs=0.008)
    reference = stats.ttest_1samp(values, 0).confidence_interval()
    assert found.interval == pytest.approx(tuple(reference), abs=4e-4)


@given(st.lists(st.integers(-5, 9), min_size=6, max_size=12))
def test_the_interval_excludes_zero_just_when_p_is_small(values):
    p, (low, high), _ = sign_flip_test(*even(values))
    assert (low > 1e-9 or high < -1e-9) == (p <= 0.05)
    assert low - 1e-9 <= np.mean(values) <= high + 1e-9


def test_five_subjects_cannot_show_a_difference():
    assert sign_flip_test(*even([1.0] * 5)) == (2 / 32, None, None)


def test_a_family_of_comparisons_widens_the_interval_as_bonferroni_does():
    values = np.random.default_rng(0).normal(size=200)
    reference = stats.ttest_1samp(values, 0).confidence_interval(0.99)
    found = sign_flip_test(*even(values), family=5).family_interval
    assert found == pytest.approx(tuple(reference), abs=0.01)


def test_holm_matches_a_worked_example():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.parametrize(
    ("subjects", "metric"), [(10, "uar"), (10, "f1"), (12, "auc"), (13, "accuracy")]
)
def test_with_subject_effects_and_no_true_difference_it_rejects_5_percent(subjects, metric):
    random = np.random.default_rng(1)
    rejected = [
        sign_flip_test(*simulate(random, subjects, metric)[:2]).p <= 0.05 for _ in range(600)
    ]
    assert 0.03 <= np.mean(rejected) <= 0.07


def test_resampling_clips_would_reject_far_too_often():
    random = np.random.default_rng(2)
    pairs = [simulate(random, 10, "accuracy", by_subject=False) for _ in range(60)]
    assert np.mean([sign_flip_test(*pair[:2]).p <= 0.05 for pair in pairs]) > 0.2


def test_a_real_difference_is_found():
    random = np.random.default_rng(3)
    found = [sign_flip_test(*simulate(random, 12, "uar", gain=1)[:2]) for _ in range(50)]
    assert np.mean([result.interval[0] > 0 for result in found]) > 0.8


@pytest.mark.parametrize(
    ("metric", "reference"),
    [
        ("uar", lambda y, s: metrics.balanced_accuracy_score(y, s.argmax(1))),
        ("accuracy", lambda y, s: metrics.accuracy_score(y, s.argmax(1))),
        ("f1", lambda y, s: metrics.f1_score(y, s.argmax(1), average="macro")),
        ("f1.b", lambda y, s: metrics.f1_score(y, s.argmax(1), average=None)[1]),
        ("recall.c", lambda y, s: metrics.recall_score(y, s.argmax(1), average=None)[2]),
        ("auc", lambda y, s: metrics.roc_auc_score(y, s, multi_class="ovr")),
    ],
)
def test_the_subjects_parts_sum_to_scikit_learns_difference(metric, reference):
    random = np.random.default_rng(4)
    truth = random.choice(3, 90, p=[0.5, 0.3, 0.2])
    clips = [
        ClipRecord(str(i), "abc"[y], f"s{i % 7}", None, None, None) for i, y in enumerate(truth)
    ]
    scores = [random.dirichlet(np.ones(3), (repeats, 90)) for repeats in (2, 3)]
    systems = [[Answers(np.arange(90), s.argmax(1), s) for s in system] for system in scores]
    paired = Design.of(clips, "abc").pair(*systems, metric)
    ours, theirs = (np.mean([reference(truth, s) for s in system]) for system in scores)
    assert paired.parts.sum() == pytest.approx(ours - theirs)
    assert (len(paired.parts), paired.shares.sum()) == (7, pytest.approx(1))
