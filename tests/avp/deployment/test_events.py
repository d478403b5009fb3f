import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from avp import Event
from avp.deployment.detection import ALL, Tally, evaluate_events
from avp.deployment.events import find_events


def timeline(text):
    """A tick for each letter: a, b and c are classes, and a dot is silence."""
    rows = {"a": [0.7, 0.1, 0.2], "b": [0.1, 0.6, 0.3], "c": [0.1, 0.1, 0.8], ".": [np.nan] * 3}
    return np.array([rows[letter] for letter in text])


def spelt(runs, length):
    letters = ["."] * length
    for run in runs:
        letters[run.start : run.end] = "abc"[run.label] * run.length
    return "".join(letters)


@pytest.mark.parametrize(
    ("ticks", "events"),
    [("aaabaaa", "aaaaaaa"), ("aaabccc", "aaacccc"), ("aa..bbb", "....bbb"), (".aba.", ".aaa.")],
)
def test_a_short_run_joins_its_likelier_neighbour_or_goes(ticks, events):
    assert spelt(find_events([timeline(ticks)], 3), len(ticks)) == events


@given(st.text("abc.", min_size=2, max_size=40), st.integers(0, 6), st.data())
def test_events_are_long_enough_and_cover_the_sound_however_it_is_cut(ticks, least, data):
    cut = data.draw(st.integers(1, len(ticks) - 1))
    runs = list(find_events(np.split(timeline(ticks), [cut]), least))
    assert all(run.length >= least for run in runs)
    assert all(a.end < b.start or a.label != b.label for a, b in itertools.pairwise(runs))
    kept = ".".join("x" * len(s) if len(s) >= least else "." * len(s) for s in ticks.split("."))
    assert spelt(runs, len(ticks)).translate(str.maketrans("abc", "xxx")) == kept


def test_worked_example():
    truth = [Event(0, 2, "a"), Event(4, 6, "a"), Event(8, 9, "b")]
    spotted = [Event(0, 1, "a"), Event(1, 2, "a"), Event(5.5, 7, "a"), Event(8, 9, "a")]
    found = evaluate_events(spotted, truth, ["a", "b"], 0.5)
    assert found["event"] == {"a": Tally(1, 4, 2), "b": Tally(0, 0, 1), ALL: Tally(1, 4, 3)}
    assert found["segment"]["a"] == Tally(3, 5, 4)
    a, b = found["event"]["a"], found["event"]["b"]
    assert (a.precision, a.recall, a.f1, b.precision, b.f1) == (1 / 4, 1 / 2, 1 / 3, None, 0)


@given(
    st.sets(st.integers(0, 30), min_size=2),
    st.lists(st.tuples(st.integers(0, 30), st.integers(1, 8)), min_size=1, max_size=12),
    st.sampled_from([0.1, 0.25, 0.5, 1.0]),
)
def test_as_many_events_match_as_an_optimal_assignment_finds(edges, spans, iou):
    spotted = [set(range(a, b)) for a, b in itertools.pairwise(sorted(edges))]
    truth = [set(range(start, start + length)) for start, length in spans]
    fits = np.array([[len(s & t) / len(s | t) >= iou for s in spotted] for t in truth])
    events = ([Event(min(e), max(e) + 1, "a") for e in each] for each in (spotted, truth))
    best = fits[linear_sum_assignment(fits, maximize=True)].sum()
    assert evaluate_events(*events, ["a"], iou)["event"]["a"].matched == best
