import csv
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import avp


@pytest.fixture
def few(demo, manifest):
    """40 clips in reverse order, of which 8 have labels, with a relative path for each."""
    Path("corpus").mkdir()
    clips = [
        replace(c, audio=Path(shutil.copy(c.audio, "corpus")).name, label=c.label * (i % 5 == 0))
        for i, c in enumerate(demo[:40])
    ]
    columns = {"note": ["=1+1"] * 40, "confidence": ["high"] * 40}
    return manifest("corpus/manifest.csv", clips[::-1], ["audio", "label", "subject"], **columns)


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_every_row_gets_a_label_and_the_given_ones_stay(cli, few, demo):
    before = few.read_bytes()
    called = cli("annotate", "--data", few, "-o", "out.csv", "--jobs", 1)
    assert "8 given and 32 model labels" in called.out and few.read_bytes() == before
    written = rows("out.csv")
    for old, new in zip(rows(few), written, strict=True):
        assert new["label_source"] == ("given" if old["label"] else "model")
        assert new["label"] == (old["label"] or new["model_label"])
        assert 0.5 <= float(new["confidence"]) <= 1
        assert (new["note"], new["input_confidence"]) == ("'=1+1", "high")
    assert sorted(int(row["rank"]) for row in written if row["rank"]) == list(range(1, 33))
    assert np.mean([r["label"] == c.label for r, c in zip(written[::-1], demo, strict=False)]) > 0.8


@pytest.mark.parametrize("output", ["corpus/out.csv", "out.csv", "far/away/out.csv"])
def test_its_output_reads_as_the_input_did_wherever_it_is(output, few):
    first = avp.annotate(data=few, output=output, jobs=1)
    again = avp.annotate(data=output, output=Path(output).with_name("again.csv"), jobs=1)
    assert [replace(c, meta={}) for c in again.clips] == [replace(c, meta={}) for c in first.clips]
    assert rows(Path(output).with_name("again.csv")) == rows(output)


def test_corrected_and_confirmed_rows_count_as_given(few):
    avp.annotate(data=few, output="out.csv", jobs=1)
    table = rows("out.csv")
    corrected, confirmed, *_ = (row for row in table if row["label_source"] == "model")
    corrected["label"] = ({"laughter", "speech"} - {corrected["label"]}).pop()
    confirmed["label_source"] = "Ana"
    with Path("out.csv").open("w", newline="") as file:
        csv.writer(file).writerows([table[0], *(row.values() for row in table)])
    with pytest.raises(avp.BadFileError, match="work of yours"):
        avp.annotate(data=few, output="out.csv", jobs=1)
    assert avp.annotate(data="out.csv", output="next.csv", jobs=1).given == 10
    after = {row["id"]: (row["label"], row["label_source"]) for row in rows("next.csv")}
    assert after[corrected["id"]] == (corrected["label"], "given")
    assert after[confirmed["id"]] == (confirmed["label"], "Ana")


def test_selecting_and_renaming_lose_no_row_and_alter_no_label(cli, few):
    flags = ("--filter", "subject=easy-1,easy-2", "--map", "speech=talk", "--fusion", "kernel")
    called = cli("annotate", "--data", few, "-o", "out.csv", "--format", "json", *flags)
    assert len(called.json["model_labelled"]) == 25 and "7 clips were filtered out" in called.err
    given = [row["label"] * (row["label_source"] == "given") for row in rows("out.csv")]
    assert given == [row["label"] for row in rows(few)]


def test_the_input_is_never_the_output(cli, few):
    avp.annotate(data=few, output="out.csv", jobs=1)
    for data, output in ((few, few), (few.parent, few), ("out.csv", "corpus/../out.csv")):
        called = cli("annotate", "--data", data, "-o", output)
        assert called.code == 2 and "it is an input" in called.err


def test_a_corpus_with_nothing_to_label_is_refused(cli):
    assert "no unlabelled clip" in cli("annotate", "--data", "demo:easy", "-o", "out.csv").err
