"""The manual works as written.

Each page's ``sh``, ``console`` and ``python`` blocks run in order, in a copy of the project and a
virtual environment of the page's own. The shell's folder and variables carry over, and so do
Python's until the next shell block. In a ``console`` block only lines after ``$`` run, and one
whose output starts with ``Error:`` must fail. A comment on the line before a block changes this:

    <!-- not run: REASON -->    it needs real data, a server, the network or a long time
    <!-- file: NAME -->         the block is written to that file
    <!-- first: COMMAND -->     this runs before it, for a step that the page gives in words

A page is refused, and not run, if a block to run names a server. Every ``avp`` command, flag and
Python name must exist, whether or not it is run.
"""

import itertools
import re
import shlex
import shutil
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import pytest
import typer
from markdown_it import MarkdownIt
from tests.environments import ROOT, Environment

import avp
from avp import hooks
from avp.cli.app import build_app
from avp.registry import installed
from avp.testing.suites import SUITES

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("examples/*/README.md")]
HOOKS = [name for name in vars(hooks) if name.startswith("avp_")]
SHELLS = ("sh", "bash", "shell", "console")
# Without the Makefile and the tests, no page can start this suite again.
COPIED = ("platform", "plugins", "migrations", "examples", "scripts")
COPIED_FILES = ("pyproject.toml", "constraints.txt", "README.md", "experiments.db.example")
SERVER = re.compile(r"\b(?!sqlite|file)\w+://\S+|--scheduler \S+|scheduler=\S+")
PREAMBLE = 'set -ex\navp() { python -m avp "$@"; }\n' + "".join(
    f'{tool}() {{ python -m {tool} "$@"; }}\n' for tool in ("pip", "pytest")
)
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda p: p.relative_to(ROOT).as_posix())


class Block(NamedTuple):
    language: str
    text: str
    skipped: bool
    file: str | None


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    for before, token in itertools.pairwise(parse(page)):
        if token.type == "fence":
            comment = before.content if before.type == "html_block" else ""
            for command in re.findall(r"<!-- first: (.+?) -->", comment):
                yield Block("sh", command, False, None)
            file = re.search(r"<!-- file: (\S+) -->", comment)
            skipped = bool(re.search(r"<!-- not run: \S", comment))
            yield Block(token.info.strip(), token.content, skipped, file and file[1])


def inline(page, *kinds):
    return [child for token in parse(page) for child in token.children or () if child.type in kinds]


def shell_lines(block):
    text = block.text.replace("\\\n", " ")
    if block.language != "console":
        return text.splitlines()
    return [
        f"if {line[2:]}\nthen exit 1; fi" if after.startswith("Error:") else line[2:]
        for line, after in itertools.pairwise([*text.splitlines(), ""])
        if line.startswith("$ ")
    ]


def script(page):
    """One bash script for the page; empty if it has nothing to run."""
    run = [
        b for b in blocks(page) if not b.skipped and (b.file or b.language in (*SHELLS, "python"))
    ]
    lines = []
    for is_python, group in itertools.groupby(run, lambda b: b.language == "python" and not b.file):
        if is_python:
            lines.append(f"python -c {shlex.quote(''.join(block.text for block in group))}")
            continue
        for block in group:
            write = f"printf %s {shlex.quote(block.text)} > {block.file}"
            lines += [write] if block.file else shell_lines(block)
    return "\n".join(lines)


