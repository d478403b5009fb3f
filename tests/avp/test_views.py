import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import avp
from avp import arrays, views

COUNTS = st.lists(st.integers(0, 9), min_size=1, max_size=12)


def ragged(counts):
    rng = np.random.default_rng(0)
    clips = [
        avp.Rows(rng.normal(size=(n, 2)).astype("f4"), np.arange(n, dtype="f4")) for n in counts
    ]
    return clips, avp.View.stack(clips)


@pytest.fixture(scope="module", autouse=True)
def _tiny_blocks_on_disk():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(views, "BLOCK_CELLS", 16)
        patch.setattr(arrays, "SPILL_BYTES", 64)
        yield


@given(COUNTS, st.data())
def test_taking_clips_gives_their_rows_in_that_order(counts, data):
    clips, view = ragged(counts)
    order = data.draw(st.lists(st.integers(0, len(counts) - 1), max_size=15))
    taken = view.take(np.array(order, dtype=int))
    assert len(taken) == len(order)
    for place, index in enumerate(order):
        np.testing.assert_array_equal(taken.clip(place).values, clips[index].values)
        np.testing.assert_array_equal(taken.clip(place).times, clips[index].times)


@given(COUNTS)
def test_work_in_blocks_equals_work_on_the_whole(counts):
    clips, view = ragged(counts)
    np.testing.assert_array_equal(
        view.map(lambda _, block: 2 * block.values).values, 2 * view.values
    )
    np.testing.assert_allclose(view.sums(view.values), [c.values.sum(0) for c in clips], atol=1e-5)
    kept = view.keep_rows(view.values[:, 0] > 0)
    assert kept.counts.tolist() == [(c.values[:, 0] > 0).sum() for c in clips]


def test_only_a_row_with_no_value_at_all_is_a_gap():
    view = avp.View.per_clip([[1, np.nan], [np.nan, 1], [np.nan, np.nan]])
    assert view.present.tolist() == [True, True, False]
