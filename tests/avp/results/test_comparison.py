import csv
import io
import re

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len
from tests.stored_runs import HOSTILE, log, make_clips, make_record

import avp
from avp.store import Store

JSON = ("--format", "json")


def words(text):
    return " ".join(text.split())


def ids(cli, *arguments):
    return [row["id"] for row in cli("compare", *arguments, *JSON).json]


def test_only_the_settings_that_differ_are_shown(db, cli):
    log(db, "a", {"seed": 0, "fusion": "feature"})
    log(db, "b", {"seed": 0, "fusion": "prediction", "prediction.w": 0.5})
    first, second = cli("compare", "--db", db, *JSON).json
    assert second["differing"] == {"fusion": "prediction"}
    out = cli("compare", "--db", db).out
    assert f"{first['metrics']['uar']:.3f} ±{first['spread']['uar']:.3f}" in out
    assert ("normalize train" in out, "seed" in out, "prediction.w" in out) == (True, False, False)


def test_runs_on_other_data_folds_or_normalisation_are_kept_apart_and_untested(cli):
    log(), log(data_hash="other", folds_hash="x"), log(None, "run", {"seed": 1}, folds_hash="y")
    log(settings={"normalize": "subject"}), log()
    rows = cli("compare", "--baseline", 1, *JSON).json
    assert [(row["id"], row["block"], bool(row["paired"])) for row in rows] == [
        *((1, 1, False), (5, 1, True), (2, 2, False), (3, 3, False), (4, 4, False))
    ]
    reasons = re.findall(r"Kept apart from table 1: different (.*?)\.", words(cli("compare").out))
    changed = "data (the same name, but other clips, labels or files)"
    assert reasons == [changed, "folds (seed 1)", "normalisation"]
    assert "want of a comparable baseline" in cli("compare", 2, "--baseline", 1).out


def test_a_baseline_gives_corrected_paired_differences(db, cli):
    clips = make_clips(subjects=12, each=20)
    for skill in (0.5, 3, 0.5):
        log(db, clips=clips, trial={"skill": skill})
    base, better, same = cli("compare", "--baseline", 1, "--db", db, *JSON).json
    test = better["paired"]
    assert test["difference"] == pytest.approx(better["metrics"]["uar"] - base["metrics"]["uar"])
    assert 0 < test["interval"][0] < test["difference"] < test["interval"][1]
    assert test["p"] == pytest.approx(2 * test["p_uncorrected"]) == pytest.approx(4 / 2**12)
    assert (test["unit"], test["units"]) == ("subjects", 12)
    assert same["paired"]["interval"][0] < 0 < same["paired"]["interval"][1]
    top = cli("compare", "--baseline", 1, "--top", 1, "--db", db, *JSON).json
    assert [row["paired"] for row in top] == [test, None]
    assert "Corrected for 2 comparisons" in words(cli("compare", "--baseline", 1, "--db", db).out)


def test_without_subjects_it_says_that_clips_are_resampled(cli):
    for _ in range(2):
        log(clips=make_clips(subjects=0, each=40), subject_independent=False)
    assert "resamples 40 clips" in words(cli("compare", "--baseline", 1).out)


def test_too_few_subjects_give_no_interval(cli):
    for _ in range(2):
        log(clips=make_clips(subjects=4))
    assert "too few subjects" in cli("compare", "--baseline", 1).out


def test_an_interval_that_cannot_be_corrected_is_marked(cli):
    for _ in range(3):
        log(clips=make_clips(subjects=6))
    out = cli("compare", "--baseline", 1).out
    assert (out.count("]*"), "* Not corrected" in out) == (2, True)


def test_a_name_is_the_baseline_of_each_block(cli):
    for data in "xy":
        log(name="plain", data_hash=data), log(name="new", data_hash=data)
    rows = cli("compare", "new", "--baseline", "plain", *JSON).json
    assert {row["id"]: row["paired"]["baseline"] for row in rows if row["paired"]} == {2: 1, 4: 3}


def test_a_name_that_covers_a_sweep_tests_like_against_like(cli):
    for name, budget in (("self", 10), ("self", 20), ("co", 10), ("co", 20), ("co", 30)):
        log(name=name, settings={"label_budget": budget})
    rows = cli("compare", "--baseline", "self", *JSON).json
    assert {row["id"]: row["paired"]["baseline"] for row in rows if row["paired"]} == {3: 1, 4: 2}
    out = words(cli("compare", "--baseline", "self").out)
    assert "self with the same label_budget" in out
    assert "comparable baseline: 5." in out


def test_a_run_is_tested_against_its_own_control(cli):
    log(trial={"parts": ["control"]})
    (row,) = cli("compare", "--baseline", "control", *JSON).json
    gain = row["metrics"]["uar"] - row["metrics"]["control.uar"]
    assert row["paired"]["difference"] == pytest.approx(gain)
    assert "control UAR" in cli("compare").out


def test_runs_that_tested_different_clips_are_paired_on_those_they_share(cli):
    log(trial={"tested": range(48), "skill": 50}, transductive=True)
    log(trial={"tested": range(6, 48), "skill": 50}, transductive=True)
    test = cli("compare", "--baseline", 1, *JSON).json[1]["paired"]
    assert (test["units"], test["same_clips"], test["difference"], test["p"]) == (7, False, 0, 1)


