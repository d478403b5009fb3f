import io
import json
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import avp
from avp.deployment import archive, trust
from avp.deployment.archive import load_state, save_state
from avp.stock_predictor import stock_predictor
from avp_plugins.extractors.cepstra import Mfcc


@dataclass(frozen=True, slots=True)
class Slotted(avp.State):
    value: object


class Foreign:
    def get_params(self):
        return {}


def saved(value):
    save_state(value, file := io.BytesIO())
    return file


def edited(value, members=(), **changes):
    """The file of ``value``, with keys of its index or of its tree's root replaced."""
    with zipfile.ZipFile(saved(value)) as old:
        content = {name: old.read(name) for name in old.namelist()} | dict(members)
    index = json.loads(content["state.json"])
    for key, new in changes.items():
        (index if key in index else index["tree"])[key] = new
    with zipfile.ZipFile("model.avp", "w") as file:
        for name, data in (content | {"state.json": json.dumps(index)}).items():
            file.writestr(name, data)
    return "model.avp"


def refusal(path):
    with pytest.raises(avp.BadFileError, match=r"model\.avp") as caught:
        load_state(path)
    return caught.value.cause


trees = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.dictionaries(st.sampled_from(["type", "entries", "é"]), inner)
        | inner.map(Slotted)
    ),
    max_leaves=12,
)


@given(trees)
def test_any_tree_comes_back_the_same(tree):
    assert repr(load_state(saved(tree))) == repr(tree)


@given(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)))
def test_arrays_and_scalars_keep_their_type_and_bits(array):
    for value in (array, array.T, array.sum() if array.dtype.kind == "b" else array.dtype.type()):
        back = load_state(saved(value))
        assert (type(back), back.dtype, back.shape) == (type(value), value.dtype, value.shape)
        assert back.tobytes() == value.tobytes()


def test_one_value_always_gives_the_same_bytes():
    assert saved([np.eye(3), Mfcc()]).getvalue() == saved([np.eye(3), Mfcc()]).getvalue()


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (np.array([object()]), "Python objects"),
        ({1: 2}, "keys are not text"),
        (print, "not an avp.State"),
        (Foreign(), "neither scikit-learn's data"),
        (json.loads("[" * 70 + "]" * 70), "limit of 64 levels"),
    ],
)
def test_what_could_not_be_loaded_is_not_saved(value, cause):
    with pytest.raises(avp.InputError, match=cause):
        save_state(value, "model.avp")
    assert not list(Path().iterdir())


def test_a_newer_format_is_named():
    assert "format 2, from avp 9.0" in refusal(edited(1, format=2, avp="9.0"))


def test_a_missing_plugin_is_named_and_nothing_else_is_imported(tmp_path, monkeypatch):
    Path("bystander.py").write_text("open('ran', 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    path = edited(Slotted(1), module="bystander", plugins={"bystander": "avp-extra 2.1"})
    assert "needs the plugin avp-extra 2.1" in refusal(path)
    assert "bystander" not in sys.modules and not Path("ran").exists()


@pytest.mark.parametrize(("module", "name"), [("pathlib", "Path"), ("avp.hashing", "os.getcwd")])
def test_only_states_are_made(module, name):
    assert "has no avp.State" in refusal(edited(Slotted(1), module=module, **{"class": name}))


def test_a_stock_predictor_comes_back_as_its_bare_path():
    back = load_state(saved(stock_predictor("sklearn.naive_bayes.GaussianNB")()))
    assert back == archive.UnloadedPredictor("sklearn.naive_bayes.GaussianNB")


def test_a_pickled_array_is_refused():
    np.save(pickled := io.BytesIO(), np.array([{}]), allow_pickle=True)
    assert "allow_pickle" in refusal(edited(np.ones(1), {"0.npy": pickled.getvalue()}))


def test_an_estimator_must_be_plain_data_of_this_scikit_learn():
    import skops.io
    from sklearn.preprocessing import FunctionTransformer

    assert "scikit-learn 0.24" in refusal(edited(FunctionTransformer(), version="0.24"))
    calling = {"0.skops": skops.io.dumps(FunctionTransformer(json.dumps))}
    assert "json.dumps" in refusal(edited(FunctionTransformer(), calling))


def test_a_state_that_its_class_has_outgrown_is_named():
    assert "Slotted lacks value" in refusal(edited(Slotted(1), entries={}))


def test_a_changed_extractor_is_named():
    assert "'mfcc' was version 0" in refusal(edited(Mfcc(), version=0))
    assert "'mfcc' had other weights" in refusal(edited(Mfcc(), fingerprint="abc"))


def test_sizes_and_nesting_are_bounded(monkeypatch):
    assert "64 levels" in refusal(edited(1, tree=json.loads("[" * 70 + "]" * 70)))
    twice = [{"type": "array", "member": "0.npy"}] * 2
    assert "damaged" in refusal(edited(np.ones(1), tree=twice))
    path = edited(np.zeros(1000))
    monkeypatch.setattr(trust, "MOST_BYTES", 4000)
    assert "unpacks to more than" in refusal(path)


@given(st.data())
def test_a_damaged_file_is_refused_or_unchanged(data):
    content = bytearray(saved({"a": np.arange(9.0)}).getvalue())
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    try:
        back = load_state(io.BytesIO(content))
    except avp.BadFileError:
        return
    assert back["a"].tolist() == list(range(9))
