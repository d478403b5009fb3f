import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.recordings import write

from avp import BadFileError, Event, InputError, read_annotation, read_events


def spans(events):
    return [event[:3] for event in events]


def short_textgrid(*tiers):
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", -1, 9, "<exists>"]
    lines.append(len(tiers))
    for name, intervals in tiers:
        lines += ['"IntervalTier"', f'"{name}"', -1, 9, len(intervals)]
        for start, end, label in intervals:
            lines += [start, end, '"' + label.replace('"', '""') + '"']
    return "\n".join(map(str, lines)) + "\n"


label = st.text('ab "é\n!=[1]', min_size=1).map(str.strip).filter(bool)


@given(st.lists(label, min_size=1, max_size=6), st.sampled_from(["text", "short text"]))
def test_a_textgrid_reads_as_praat_wrote_it(labels, form):
    praat = pytest.importorskip("parselmouth").praat
    grid = praat.call("Create TextGrid", -1, len(labels) - 1, "words", "")
    for number, text in enumerate(labels, 1):
        if number > 1:
            praat.call(grid, "Insert boundary", 1, number - 2)
        praat.call(grid, "Set interval text", 1, number, text)
    praat.call(grid, f"Save as {form} file", write("a.TextGrid", ""))
    assert read_events("a.TextGrid") == [Event(n - 1, n, t, "words") for n, t in enumerate(labels)]


def test_two_tiers_of_one_name_are_both_read_and_a_tier_can_be_chosen():
    text = short_textgrid(("A", [(0, 1, "x")]), ("A", [(2, 3, "y")]), ("B", [(1, 2, "z")]))
    path = write("a.TextGrid", text, "utf-16")
    assert spans(read_events(path, "A")) == [(0, 1, "x"), (2, 3, "y")]
    with pytest.raises(InputError, match="Unknown tier 'C'"):
        read_events(path, "C")


def test_a_textgrid_cut_anywhere_is_refused():
    text = short_textgrid(("A", [(0, 1, "x"), (1, 2, "yes")])).rstrip()
    for length in range(len(text)):
        with pytest.raises(BadFileError):
            read_events(write("a.TextGrid", text[:length]))


def eaf(tiers, slots, media=""):
    order = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="t{n}"' + ("/>" if ms is None else f' TIME_VALUE="{ms}"/>')
        for n, ms in enumerate(slots)
    )
    body = "".join(
        f'<TIER TIER_ID="{n}" PARTICIPANT="P">{"".join(t)}</TIER>' for n, t in tiers.items()
    )
    head = f"<HEADER>{media}</HEADER><TIME_ORDER>{order}</TIME_ORDER>"
    return write("a.eaf", f"<ANNOTATION_DOCUMENT>{head}{body}</ANNOTATION_DOCUMENT>")


def note(name, parent=None, slots=None):
    tag, link = "REF_ANNOTATION", f'ANNOTATION_REF="{parent}"'
    if slots:
        tag, link = (
            "ALIGNABLE_ANNOTATION",
            'TIME_SLOT_REF1="t{}" TIME_SLOT_REF2="t{}"'.format(*slots),
        )
    value = f"<ANNOTATION_VALUE>{name}</ANNOTATION_VALUE>"
    return f'<ANNOTATION><{tag} ANNOTATION_ID="{name}" {link}>{value}</{tag}></ANNOTATION>'


def test_nested_references_unaligned_slots_and_a_media_offset_give_the_right_times():
    tiers = {
        "deep": [note("c", "b")],
        "gloss": [note("b", "w2")],
        "top": [note("a", slots=(0, 2))],
        "words": [note("w1", slots=(0, 1)), note("w2", slots=(1, 2))],
    }
    path = eaf(tiers, [1000, None, 3000], '<MEDIA_DESCRIPTOR MEDIA_URL="a.wav" TIME_ORIGIN="500"/>')
    assert read_events(path, "deep") == [Event(2.5, 3.5, "c", "deep", "P")]
    assert spans(read_events(path, "words")) == [(1.5, 2.5, "w1"), (2.5, 3.5, "w2")]


@pytest.mark.parametrize(("parent", "cause"), [("a", "loop"), ("gone", "needs 'gone'")])
def test_a_damaged_elan_file_is_refused(parent, cause):
    with pytest.raises(BadFileError, match=cause):
        read_events(eaf({"A": [note("a", parent)]}, []))


def test_audacity_labels_with_frequencies_points_and_decimal_commas():
    path = write("a.txt", "0,500\t1,250\ta laugh\r\n\\\t100,0\t900,0\r\n2\t2\tpoint\r\n3\t4\t\r\n")
    assert spans(read_events(path)) == [(0.5, 1.25, "a laugh"), (3, 4, "")]
    assert len(read_annotation(path).events) == 3


def test_rttm_turns_and_sounds():
    lines = [
        ";; comment",
        "SPKR-INFO m1 1 <NA> <NA> <NA> adult_male A <NA>",
        "SPEAKER m1 1 0.1 0.2 <NA> <NA> A <NA> <NA>",
        "NON-LEX m2 1 2 1 <NA> laugh B <NA>",
    ]
    assert read_events(write("a.rttm", "\n".join(lines))) == [
        Event(0.1, 0.3, "A", "SPEAKER", "", "m1"),
        Event(2, 3, "laugh", "NON-LEX", "B", "m2"),
    ]


def test_a_table_of_events_and_one_that_runs_backwards():
    assert spans(read_events(write("a.csv", "Start;End;Label\n0,5;2;x\n"))) == [(0.5, 2, "x")]
    with pytest.raises(BadFileError, match="from 2 to 1 s"):
        read_events(write("a.csv", "start,end,label\n2,1,x\n"))


def test_real_textgrids_agree_with_praatio(data):
    textgrid = pytest.importorskip("praatio.textgrid")
    paths = sorted((data / "formats/textgrid").glob("*.TextGrid"))
    for path in paths:
        tiers = textgrid.openTextgrid(str(path), False, duplicateNamesMode="rename").tiers
        expected = [(e[0], e[-2], e[-1].strip(), t.name) for t in tiers for e in t.entries]
        assert [event[:4] for event in read_annotation(path).events] == expected, path.name
    assert len(paths) == 12


def test_the_real_elan_file_agrees_with_pympi(data):
    path = data / "formats/elan/sample_3.0.eaf"
    reference = pytest.importorskip("pympi").Elan.Eaf(str(path))
    events = read_annotation(path).events
    for tier in reference.get_tier_names():
        own = [event for event in events if event.tier == tier]
        rows = reference.get_annotation_data_for_tier(tier)
        for event, (start, end, text, *_) in zip(own, rows, strict=True):
            assert event.label == text.strip()
            assert start in (None, round(event.start * 1000))
            assert end in (None, round(event.end * 1000))
    assert len(events) > 1000


def test_real_label_lists_give_an_event_for_each_line(data):
    for path in (data / "formats/audacity").iterdir():
        rows = [
            line.split("\t") for line in path.read_text("utf-8").splitlines() if line[0] != "\\"
        ]
        assert spans(read_annotation(path).events) == [(float(a), float(b), c) for a, b, c in rows]
    for path in (data / "formats/rttm").iterdir():
        rows = [line.split() for line in path.read_text("utf-8").splitlines()]
        expected = [(float(r[3]), pytest.approx(float(r[3]) + float(r[4])), r[7]) for r in rows]
        assert spans(read_annotation(path).events) == expected
