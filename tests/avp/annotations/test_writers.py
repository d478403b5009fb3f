from pathlib import Path

import pympi
import pytest

import avp
from avp.annotations.writing import Labelling, writer_for

LABELS = ['say "é" <script> & _', "=SUM(1)", "two\nlines\x1b"]
SAFE = [*LABELS[:2], "two lines"]
SPANS = [(0.0, 1.02), (1.02, 2.5), (35999.98, 36000.5)]


def write(name):
    events = [avp.Event(*span, label) for span, label in zip(SPANS, LABELS, strict=True)]
    found = Labelling(events, [0.9] * 3, "model-labelled", 36001.0, Path("a b.wav"), "a b.wav")
    writer_for(Path(name))(Path(name), found)
    return name


def test_praat_reads_the_textgrid():
    parselmouth = pytest.importorskip("parselmouth")
    grid, call = parselmouth.read(write("out.TextGrid")), parselmouth.praat.call
    asked = ("Get start time of interval", "Get end time of interval", "Get label of interval")
    found = [[call(grid, question, 1, n) for question in asked] for n in (1, 2, 4)]
    assert [((a, b), text.strip()) for a, b, text in found] == list(zip(SPANS, SAFE, strict=True))
    assert call(grid, "Get number of intervals", 1) == 5


def test_pympi_reads_the_elan_file():
    document = pympi.Eaf(write("out.eaf"))
    found = document.get_annotation_data_for_tier("model-labelled")
    assert [(a / 1000, b / 1000) for a, b, _ in found] == SPANS
    assert [text.strip() for *_, text in found] == SAFE
    assert document.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "./a b.wav"


@pytest.mark.parametrize("name", ["out.TextGrid", "out.eaf", "out.txt", "out.csv"])
def test_every_format_reads_back(name):
    events = avp.read_events(write(name))
    assert [event[:2] for event in events] == SPANS
    assert [event.label for event in events] == (LABELS if name == "out.csv" else SAFE)


def test_the_table_runs_no_formula_and_gives_no_true_label():
    assert ",'=SUM(1)," in Path(write("out.csv")).read_text(encoding="utf-8")
    assert [clip.label for clip in avp.load_corpus(["out.csv"]).clips] == [None] * 3


def test_an_unknown_format_is_refused():
    with pytest.raises(avp.BadFileError, match="TextGrid"):
        writer_for(Path("out.wav"))
