"""Save a tree of states as a zip of JSON and arrays, and load it without running its code.

``state.json`` holds the tree. JSON's own values and lists stand for themselves, and every object
has a ``type`` that says what else it stands for. Arrays and estimators are members of their own.
"""

from __future__ import annotations

import contextlib
import dataclasses
import io
import json
import math
import os
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import IO, Any

import numpy as np

from avp.contracts.component import Component
from avp.contracts.features import Extractor
from avp.contracts.learning import Predictor
from avp.contracts.state import State
from avp.deployment.trust import check_unpacked_size, find_class, package_of, trusted_types
from avp.errors import BadFileError, InputError, listing
from avp.locations import replacing
from avp.stock_predictor import StockPredictor
from avp.version import __version__

FORMAT = 1
MOST_DEPTH = 64
MOST_JSON_BYTES = 64 * 2**20
INDEX = "state.json"

File = str | os.PathLike[str] | IO[bytes]


@dataclass(frozen=True)
class UnloadedPredictor(Predictor):
    """Stands for a stock predictor, whose import path a file must not get to choose."""

    name = "unloaded"
    path: str = ""


def save_state(value: object, file: File) -> None:
    """Write ``value``. Raises ``InputError`` if some part of it could not be loaded again."""
    with contextlib.ExitStack() as stack:
        if isinstance(file, str | os.PathLike):
            file = stack.enter_context(replacing(Path(file)))
        writer = _Writer(stack.enter_context(zipfile.ZipFile(file, "w")))
        try:
            tree = writer.encode(value, 0)
            index = {"format": FORMAT, "avp": __version__, "plugins": writer.plugins, "tree": tree}
            writer.add(INDEX, json.dumps(index, allow_nan=False).encode())
            _check_sizes(writer.archive)
        except InputError as error:
            raise InputError(f"The model cannot be saved: {error}.") from None


def load_state(file: File) -> Any:
    """What ``save_state`` wrote. Raises ``BadFileError`` for a file that cannot be used."""
    name = file if isinstance(file, str | os.PathLike) else getattr(file, "name", "the model")
    try:
        with zipfile.ZipFile(file) as archive:
            if INDEX not in archive.namelist():
                raise zipfile.BadZipFile
            _check_sizes(archive)
            index = json.loads(archive.read(INDEX))
            if index["format"] > FORMAT:
                raise InputError(
                    f"it has model format {index['format']}, from avp {index['avp']}, and avp "
                    f"{__version__} reads up to format {FORMAT}. Upgrade avp"
                )
            return _Reader(archive, index["plugins"]).decode(index["tree"], 0)
    except InputError as error:
        raise BadFileError(name, str(error)) from None
    except zipfile.BadZipFile:
        raise BadFileError(name, "it is not an avp model, or is truncated or damaged") from None
    except Exception as error:  # A damaged tree can fail in any way at all.
        cause = getattr(error, "strerror", None) or f"it is damaged ({error!r})"
        raise BadFileError(name, cause) from error


def _check_sizes(archive: zipfile.ZipFile) -> None:
    check_unpacked_size(archive)
    if archive.getinfo(INDEX).file_size > MOST_JSON_BYTES:
        raise InputError(f"its JSON is over the limit of {MOST_JSON_BYTES // 2**20} MB")


def _deeper(depth: int) -> int:
    if depth >= MOST_DEPTH:
        raise InputError(f"it is nested deeper than the limit of {MOST_DEPTH} levels")
    return depth + 1


