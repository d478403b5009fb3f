import struct
from pathlib import Path

import numpy as np
import pytest
from tests.recordings import write

from avp import BadFileError, Clip
from avp.precomputed import read_clip_table, read_frames

VALUES = np.arange(12, dtype=np.float32).reshape(6, 2) / 4


def htk(frames, width, kind, body):
    Path("a.htk").write_bytes(struct.pack(">iihH", frames, 100_000, width, kind) + body)
    return "a.htk"


def test_frames_are_cut_to_the_span_and_timed_from_its_start():
    rows = "".join(f"{n},{n / 100},sad,{a},{b}\n" for n, (a, b) in enumerate(VALUES))
    table = write("a.csv", "frame,timestamp,label,a,b\n" + rows)
    for path in (table, htk(6, 8, 9, VALUES.astype(">f4").tobytes())):
        values, times = read_frames(path, 0.015, 0.045)
        np.testing.assert_array_equal(values, VALUES[2:5])
        np.testing.assert_allclose(times, [0.005, 0.015, 0.025])
        with pytest.raises(BadFileError, match="none is in the span"):
            read_frames(path, 1, 2)


def test_compressed_htk_is_scaled_back_and_a_truncated_one_refused():
    scale, bias = np.array([1000, 2000]), np.array([50, -70])
    body = (
        np.r_[scale, bias].astype(">f4").tobytes() + (VALUES * scale - bias).astype(">i2").tobytes()
    )
    np.testing.assert_allclose(read_frames(htk(10, 4, 9 | 0o2000, body)).values, VALUES)
    with pytest.raises(BadFileError, match="truncated"):
        read_frames(htk(10, 4, 9 | 0o2000, body[:-4]))


def test_arrays_and_bare_tables_have_no_clock():
    np.save("a.npy", VALUES)
    np.savetxt("a.csv", VALUES, delimiter=",")
    np.savetxt("a.txt", VALUES)
    for path in ("a.npy", "a.csv", "a.txt"):
        values, times = read_frames(path)
        assert times is None and values.tolist() == VALUES.tolist()


@pytest.mark.parametrize(
    ("array", "cause"),
    [(np.array([{}]), "not a whole NumPy"), (np.ones((2, 2, 2)), "shape"), ([np.inf], "infinite")],
)
def test_an_array_that_is_not_features_is_refused(array, cause):
    np.save("a.npy", array)
    with pytest.raises(BadFileError, match=cause):
        read_frames("a.npy")


def test_a_table_is_joined_on_id_without_its_labels():
    path = write("a.csv", "id;x;label;y\n2;1,5;0;\n01;3;1;4\nspare;0;0;0\n")
    table = read_clip_table(path, [Clip("01"), Clip("one/2", meta={"corpus": "one"})])
    np.testing.assert_array_equal(table, [[3, 4], [1.5, np.nan]])
    with pytest.raises(BadFileError, match="no row for the clips '1'"):
        read_clip_table(path, [Clip("1")])


def test_a_row_that_fits_several_clips_is_refused():
    clips = [Clip(name, audio=f"/{name}/a.wav") for name in "xy"]
    assert read_clip_table(write("a.csv", "file,f\ny/a.wav,2\nx/a.wav,1\n"), clips).tolist() == [
        [1],
        [2],
    ]
    with pytest.raises(BadFileError, match="fits several clips"):
        read_clip_table(write("a.csv", "name,f\na,2\n"), clips)


def test_real_opensmile_files_agree_with_pandas_and_each_other(data):
    pandas, folder = pytest.importorskip("pandas"), data / "formats/opensmile"
    table = pandas.read_csv(folder / "generated_egemaps_python.csv")
    clips = [Clip(name, audio=f"/corpus/{name}") for name in table["file"]]
    for name in ("python.csv", "func.csv", "func.arff"):
        found = read_clip_table(str(folder / f"generated_egemaps_{name}"), clips)
        np.testing.assert_allclose(found, table.iloc[:, 3:], rtol=1e-5)
    frames = pandas.read_csv(folder / "generated_egemaps_lld.csv", sep=";")
    values, times = read_frames(str(folder / "generated_egemaps_lld.csv"))
    np.testing.assert_allclose(values, frames.iloc[:, 2:], rtol=1e-6)
    np.testing.assert_array_equal(times, frames["frameTime"])
