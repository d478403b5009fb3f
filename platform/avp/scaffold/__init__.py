"""Write a new plugin package, for ``avp plugins new``."""

import importlib.util
import keyword
import os
import re
from dataclasses import dataclass
from pathlib import Path

import jinja2

from avp.errors import InputError, unknown
from avp.registry import KINDS, installed
from avp.version import __version__

_NAME = re.compile(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*")
_MOST_LETTERS = 40
_TRY = {
    "reader": "avp check {name}:FOLDER",
    "extractor": "avp run --fusion feature --views {name}",
    "transform": "avp run --fusion feature --views mfcc --set transform.mfcc={name}",
    "predictor": "avp run --fusion prediction --predictor {name}",
    "fusion": "avp run --fusion {name}",
    "protocol": "avp run --protocol {name}",
    "metric": "avp run --format json",
    "recipe": "avp run {name}",
    "command": "avp {name} demo",
}


@dataclass(frozen=True)
class NewPlugin:
    """What was written."""

    name: str
    kind: str
    folder: Path
    files: list[Path]
    usage: str
    """A command that uses it, once it is installed."""


def new_plugin(
    name: str, kind: str = "extractor", parent: str | os.PathLike[str] = "."
) -> NewPlugin:
    """Write the package ``parent/name``, with one working component of that name and its tests.

    Raises ``InputError``, and writes nothing, if the folder exists or the name is taken.
    """
    folder = Path(parent, name)
    _check_name(name, kind, folder)
    # A command takes its name from a function, so it alone cannot keep an underscore.
    module = name.replace("-", "_")
    component = name.replace("_", "-") if kind == "command" else name
    source = f"src/{module}/{name}.toml" if kind == "recipe" else f"src/{module}/{kind}.py"
    templates = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"src/{module}/__init__.py": "hook.py",
        source: f"{kind}{Path(source).suffix}",
        f"tests/test_{module}.py": "test.py",
    }
    usage = _TRY[kind].format(name=component)
    jinja = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    jinja.globals |= {
        "name": name,
        "component": component,
        "module": module,
        "cls": module.title().replace("_", "") + kind.title(),
        "kind": kind,
        "usage": usage,
        "avp_version": __version__,
    }
    texts = {folder / f: jinja.get_template(f"{t}.jinja").render() for f, t in templates.items()}
    folder.mkdir(parents=True)
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return NewPlugin(name, kind, folder, list(texts), usage)


def _check_name(name: str, kind: str, folder: Path) -> None:
    if kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    module = name.replace("-", "_")
    if not _NAME.fullmatch(name) or keyword.iskeyword(module) or len(name) > _MOST_LETTERS:
        raise InputError(
            f"'{name}' cannot name a package. Use up to {_MOST_LETTERS} lower-case letters, digits "
            "and hyphens, starting with a letter, such as my-plugin."
        )
    if folder.exists():
        raise InputError(f"{folder} already exists. Choose another name, or move it away.")
    if importlib.util.find_spec(module) or name.replace("_", "-") == "avp-platform":
        raise InputError(f"A Python package named '{name}' is already installed. Choose another.")
    if name in installed().names(kind):
        raise InputError(
            f"There is already an installed {kind} named '{name}'. Choose another name."
        )
