import base64
import io
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
from tests.stored_runs import HOSTILE, log, make_clips, make_record

import avp
from avp.store import Store

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def opened(browser):
    """Open a report offline. It must log nothing, fetch nothing and draw every image."""
    page = browser.new_page(offline=True)

    def open_report(path):
        address, problems = Path(path).absolute().as_uri(), []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda problem: problems.append(problem))
        own = ("data:", address)
        page.on("request", lambda asked: asked.url.startswith(own) or problems.append(asked))
        page.goto(address)
        assert problems == []
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        return page

    yield open_report
    page.close()


def figure_names(page):
    return set(page.eval_on_selector_all("figure", "all => all.map(figure => figure.id)"))


def texts(svg):
    return [node.text for node in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")]


def log_with_recording():
    """Each clip is the tone in the middle of a recording that is otherwise a constant."""
    sound = np.full(48000, 0.9)
    sound[16000:32000] = 0.2 * np.sin(np.arange(16000) / 5)
    soundfile.write("talk.wav", sound, 16000)
    clips = make_clips(media=str(Path("talk.wav").absolute()))
    log(clips=[clip._replace(start=1.0, end=2.0) for clip in clips], trial={"skill": 0})


def test_labels_holding_markup_stay_text_in_the_page_and_its_figures(opened, cli):
    for name in HOSTILE[:2]:
        log(name=name, clips=make_clips(HOSTILE, each=4), synthetic=True, trial={"skill": 3})
    written = cli("report", "-o", "out/r.html", "--figures", "figures", "--format", "json").json
    page = opened("out/r.html")
    shown = {name.replace("\x1b", "\\x1b") for name in HOSTILE}
    assert page.locator("script").count() == 0
    assert shown <= set(page.locator("td").all_inner_texts())
    assert shown <= set(texts("figures/run-1-adopted.svg"))
    assert {Path(path).stem for path in written["figures"]} == figure_names(page)
    for svg in Path("figures").glob("*.svg"):
        assert any("synthetic" in text for text in texts(svg))
        assert svg.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_a_sweep_of_label_budgets_is_drawn_with_its_control(opened):
    for budget in (10, 20):
        log(name="co", settings={"label_budget": budget}, trial={"parts": ["control"], "skill": 9})
    avp.write_report("r.html")
    page = opened("r.html")
    assert {"table-1-label-budget", "table-1-intervals"} <= figure_names(page)
    assert "less that of its own control" in page.inner_text(".block")


def test_audio_is_embedded_only_on_request_and_only_the_clips_span(opened):
    log_with_recording()
    avp.write_report("quiet.html")
    assert "data:audio" not in Path("quiet.html").read_text(encoding="utf-8")
    avp.write_report("loud.html", audio=True)
    page = opened("loud.html")
    page.wait_for_function("() => document.querySelector('audio').duration === 1")
    source = page.locator("audio").first.get_attribute("src")
    sound, _ = soundfile.read(io.BytesIO(base64.b64decode(source.partition(",")[2])))
    assert np.abs(sound).max() == pytest.approx(0.2, abs=0.01)


def test_a_recording_that_is_gone_costs_only_its_player(cli):
    log_with_recording()
    Path("talk.wav").unlink()
    called = cli("report", "--audio")
    assert (called.code, Path("report.html").exists()) == (0, True)
    assert re.search(r"No audio for clip clip\d+: .*talk\.wav", called.err)


@pytest.mark.parametrize("name", ["runs.html", "manifest.csv"])
def test_the_report_overwrites_neither_the_database_nor_an_input(cli, name):
    log("runs.html")
    Path("manifest.csv").write_text("audio,label\n")
    before = Path(name).read_bytes()
    assert cli("report", "--db", "runs.html", "-o", name).code == 2
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ("3-4", {"table-1-intervals", "run-4-confusion", "run-4-weight-curve", "run-4-error-1"}),
        ("co-training", {"table-1-label-budget", "run-9-view-weights", "run-9-subjects"}),
    ],
)
def test_both_papers_recipes_render(opened, pytestconfig, runs, expected):
    shutil.copy(pytestconfig.rootpath / "experiments.db.example", "experiments.db")
    avp.write_report("r.html", runs)
    assert expected <= figure_names(opened("r.html"))


def test_a_metric_with_no_paired_test_still_gets_a_report(cli):
    with Store.open(write=True) as store:
        for _ in range(2):
            (run,) = store.start_runs([make_record()])
            store.finish_run(run, [{"kappa": 0.4321}])
    called = cli("report", "--metric", "kappa")
    assert (called.code, "no paired test for 'kappa'" in called.err) == (0, True)
    assert "0.432" in Path("report.html").read_text(encoding="utf-8")
