"""Regenerate docs/report.png from experiments.db.example. It needs playwright and Chromium."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import avp

ROOT = Path(__file__).parents[1]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Hides all but the comparison and the figures of one run, so that they fit one small picture.
BRIEF = """
    h1, h1 + p, body > h2, .block .row, section[id]:not(#run-4), #run-4 > :nth-child(3),
    #run-4 > :nth-child(n + 5) { display: none }
    body { padding-block: 0 }
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = avp.write_report(
            Path(folder, "report.html"), "1-4", db=ROOT / "experiments.db.example"
        )
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1200, "height": 600}, offline=True)
        page.goto(report.file.as_uri())
        page.add_style_tag(content=BRIEF)
        page.screenshot(path=ROOT / "docs/report.png", full_page=True)


if __name__ == "__main__":
    main()
