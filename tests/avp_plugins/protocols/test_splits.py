import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import avp
from avp_plugins.protocols.assignment import inner_folds
from avp_plugins.protocols.splits import Given, Holdout, KFold, LeaveOneSubjectOut


def corpus(subjects, labels, folds=None):
    rows = zip(subjects, labels, folds or [None] * len(labels), strict=True)
    return [avp.Clip(str(i), label=str(y), subject=s, fold=f) for i, (s, y, f) in enumerate(rows)]


@given(st.lists(st.integers(1, 12), min_size=5, max_size=15), st.integers(0, 99))
def test_folds_share_no_subject_and_test_every_clip_once(sizes, seed):
    subjects = np.repeat([f"s{i}" for i in range(len(sizes))], sizes)
    clips = corpus(subjects, np.random.default_rng(seed).integers(3, size=len(subjects)))
    for protocol in (KFold(), LeaveOneSubjectOut()):
        splits = protocol.split(clips, seed)
        assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(clips)))
        assert all(len(split.test) for split in splits)
        assert not any(set(subjects[s.train]) & set(subjects[s.test]) for s in splits)


@pytest.mark.parametrize("named", [False, True], ids=["no subjects", "one class per subject"])
def test_every_fold_gets_its_share_of_a_rare_class(named):
    labels = np.repeat([0, 1], [80, 20])
    clips = corpus([f"s{i // 4}" if named else None for i in range(100)], labels)
    assert [labels[split.test].sum() for split in KFold().split(clips, 0)] == [4] * 5


def test_another_seed_gives_other_folds():
    clips = corpus([f"s{i // 4}" for i in range(80)], np.arange(80) % 2)
    assert len({tuple(KFold().split(clips, seed)[0].test) for seed in (0, 0, 1)}) == 2


def test_a_hold_out_takes_about_its_share_of_whole_subjects():
    subjects = np.array([f"s{i // 4}" for i in range(120)])
    (split,) = Holdout(0.3).split(corpus(subjects, np.arange(120) % 2), 0)
    assert 28 <= len(split.test) <= 44
    assert not set(subjects[split.train]) & set(subjects[split.test])


def test_given_folds_named_train_and_test_make_one_split():
    (split,) = Given().split(corpus([None] * 4, [0, 1, 0, 1], ["Train", "dev", "Test", "Test"]), 0)
    assert (split.train.tolist(), split.test.tolist()) == ([0, 1], [2, 3])


@pytest.mark.parametrize(
    "names", [("train", "dev"), ("Training", "Testing"), ("train", "validation")]
)
def test_a_training_fold_is_never_tested(names):
    (split,) = Given().split(corpus([None] * 4, [0, 1, 0, 1], np.repeat(names, 2).tolist()), 0)
    assert (split.name, split.test.tolist()) == (names[1], [2, 3])


def test_what_a_protocol_lacks_is_named():
    with pytest.raises(avp.InputError, match="--folds 2"):
        KFold().split(corpus(list("aabb"), [0, 1, 0, 1]), 0)
    with pytest.raises(avp.InputError, match="needs a subject"):
        LeaveOneSubjectOut().split(corpus(["a", None], [0, 1]), 0)


def test_inner_folds_split_a_subject_only_if_a_class_needs_it():
    labels, subjects = np.arange(12) % 2, np.arange(12) // 4
    assert all(len(set(subjects[held])) == 1 for held in inner_folds(subjects, labels))
    assert all(set(labels[~held]) == {0, 1} for held in inner_folds(labels, labels))
    assert inner_folds(np.arange(3), np.array([0, 0, 1])) == []
