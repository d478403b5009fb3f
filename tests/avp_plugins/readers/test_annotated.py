from pathlib import Path

import pytest
from tests.recordings import touch, write

from avp import InputError, load_corpus

LABELS = "0\t1\tlaugh\n2\t2\tpoint\n"


def load(source, **settings):
    return load_corpus([str(source)], settings={f"annotations.{k}": v for k, v in settings.items()})


def elan(media):
    slots = '<TIME_SLOT TIME_SLOT_ID="a" TIME_VALUE="1000"/>'
    slots += '<TIME_SLOT TIME_SLOT_ID="b" TIME_VALUE="2000"/>'
    tiers = "".join(
        f'<TIER TIER_ID="{tier}" PARTICIPANT="{who}"><ANNOTATION><ALIGNABLE_ANNOTATION '
        f'ANNOTATION_ID="{tier}" TIME_SLOT_REF1="a" TIME_SLOT_REF2="b"><ANNOTATION_VALUE>laugh'
        "</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>"
        for tier, who in (("left", "Ann"), ("right", "Bo"))
    )
    head = f"<HEADER>{media}</HEADER><TIME_ORDER>{slots}</TIME_ORDER>"
    return write("c/talk.eaf", f"<ANNOTATION_DOCUMENT>{head}{tiers}</ANNOTATION_DOCUMENT>")


def test_annotations_pair_with_recordings_of_their_name_wherever_those_are(tmp_path):
    touch("c/a.WAV", "c/a.mp3", "c/a.mp4", "c/wav/s1/b.flac", "c/wav/s2/b.flac")
    write("c/README.txt", "About this corpus")
    for name in ("c/a.labels.txt", "c/labels/s2/b.txt"):
        write(name, LABELS)
    corpus = load("c")
    first, second = corpus.clips
    assert (first.audio, first.video) == (str(tmp_path / "c/a.WAV"), str(tmp_path / "c/a.mp4"))
    assert (second.id, second.audio) == ("labels/s2/b.txt@0-1", str(tmp_path / "c/wav/s2/b.flac"))
    assert "README.txt" in corpus.notes[0] and "2 points" in corpus.notes[1]


def test_a_missing_recording_is_named_and_not_dropped(cli):
    called = cli("check", write("c/a.txt", LABELS))
    assert called.code == 2 and "a.wav: no such file" in called.out
    touch("elsewhere/a.flac")
    assert Path(load("c", media="elsewhere").clips[0].audio).name == "a.flac"


def test_every_broken_annotation_file_is_listed():
    touch("c/a.TextGrid", "c/b.eaf")
    with pytest.raises(InputError, match=r"(?s)a\.TextGrid.*b\.eaf"):
        load("c")


@pytest.mark.parametrize(
    ("settings", "subjects"),
    [
        ({}, ["Ann", "Bo"]),
        ({"tier": "right"}, ["Bo"]),
        ({"subject": "tier"}, ["left", "right"]),
        ({"subject": "file"}, ["talk", "talk"]),
        ({"subject": "folder"}, ["c", "c"]),
        ({"subject": "none"}, [None, None]),
        ({"subject_pattern": "t(..)"}, ["al", "al"]),
    ],
)
def test_the_tier_and_the_subject_can_be_chosen(settings, subjects):
    assert [clip.subject for clip in load(elan(""), **settings).clips] == subjects


def test_a_misspelt_tier_gives_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'right'"):
        load(elan(""), tier="rigth")


def test_elans_links_are_followed_with_each_recordings_own_offset():
    touch("c/media/cam 1.mp4", "c/mic.wav")
    path = elan(
        '<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/gone/cam%201.mp4" TIME_ORIGIN="3000"/>'
        '<MEDIA_DESCRIPTOR MEDIA_URL="file:///x.wav" RELATIVE_MEDIA_URL="./mic.wav" '
        'TIME_ORIGIN="500"/>'
    )
    clip = load(path).clips[0]
    assert (Path(clip.audio).name, Path(clip.video).name) == ("mic.wav", "cam 1.mp4")
    assert (clip.start, clip.end, clip.meta["video_offset"]) == (1.5, 2.5, "2.5")


def test_one_rttm_file_covers_several_recordings():
    touch("c/m1.wav", "c/m2.wav")
    lines = (f"SPEAKER {name} 1 0 1 <NA> <NA> A <NA> <NA>\n" for name in ("m1", "m2"))
    clips = load(write("c/all.rttm", "".join(lines)), subject="label").clips
    assert [(Path(c.audio).name, c.subject) for c in clips] == [("m1.wav", "A"), ("m2.wav", "A")]


def test_a_real_textgrid_is_a_working_source(data, cli):
    source = data / "formats/textgrid/mary.TextGrid"
    found = cli("check", source, "--set", "tier=word", "--format", "json").json
    assert [group["label"] for group in found["classes"]] == ["barrel", "mary", "rolled", "the"]
