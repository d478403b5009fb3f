from pathlib import Path

import numpy as np
import pytest
from tests.recordings import voice, write, write_landmarks, write_sound

import avp
from avp.precomputed import read_clip_table


@pytest.fixture
def manifest():
    for seed, name in enumerate("ab"):
        write_sound(f"{name}.wav", voice(0.3, seed=seed))
    write_landmarks("a.csv", np.arange(8) / 25)
    return write("m.csv", "id,audio,landmarks,label\na,a.wav,a.csv,=SUM(1)\nb,b.wav,a.csv,\n")


def test_a_table_has_a_row_for_each_frame_with_exact_values(manifest, cli):
    pandas = pytest.importorskip("pandas")
    summary = cli("features", manifest, "-o", "f.csv.gz", "--format", "json").json
    table, view = pandas.read_csv("f.csv.gz"), avp.features(manifest).views["mfcc"]
    assert summary["views"] == {"mfcc": {"rows": len(table), "dim": view.dim}}
    assert list(table.columns[:4]) == ["id", "label", "subject", "timestamp"]
    assert table["label"][0] == "'=SUM(1)"
    np.testing.assert_array_equal(table.iloc[:, 4:].to_numpy(np.float32), view.values)


def test_an_archive_holds_several_views_and_a_table_cannot(manifest, cli):
    views = avp.features(manifest, "f.npz", views=["mfcc", "face"]).views
    with np.load("f.npz") as arrays:
        assert arrays["id"].tolist() == ["a", "b"]
        np.testing.assert_array_equal(arrays["face"], views["face"].values)
        np.testing.assert_array_equal(arrays["mfcc.offsets"], views["mfcc"].offsets)
    called = cli("features", manifest, "--views", "mfcc,face", "-o", "f.csv")
    assert called.code == 2 and ".npz" in called.err and not Path("f.csv").exists()


def test_an_exported_table_comes_back_as_a_view_file(manifest):
    given = write("v.csv", "id,x,y\nb,0.1,\na,1e-8,-3\n")
    export = avp.features(manifest, "f.csv", view_files={"v": given})
    np.testing.assert_array_equal(read_clip_table("f.csv", export.clips), export.views["v"].values)


def test_a_bad_file_stops_it_unless_skipped(manifest, cli):
    write("b.wav", "")
    assert cli("features", manifest, "-o", "f.csv").code == 2
    summary = cli("features", manifest, "-o", "f.csv", "--skip-bad", "--format", "json").json
    assert summary["clips"] == 1 and "it is empty" in summary["skipped"]["b"]


def test_the_cache_is_shown_and_cleared_without_touching_other_files(manifest, own_cache, cli):
    avp.features(manifest, views=["mfcc", "face"])
    theirs = [write(own_cache / folder / "mine.txt", "x") for folder in ("", "tracks", "features")]
    shown = cli("cache", "--format", "json").json
    assert [part["name"] for part in shown["parts"]] == ["face", "mfcc"]
    assert shown["bytes"] == sum(file.stat().st_size for file in own_cache.rglob("*.pack"))
    assert "Did you mean 'mfcc'" in cli("cache", "clear", "mfc").err
    cli("cache", "clear", "mfcc")
    assert [part.name for part in avp.cache_usage()] == ["face"]
    assert "Removed" in cli("cache", "clear").out
    assert avp.cache_usage() == [] and all(Path(path).exists() for path in theirs)


def test_it_replaces_its_own_output_but_never_the_manifest(manifest, cli):
    before = Path(manifest).read_bytes()
    assert cli("features", manifest, "-o", manifest).code == 2
    assert Path(manifest).read_bytes() == before
    assert [cli("features", manifest, "-o", "f.csv").code for _ in range(2)] == [0, 0]