class _Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.plugins: dict[str, str] = {}

    def add(self, name: str, content: bytes) -> str:
        # A bare ZipInfo has a fixed date, so that one model always gives the same bytes.
        self.archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
        return name

    def encode(self, value: Any, depth: int) -> Any:
        depth = _deeper(depth)
        if isinstance(value, np.ndarray | np.generic):
            if value.dtype.hasobject:
                raise InputError("it holds an array of Python objects")
            np.save(content := io.BytesIO(), value, allow_pickle=False)
            kind = "array" if isinstance(value, np.ndarray) else "scalar"
            return {"type": kind, "member": self._member("npy", content.getvalue())}
        if isinstance(value, float) and not math.isfinite(value):
            return {"type": "float", "text": repr(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if type(value) in (list, tuple):
            items = [self.encode(item, depth) for item in value]
            return items if isinstance(value, list) else {"type": "tuple", "items": items}
        if isinstance(value, Component):
            return self._component(value, depth)
        if isinstance(value, State):
            held: Any = object.__getstate__(value)
            own, slots = held if isinstance(held, tuple) else (held, {})
            attributes = self._entries({**(own or {}), **slots}, depth)
            return {"type": "state", **self._class(type(value), State), "entries": attributes}
        if isinstance(value, Mapping):
            return {"type": "dict", "entries": self._entries(value, depth)}
        if hasattr(value, "get_params"):
            return self._estimator(value)
        raise InputError(f"it holds a {type(value).__qualname__}, which is not an avp.State")

    def _member(self, suffix: str, content: bytes) -> str:
        return self.add(f"{len(self.archive.filelist)}.{suffix}", content)

    def _entries(self, entries: Mapping[Any, Any], depth: int) -> dict[str, Any]:
        if not all(isinstance(key, str) for key in entries):
            raise InputError("it holds a dict whose keys are not text")
        return {key: self.encode(value, depth) for key, value in entries.items()}

    def _class(self, cls: type, base: type) -> dict[str, str]:
        find_class(cls.__module__, cls.__qualname__, base)
        if (root := cls.__module__.partition(".")[0]) not in ("avp", *self.plugins):
            self.plugins[root] = package_of(root)
        return {"module": cls.__module__, "class": cls.__qualname__}

    def _component(self, component: Component, depth: int) -> dict[str, Any]:
        if isinstance(component, StockPredictor):
            component = UnloadedPredictor(component.name)
        node: dict[str, Any] = {"type": "component", **self._class(type(component), Component)}
        if isinstance(component, Extractor):
            node |= {"version": component.version, "fingerprint": component.fingerprint()}
        return node | {"entries": self._entries(component.settings(), depth)}

    def _estimator(self, estimator: object) -> dict[str, Any]:
        import skops.io

        try:
            content = skops.io.dumps(estimator)
        except TypeError as error:
            raise InputError(f"skops cannot store {type(estimator).__name__} ({error})") from None
        trusted_types(content)
        version = metadata.version("scikit-learn")
        return {"type": "estimator", "member": self._member("skops", content), "version": version}


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, plugins: Mapping[str, str]) -> None:
        self._archive, self._plugins = archive, plugins
        self._unread = set(archive.namelist())

    def decode(self, node: Any, depth: int) -> Any:
        depth = _deeper(depth)
        if isinstance(node, list):
            return [self.decode(item, depth) for item in node]
        if not isinstance(node, dict):
            return node
        entries = {key: self.decode(item, depth) for key, item in node.get("entries", {}).items()}
        match node["type"]:
            case "array" | "scalar":
                with self._member(node) as member:
                    array = np.lib.format.read_array(member, allow_pickle=False)
                return array if node["type"] == "array" else array[()]
            case "float":
                return float(node["text"])
            case "tuple":
                return tuple(self.decode(item, depth) for item in node["items"])
            case "dict":
                return entries
            case "state":
                return self._state(node, entries)
            case "component":
                return self._component(node, entries)
            case "estimator":
                return self._estimator(node)
        raise ValueError(f"unknown type {node['type']}")

    def _member(self, node: Mapping[str, Any]) -> IO[bytes]:
        # Each is read once, so that the limit on the file's size bounds memory too.
        self._unread.remove(node["member"])
        return self._archive.open(node["member"])

    def _class(self, node: Mapping[str, Any], base: type) -> Any:
        package = self._plugins.get(node["module"].partition(".")[0], "")
        return find_class(node["module"], node["class"], base, package)

    def _state(self, node: Mapping[str, Any], attributes: Mapping[str, Any]) -> Any:
        state = object.__new__(self._class(node, State))
        for name, value in attributes.items():
            if name.startswith("__"):
                raise ValueError(f"the attribute {name}")
            object.__setattr__(state, name, value)
        # A field that a later version adds needs a default, which its class then supplies.
        fields = dataclasses.fields(state) if dataclasses.is_dataclass(state) else ()
        if lacking := [f.name for f in fields if f.init and not hasattr(state, f.name)]:
            raise InputError(
                f"its {node['class']} lacks {listing(lacking)}, which the installed "
                f"{node['module']} needs. Train the model again"
            )
        return state

    def _component(self, node: Mapping[str, Any], settings: Mapping[str, Any]) -> Any:
        cls = self._class(node, Component)
        if issubclass(cls, StockPredictor):
            raise ValueError("a stock predictor")
        component = cls.configure(settings)
        if isinstance(component, Extractor):
            if node["version"] != component.version:
                change = f"was version {node['version']} and is now version {component.version}"
            elif node["fingerprint"] != component.fingerprint():
                change = "had other weights or files than it has now"
            else:
                return component
            raise InputError(f"its extractor '{component.name}' {change}. Train the model again")
        return component

    def _estimator(self, node: Mapping[str, Any]) -> Any:
        import skops.io

        if node["version"] != (here := metadata.version("scikit-learn")):
            raise InputError(
                f"it holds an estimator of scikit-learn {node['version']}, and {here} is "
                "installed. Install that version, or train the model again"
            )
        with self._member(node) as member:
            content = member.read()
        return skops.io.loads(content, trusted=trusted_types(content))
