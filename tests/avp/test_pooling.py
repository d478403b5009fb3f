import pytest
from tests.recordings import write

import avp
from avp.config import Config
from avp.dataset import load_dataset


def source(name, labels, subjects="1", folder=None):
    rows = [
        f"../{folder or name}/{name}{at}{subject}.wav,{label},{subject}"
        for at, label in enumerate(labels.split(","))
        for subject in subjects.split(",")
    ]
    return write(f"{name}/manifest.csv", "\n".join(["audio,label,subject", *rows]))


def subjects_of(*sources):
    return sorted({clip.subject for clip in avp.load_corpus(sources).clips})


def labels_of(text, **selection):
    return [clip.label for clip in avp.load_corpus([source("a", text)], **selection).clips]


@pytest.mark.parametrize(
    ("first", "second", "folder"),
    [
        ("laugh,speech", "laugh,speech", None),
        ("laugh,speech,cough", "Laugh,Speech", None),
        ("laugh", "speech", None),
        ("laugh,speech", ",", None),
        ("happy,calm", "sad,angry", "one"),
    ],
    ids=["sessions", "a class missing", "a file per class", "no labels", "one folder"],
)
def test_parts_of_one_study_share_their_numbered_subjects(first, second, folder):
    assert subjects_of(source("one", first), source("two", second, folder=folder)) == ["1"]


def test_unrelated_corpora_share_names_but_not_numbers():
    one, two = source("one", "joy,sad", "1,2,anna"), source("two", "happy,sad", "1,3,anna")
    assert subjects_of(one, two) == ["2", "3", "anna", "one/1", "two/1"]
    dataset = load_dataset(Config(data=(one,), test_data=(two,)))
    assert {"one/1", "two/1"} < {clip.subject for clip in dataset.clips}
    assert ["different people" in note for note in dataset.notes] == [True, False]


def test_sessions_stay_together_beside_another_corpus():
    parts = [source("a", "joy,sad"), source("b", "happy,sad"), source("c", "happy,sad")]
    found = [clip.subject for clip in avp.load_corpus(parts).clips]
    assert found[0] != found[2] == found[4]


def test_a_person_in_two_sources_is_never_on_both_sides_of_a_fold():
    clips = avp.load_corpus(["demo:easy"]).clips
    rows = [f"{clip.audio},{clip.label},{clip.subject[-1]}" for clip in clips]
    halves = [write(f"{n}.csv", "\n".join(["audio,label,subject", *rows[n::2]])) for n in (0, 1)]
    (run,) = avp.run(data=halves, fusion="kernel", views="mfcc", protocol="loso")
    assert (run.planned_trials, run.subject_independent) == (8, True)


def test_letter_case_does_not_make_another_person():
    assert subjects_of(source("a", "x,y", "anna,Anna,001,1")) == ["001", "1", "Anna"]


def test_letter_case_does_not_make_another_class():
    assert labels_of("laugh,Laugh,laugh") == ["laugh"] * 3
    assert labels_of("laugh,Laugh,laugh,talk", classes=["Laugh"]) == ["Laugh"] * 3
    assert labels_of("laugh,LAUGH", label_map={"laugh": "joy"}) == ["joy"] * 2
    assert "'Laugh' as 'laugh'" in avp.load_corpus([source("a", "laugh,Laugh,laugh")]).notes[0]


def test_codes_and_labels_that_the_user_tells_apart_keep_their_case():
    assert labels_of("e,E,aI,ai") == ["e", "E", "aI", "ai"]
    assert labels_of("laugh,Laugh", classes=["laugh", "Laugh"]) == ["laugh", "Laugh"]


def test_folds_that_only_one_pooled_source_has_are_not_used():
    clips = avp.load_corpus(["demo:easy"]).clips
    rows = [f"{clip.audio},{clip.label},{at % 2}" for at, clip in enumerate(clips)]
    folded = write("folded.csv", "\n".join(["audio,label,fold", *rows]))
    (run,) = avp.run(data=[folded, "demo:hard"], fusion="kernel", views="mfcc")
    assert run.settings["protocol"] == "kfold"