def run_page(page, folder):
    if not (bash := shutil.which("bash")):
        pytest.skip("needs bash")
    assert not SERVER.findall(script(page)), "mark the block that names a server as not run"
    project = folder / "project"
    for name in COPIED:
        shutil.copytree(ROOT / name, project / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in COPIED_FILES:
        shutil.copy(ROOT / name, project)
    return Environment(folder / "venv").call(bash, "-c", PREAMBLE + script(page), cwd=project)


def unknown_commands(page):
    """The commands and flags that are only quoted, and that avp does not have."""
    root = typer.main.get_command(build_app([]))
    lines = [code.content for code in inline(page, "code_inline")]
    lines += [line for b in blocks(page) if b.language in SHELLS for line in shell_lines(b)]
    # A plugin's command exists only once the page has installed it, and is then really run.
    proven = set(re.findall(r"^avp ([a-z][\w-]*)", script(page), re.MULTILINE))
    for call in re.findall(r"(?:^|[\s/])avp +([^|;&#\n]*)", "\n".join(lines)):
        command, words = root, re.sub(r"\"[^\"]*\"|'[^']*'", "TEXT", call).split()
        while words and hasattr(command, "commands") and re.fullmatch(r"[a-z][\w-]*", words[0]):
            if (command := command.commands.get(name := words.pop(0))) is None:
                yield from [] if name in proven else [name]
                break
        else:
            valid = {
                "--help",
                "-h",
                *(o for p in command.params for o in p.opts + p.secondary_opts),
            }
            flags = re.findall(r"(?<![^\s\[])(--[a-z][\w-]*|-[a-z]\b)", " ".join(words))
            yield from (f"{command.name} {flag}" for flag in flags if flag not in valid)


def dead_links(page):
    for link in inline(page, "link_open", "image"):
        target = urlsplit(link.attrs.get("href") or link.attrs["src"])
        file = page.parent / unquote(target.path) if target.path else page
        if not target.scheme and not (
            file.exists() and (not target.fragment or target.fragment in anchors(file))
        ):
            yield target.geturl()


def anchors(page):
    titles = (b.content for a, b in itertools.pairwise(parse(page)) if a.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize(
    "page", [p for p in PAGES if script(p)], ids=lambda page: page.relative_to(ROOT).as_posix()
)
def test_the_commands_and_code_run(page, tmp_path):
    called = run_page(page, tmp_path)
    assert called.code == 0, called.err[-3000:]


@every_page
def test_every_command_flag_and_make_target_exists(page):
    assert not list(unknown_commands(page))
    quoted = [code.content for code in inline(page, "code_inline")] + [b.text for b in blocks(page)]
    targets = re.findall(r"^(?:\$ )?(?:\w+=\S+ )*make ([a-z-]+)", "\n".join(quoted), re.MULTILINE)
    makefile = (ROOT / "Makefile").read_text(encoding="utf-8")
    assert not [target for target in targets if f"\n{target}:" not in makefile]


@every_page
def test_every_python_name_exists(page):
    named = set(re.findall(r"(?<![\w./-])avp\.([A-Za-z_]\w*)", page.read_text(encoding="utf-8")))
    modules = {path.stem for path in Path(avp.__file__).parent.iterdir()}
    assert not named - set(avp.__all__) - modules - {"git", "NAME"}


@every_page
def test_no_relative_link_is_dead(page):
    assert not list(dead_links(page))


@pytest.mark.parametrize("hook", HOOKS)
def test_every_hook_is_documented_and_tested(hook):
    assert f"| `{hook}` |" in (ROOT / "docs/plugins.md").read_text(encoding="utf-8")
    assert f"def test_{hook}(" in (ROOT / "tests/avp/test_hooks.py").read_text(encoding="utf-8")


def test_every_conformance_check_is_documented():
    quoted = {code.content for code in inline(ROOT / "docs/plugins.md", "code_inline")}
    components = [installed().entries(kind)[0].value for kind in SUITES]
    assert not {check.name for c in components for check in avp.testing.checks(c)} - quoted


def test_the_mistakes_of_a_page_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n[fine](#top) [gone](gone.md) [lost](#bottom) "
        "`avp runn` `avp plugins new X --knd y`\n\n"
        "<!-- not run: an example -->\n```sh\navp run --fusion a --fuzion b\nexit 3\n```\n"
        "<!-- file: n.txt -->\n```text\n7\n```\n"
        "```console\n$ avp show 1\nError: there are no runs\n```\n"
        "```python\nn = int(open('n.txt').read())\n```\n```python\nraise SystemExit(n)\n```\n"
    )
    assert list(dead_links(page)) == ["gone.md", "#bottom"]
    assert list(unknown_commands(page)) == ["runn", "new --knd", "run --fuzion"]
    assert run_page(page, tmp_path).code == 7


def test_a_page_that_would_reach_a_server_is_not_run(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# Top\n```sh\necho postgresql://127.0.0.1/avp > ../ran\n```\n")
    with pytest.raises(AssertionError, match="names a server"):
        run_page(page, tmp_path)
    assert not (tmp_path / "ran").exists()
