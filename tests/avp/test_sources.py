import numpy as np
import pytest
from tests.recordings import write

from avp import InputError, load_corpus
from avp.sources import find_reader

TABLE = "id,label,subject,Site\na,joy,1,north\nb,happy,2,south\nc,sad,1,north\nd,,2,north\n"


def ids(**selection):
    return "".join(clip.id for clip in load_corpus([write("m.csv", TABLE)], **selection).clips)


def test_labels_are_mapped_then_filtered_then_chosen():
    assert ids(label_map={"joy": "happy", "absent": "x"}, classes=["happy"]) == "abd"
    assert ids(label_map={"joy": "happy"}, filters={"label": ["happy"], "site": ["north"]}) == "a"
    assert ids(filters={"speaker": ["1", "3"]}) == "ac"


@pytest.mark.parametrize(
    ("selection", "nearest"),
    [
        ({"classes": ["hapy"]}, "happy"),
        ({"filters": {"Sit": ["north"]}}, "Site"),
        ({"filters": {"site": ["nort"]}}, "north"),
    ],
)
def test_a_misspelt_name_gives_the_nearest(selection, nearest):
    with pytest.raises(InputError, match=f"Did you mean '{nearest}'"):
        ids(**selection)


def test_pooled_corpora_keep_their_ids_apart():
    sources = [write("one/manifest.csv", TABLE), write("two/manifest.csv", TABLE)]
    corpus = load_corpus(sources, filters={"corpus": ["two"]})
    assert (corpus.name, corpus.clips[0].id) == ("one+two", "two/a")


def test_one_clip_in_two_pooled_sources_is_refused():
    with pytest.raises(InputError, match="the same clip"):
        load_corpus([write(name, "audio\na.wav\n") for name in ("one.csv", "two.csv")])


def test_a_prefix_names_a_reader_only_if_it_is_registered():
    write("m.csv", TABLE)
    assert [(r.name, at) for r, at in map(find_reader, ["nkululeko:m.csv", "demo:easy"])] == [
        ("nkululeko", "m.csv"),
        ("demo", "easy"),
    ]
    causes = {
        "manifets:m.csv": "Did you mean 'manifest'",
        "C:\\m.csv": "no such file",
        "m.cvs": "Did you mean 'm.csv'",
        write("notes.pdf", ""): "READER:PATH",
    }
    for source, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            find_reader(source)


def test_spans_cannot_share_features_that_have_no_clock():
    np.save("f.npy", np.ones((9, 2)))
    with pytest.raises(InputError, match="no timestamps to cut it by"):
        load_corpus([write("m.csv", "features.f,start,end\nf.npy,0,1\nf.npy,1,2\n")])
