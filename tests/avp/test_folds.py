import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import avp
from avp.dataset import Dataset
from avp.folds import Folds
from avp_plugins.protocols.splits import Given, KFold, Transductive


def dataset(labels, fold=lambda i: None):
    clips = [
        avp.Clip(f"{i:03}", label=label, subject=f"s{i % 6}", fold=fold(i))
        for i, label in enumerate(labels)
    ]
    return Dataset(tuple(clips), len(clips), "made", None, synthetic=True, notes=())


UNEVEN = dataset(["a"] * 60 + ["b"] * 24 + ["c"] * 12)


def folds(data=UNEVEN, protocol=None, semi_supervised=False, **options):
    return Folds(data, protocol or KFold(3), avp.Config(**options), semi_supervised)


@given(st.integers(3, 40), st.integers(1, 20), st.integers(0, 99))
def test_a_larger_budget_contains_a_smaller_and_both_are_as_even_as_can_be(budget, more, seed):
    small, large = (folds(label_budget=n, seed=seed).fold(0, 1) for n in (budget, budget + more))
    assert len(small.labelled) == budget
    assert set(small.labelled) < set(large.labelled)
    assert set(small.labelled) | set(small.pool) == set(large.labelled) | set(large.pool)
    counts = np.bincount(UNEVEN.labels[small.labelled])
    assert abs(counts[0] - counts[1]) <= 1 or counts[1] == 16
    assert counts[2] >= min(budget // 3, 8)


def test_repeats_keep_the_folds_and_redraw_the_labels():
    first, second = (folds(label_budget=9).fold(repeat, 0) for repeat in (0, 1))
    assert set(first.test) == set(second.test)
    assert set(first.labelled) != set(second.labelled)
    assert first.seed != second.seed


def test_a_test_subjects_unlabelled_clips_stay_out_of_the_pool():
    data = dataset(["a"] * 18 + ["b"] * 18 + [None] * 12)
    fold = folds(data, semi_supervised=True, normalize="subject").fold(0, 0)
    tested = set(data.subjects[fold.test])
    assert (len(fold.labelled), len(fold.pool), len(fold.companions)) == (24, 8, 4)
    assert not tested & set(data.subjects[fold.pool])
    assert tested == set(data.subjects[fold.companions])


def test_a_semi_supervised_run_with_no_pool_keeps_a_third_and_says_so():
    made = folds(semi_supervised=True)
    assert (len(made.fold(0, 0).labelled), len(made.fold(0, 0).pool)) == (22, 42)
    assert "a third" in made.notes[0]


def test_only_transductive_runs_test_their_pool():
    made = folds(protocol=Transductive(), label_budget=12)
    assert set(made.fold(0, 0).test) == set(made.fold(0, 0).pool)
    assert not made.subject_independent
    fold = folds(label_budget=12).fold(0, 0)
    assert not set(fold.test) & {*fold.pool, *fold.labelled}


def test_given_folds_that_share_a_subject_are_marked():
    made = folds(dataset(list("ab") * 12, fold=lambda i: str(i // 12)), Given())
    assert not made.subject_independent
    assert "s0, s1" in made.notes[0]
    assert folds().subject_independent


def test_a_label_for_every_clip_is_refused_as_too_many_classes():
    with pytest.raises(avp.InputError, match="limit is 1,000 classes"):
        folds(dataset([str(n) for n in range(1001)]))


def test_a_protocol_that_trains_on_its_test_clips_is_refused():
    class Leaky(avp.Protocol):
        name = "leaky"

        def split(self, clips, seed):
            return [avp.Split("1", np.arange(len(clips)), np.arange(3))]

    with pytest.raises(avp.AvpError, match="no test clip"):
        folds(protocol=Leaky())
