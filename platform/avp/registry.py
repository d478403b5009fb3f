"""Find the installed plugins and look up what they provide."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from importlib import metadata
from typing import Any, Literal, get_args

import pluggy

from avp import hooks
from avp.errors import InputError, unknown

Kind = Literal[
    "reader", "extractor", "transform", "predictor", "fusion", "protocol", "metric", "recipe",
    "command",
]  # fmt: skip
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Entry:
    """One thing that a plugin provides: a component class, a recipe's path or a command."""

    kind: Kind
    name: str
    value: Any
    package: str
    version: str


class Registry:
    """The plugins of the ``avp`` entry-point group. A broken one is recorded and passed over."""

    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("avp")
        self._manager.add_hookspecs(hooks)
        self._origins: dict[str, tuple[str, str]] = {}
        self._entries: dict[Kind, list[Entry]] = {}
        self.broken: dict[str, str] = {}
        """Why each plugin that could not be loaded failed."""
        self.modules = {"avp"}
        """The top-level modules of the loaded plugins."""

    def load_installed(self) -> None:
        """Load every entry point. pluggy's own loader drops those with a repeated name."""
        origin = functools.cache(lambda dist: (dist.name, dist.version))
        for point in metadata.entry_points(group="avp"):
            package, version = origin(point.dist)
            try:
                self.add(point.load(), package=package, version=version)
            except (Exception, SystemExit) as error:
                self.broken[f"{package} ({point.value})"] = _explain(error)

    def add(self, plugin: object, *, package: str, version: str = "") -> None:
        """Register a module or object whose functions are marked with ``avp.hookimpl``."""
        key = f"{package}#{len(self._origins)}"
        self._origins[key] = (package, version)
        self._manager.register(plugin, name=key)
        self._entries.clear()
        self.modules.add(getattr(plugin, "__name__", type(plugin).__module__).partition(".")[0])
        try:
            self._manager.check_pending()
        except pluggy.PluginValidationError:
            self._manager.unregister(name=key)
            raise

    def entries(self, kind: Kind) -> list[Entry]:
        """Everything of one kind, sorted by name, with any clashing names left in."""
        if kind not in self._entries:
            found: list[Entry] = []
            for hook in getattr(self._manager.hook, f"avp_{kind}s").get_hookimpls():
                package, version = self._origins[hook.plugin_name]
                try:
                    values = list(hook.function())
                    found += [Entry(kind, _name(kind, v), v, package, version) for v in values]
                except Exception as error:
                    self.broken[f"{package} (avp_{kind}s)"] = _explain(error)
            self._entries[kind] = sorted(found, key=lambda entry: entry.name)
        return self._entries[kind]

    def names(self, kind: Kind) -> list[str]:
        return list(dict.fromkeys(entry.name for entry in self.entries(kind)))

    def entry(self, kind: Kind, name: str) -> Entry:
        """The one provider of a name. Raises ``InputError`` if there is none, or several."""
        matches = [entry for entry in self.entries(kind) if entry.name == name]
        if len(matches) > 1:
            providers = " and ".join(f"{m.package} {m.version}".strip() for m in matches)
            raise InputError(
                f"The {kind} '{name}' is provided by both {providers}. Uninstall or rename one."
            )
        if not matches:
            raise InputError(f"{unknown(kind, name, self.names(kind))}{self.broken_report()}")
        return matches[0]

    def get(self, kind: Kind, name: str) -> Any:
        return self.entry(kind, name).value

    def broken_report(self) -> str:
        """A line for each broken plugin, to follow a message about a name that was not found."""
        return "".join(
            f"\nThe plugin {plugin} could not be loaded: {why}"
            for plugin, why in self.broken.items()
        )


@functools.cache
def installed() -> Registry:
    """The registry of this process's installed plugins."""
    registry = Registry()
    registry.load_installed()
    return registry


def _name(kind: Kind, value: Any) -> str:
    if kind == "recipe":
        return str(value.stem)
    if kind == "command":
        return str(value.__name__).strip("_").replace("_", "-")
    if getattr(value, "kind", None) != kind:
        raise TypeError(f"{value!r} is not a subclass of avp.{kind.title()}")
    return str(value.name)


def _explain(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name:
        return f"it needs the module '{error.name}'; install the package that provides it"
    return f"{type(error).__name__}: {error}"
