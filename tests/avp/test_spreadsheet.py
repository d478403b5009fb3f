import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from avp.spreadsheet import guard, unguard, write_csv


@pytest.mark.parametrize("text", ["=SUM(1)", "+a", "-1+2", "@x", "\tx", " =1", "-", "'=1"])
def test_formulas_are_guarded(text):
    assert guard(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-1", "+2.5", "-1e-3", "001", "NA", "", "'tis", "a=b", "'-1"])
def test_numbers_and_words_stay_as_typed(text):
    assert guard(text) == text


@given(st.text("'=+-@ \t1a.", max_size=5))
def test_unguard_undoes_guard(text):
    assert unguard(guard(text)) == text


def test_csv_guards_text_and_headers_but_not_numbers():
    file = io.StringIO(newline="")
    write_csv(file, ["=a", "b"], [["@x,\ry", -0.5], [None, "-1"]])
    file.seek(0)
    assert list(csv.reader(file)) == [["'=a", "b"], ["'@x,\ry", "-0.5"], ["", "-1"]]
