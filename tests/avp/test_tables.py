import csv
import gzip
import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.recordings import write

from avp import BadFileError, open_table, read_text
from avp.numerals import parse_number, parse_seconds
from avp.spreadsheet import write_csv


def read(path, known=("id", "label")):
    with open_table(path, known) as table:
        return table.header, [cells for _, cells in table.rows()]


def numbers(text):
    with open_table(write("t.csv", text)) as table:
        return np.concatenate(list(table.numbers(range(len(table.header))))).tolist()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["id,label\n1,José\n", "é", "1,€5,Müller\n"])
def test_text_reads_the_same_in_each_encoding(text, encoding):
    assert read_text(write("t.csv", text, encoding)) == text


def test_valid_utf8_is_never_taken_for_a_windows_encoding():
    text = "id,f0,energy\na1,1210.5,\u22120.25\nb2,121.25,\u22120.5\nc3,122,1.125\n"
    assert read_text(write("t.csv", text)) == text


def test_a_file_longer_than_the_sample_is_read_to_its_end(monkeypatch):
    monkeypatch.setattr("avp.textfiles.SAMPLE_BYTES", 101)
    text = "id,label\n" + "éa,ü\n" * 200
    for encoding in ("utf-8", "utf-16", "cp1252"):
        assert read_text(write("t.csv", text, encoding)) == text


cell = st.text("ab é,;\t\"'=-@1.\n|<", min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cell, cell), min_size=1, max_size=8))
def test_what_avp_writes_reads_back_the_same(rows):
    file = io.StringIO(newline="")
    write_csv(file, ["id", "label"], rows)
    assert read(write("t.csv", file.getvalue()))[1] == [list(row) for row in rows]


@given(st.lists(st.tuples(cell, cell), min_size=1, max_size=8), st.sampled_from(",;\t|"))
def test_any_separator_gives_the_rows_that_the_csv_module_wrote(rows, separator):
    rows, file = [[f"a{first}", f"b{second}"] for first, second in rows], io.StringIO(newline="")
    csv.writer(file, delimiter=separator).writerows([["My study"], [], ["ID", "Label"], *rows])
    assert read(write("t.csv", file.getvalue())) == (["ID", "Label"], rows)


def test_a_gzipped_table_is_read_and_half_of_one_is_refused():
    packed = gzip.compress(b"id,label\n" + b"".join(b"%d,a\n" % n for n in range(500)))
    Path("t.csv.gz").write_bytes(packed)
    assert len(read("t.csv.gz")[1]) == 500
    Path("t.csv.gz").write_bytes(packed[:300])
    with pytest.raises(BadFileError, match="cannot be read"):
        read("t.csv.gz")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ('id,label\n1,"a\n2,b\n', "line 2: a quotation mark is never closed"),
        ("id,label\n1,a\nx,y,z\n", "line 3: it has 3 cells where the table has 2"),
        ("id,label\n" + "x" * 5_000_000, "over the limit"),
    ],
    ids=["empty", "quote", "ragged", "long"],
)
def test_a_broken_table_is_refused_with_its_cause(text, cause):
    with pytest.raises(BadFileError, match=cause):
        read(write("t.csv", text))


def test_numbers_follow_the_decimal_mark_that_their_table_shows():
    assert numbers("a;b\n0,5;1,250\n1.234;\u22122\n") == [[0.5, 1.25], [1234, -2]]
    assert numbers('a,b\n0.5,"1,250"\n') == [[0.5, 1250]]
    assert numbers("1.5,2\n3,4\n") == [[1.5, 2], [3, 4]]
    with pytest.raises(BadFileError, match=r"line 2.*'1,250' could be a fraction or thousands"):
        numbers('a,b\n5,"1,250"\n')


def test_a_row_of_numbers_that_is_cut_short_is_refused():
    with pytest.raises(BadFileError, match="line 3: it has 2 cells"):
        numbers("a,b,c\n1,2,3\n4,5")


def test_a_table_too_wide_for_one_cell_is_still_split():
    text = ";".join(f"feature_number_{n}" for n in range(9000)) + "\n" + ";".join(["1,5"] * 9000)
    assert numbers(text) == [[1.5] * 9000]


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_float_reads_back_with_either_mark(value):
    assert parse_number(repr(value), ".") == value
    assert parse_number(repr(value).replace(".", ","), ",") == value


def test_times_are_read_as_pandas_and_people_write_them():
    texts = ["61.5", "61,5 s", "1:01.5", "00:01:01.500", "0 days 00:01:01.500000"]
    assert [parse_seconds(text) for text in texts] == [61.5] * 5
    assert parse_seconds("0 days") == 0
