import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from avp import InputError
from avp.results.where import Where
from avp.store import Run

SETTINGS = {"fusion": "prediction", "w": 0.5, "budget": None, "views": "a,b", "subject": "001"}
METRICS = {"uar": 0.8, "f1.big laugh": 0.6}
RUN = Run(
    3, "audio to video", "finished", 1, 9, 1, METRICS, {}, SETTINGS, "d", "f", True, True, False
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("uar>0.7", True),
        ("uar >= .8 AND w == 0.50", True),
        ("uar < 0.8", False),
        ("name = audio to video and id=3", True),
        ("name='audio to video or not'", False),
        ("name ~ VIDEO", True),
        ("name ~ %", False),
        ("name = audio_to_video", False),
        ('"f1.big laugh" > 0.5', True),
        ("views=a,b", True),
        ("subject=1", False),
        ("budget=none and synthetic=true", True),
        ("budget > 5 or missing < 5", False),
        ("missing != x", True),
        ("id=3 or id=4 and id=5", True),
        ("(id=3 or id=4) and id=5", False),
        ("not (fusion=feature)", True),
    ],
)
def test_expressions(text, expected):
    assert Where(text).matches(RUN) is expected


@pytest.mark.parametrize(
    "text",
    ["", "uar", "uar >", "uar > high", "(id=1", "id=1)", "id=1 id=2", "id=1 and", "(" * 9999],
)
def test_a_broken_expression_is_refused(text):
    with pytest.raises(InputError, match="--where"):
        Where(text)


@given(st.lists(st.sampled_from([*"()=<~'\" ", "uar", "name", "1", " and ", " not ", "nan"])))
def test_any_text_gives_an_answer_or_a_message(words):
    with contextlib.suppress(InputError):
        assert Where("".join(words)).matches(RUN) in (True, False)