def test_choosing_sorting_and_cutting(cli):
    for skill, size in ((1, 30), (9, 4), (-2, 100)):
        log(name=f"size {size}", settings={"size": size}, trial={"skill": skill})
    assert ids(cli, "last", "1-2") == [3, 1, 2]
    assert ids(cli, "--where", "size > 5", "--where", "uar > 0.5") == [1]
    assert ids(cli, "--sort", "uar") == ids(cli, "--sort", "size") == [2, 1, 3]
    assert ids(cli, "--sort", "-uar") == [3, 1, 2]
    assert ids(cli, "--top", 1) == [2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--where", "fuson=x"], "Did you mean 'fusion'"),
        (["--metric", "UAR2"], "Unknown metric"),
        (["--sort", "acuracy"], "Did you mean 'accuracy'"),
        (["--pivot", "a,b,c"], "one setting, or two"),
        (["9" * 30], "Unknown run"),
        (["--baseline", "7"], "no run 7"),
        (["--baseline", "control"], "has a control"),
    ],
)
def test_a_wrong_call_is_explained(cli, arguments, message):
    log()
    called = cli("compare", *arguments)
    assert (called.code, called.out) == (2, "")
    assert message in called.err


def test_an_unfinished_run_shows_its_status_and_no_result(cli):
    log()
    with Store.open(write=True) as store:
        store.start_runs([make_record("cut")])
    assert re.search(r"2 +cut \(interrupted\)\n", cli("compare", "--baseline", 1).out)
    assert "is interrupted" in cli("compare", "--baseline", 2).err
    assert "--resume" in cli("show", 2).out


def test_a_sweep_pivots_without_averaging_runs(cli):
    for name, budget in (("co", 20), ("co", 100), ("self", 20), ("co", 20)):
        log(name=name, settings={"fusion": name, "label_budget": budget})
    uar = {row["id"]: row["metrics"]["uar"] for row in cli("compare", *JSON).json}
    rows = cli("compare", "--pivot", "label_budget", *JSON).json
    assert [(row["name"], row["label_budget=20"], row["label_budget=100"]) for row in rows] == [
        ("co", uar[4], uar[2]),
        ("self", uar[3], None),
    ]
    assert "newer run of the same settings: 1" in cli("compare", "--pivot", "label_budget").out


def test_a_cross_corpus_matrix_keeps_a_changed_corpus_apart(cli):
    for data, test, key in (("a", None, "1"), ("a", "b", "2"), ("b", "a", "3"), ("a", "b", "4")):
        settings = {"data": data, "test_data": test, "protocol": "cross" if test else "kfold"}
        log(settings=settings, data_hash=key, folds_hash=key, synthetic=key == "3")
    rows = cli("compare", "--pivot", "data,test_data", *JSON).json
    filled = [(r["block"], r["data"], bool(r["test_data=a"]), bool(r["test_data=b"])) for r in rows]
    assert filled == [(1, "a", True, True), (1, "b", True, False), (2, "a", False, True)]
    assert "(s) synthetic" in cli("compare", "--pivot", "data,test_data").out


@pytest.mark.parametrize("pivot", [[], ["--pivot", "fusion"]])
@pytest.mark.parametrize("kind", ["table", "csv", "markdown", "latex"])
def test_every_format_carries_the_marks(cli, kind, pivot):
    log(synthetic=True, subject_independent=False, transductive=True)
    out = words(cli("compare", *pivot, "--format", kind).out)
    if kind == "csv" and not pivot:
        assert "synthetic,subject_independent,transductive" in out
        assert "True,False,True" in out
    else:
        assert "synthetic, not subject-independent, transductive" in out


def test_wide_results_fit_80_columns_with_no_number_cut(cli):
    for index in range(12):
        settings = {"views": "mfcc,shape," * (index % 2 * 12), "budget": index, "w": index % 2}
        log(name="笑い声と話し声 " * 6 + "x" * 50, settings=settings)
    rows = cli("compare", *JSON).json
    for arguments in ([], ["--baseline", 1], ["--pivot", "budget"]):
        out = cli("compare", *arguments).out
        assert max(map(cell_len, out.splitlines())) <= 80
        assert all(f"{r['metrics']['uar']:.3f} ±{r['spread']['uar']:.3f}" in out for r in rows)


def test_markup_stays_text_in_every_format(cli):
    for name in HOSTILE:
        log(name=name, clips=make_clips(HOSTILE))
    shown = [name.replace("\x1b", "\\x1b") for name in HOSTILE]

    def output(kind):
        return cli("compare", "--metric", "f1.=SUM(1)", "--format", kind).out

    assert all(name in output("table") for name in shown)
    assert [row["name"] for row in cli("compare", *JSON).json] == list(HOSTILE)
    names = [row["name"] for row in csv.DictReader(io.StringIO(output("csv")))]
    assert names == [HOSTILE[0], HOSTILE[1], "'=SUM(1)", HOSTILE[3]]
    inline = [t.children for t in MarkdownIt().enable("table").parse(output("markdown"))]
    texts = [part[0].content for part in inline if part and [c.type for c in part] == ["text"]]
    assert set(shown) <= set(texts)
    assert r"\_50\%\$a\$ \& \textbackslash{}b\textbar{}\{c\} &" in output("latex")
    assert r"{[}bold{]}" in output("latex")


def test_the_python_api_prints_what_the_command_does(cli):
    log(), log()
    assert f"{avp.compare(baseline=1)}\n" == cli("compare", "--baseline", 1).out
