"""Assemble the commands, and turn errors into messages and exit codes."""

import importlib
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from avp.cli.terminal import warn
from avp.errors import AvpError, InputError
from avp.version import __version__

# Each is a module of this package whose `command` is a function, or a Typer for a group.
COMMANDS = (
    "run",
    "compare",
    "show",
    "report",
    "rerun",
    "delete",
    "train",
    "predict",
    "spot",
    "annotate",
    "check",
    "features",
    "cache",
    "recipes",
    "plugins",
)


def build_app(arguments: Sequence[str]) -> typer.Typer:
    """The application, with only the built-in command that ``arguments`` call, if they call one."""
    app = typer.Typer(
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    called = [name for name in arguments[:1] if name in COMMANDS]
    for name in called or COMMANDS:
        command = importlib.import_module(f"avp.cli.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    if not called:
        _add_plugin_commands(app, arguments)
    return app


def execute(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit code."""
    try:
        build_app(arguments)(list(arguments), prog_name="avp")
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except AvpError as error:
        warn(str(error), label="Error")
        return 2 if isinstance(error, InputError) else 1
    except OSError as error:
        if os.environ.get("AVP_DEBUG"):
            raise
        place = f"{error.filename}: " if error.filename else ""
        warn(f"{place}{error.strerror or error}", label="Error")
        wrong_path = (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError)
        return 2 if isinstance(error, wrong_path) else 1
    return 0


def _add_plugin_commands(app: typer.Typer, arguments: Sequence[str]) -> None:
    from avp.registry import installed

    registry = installed()
    for entry in registry.entries("command"):
        if entry.name in COMMANDS:
            warn(f"The command '{entry.name}' of {entry.package} is ignored: avp has its own.")
            continue
        # Looking a name up again raises the error for two providers, but only if it is called.
        function = registry.get("command", entry.name) if entry.name in arguments else entry.value
        app.command(entry.name)(function)
    for plugin, why in registry.broken.items():
        warn(f"The plugin {plugin} could not be loaded: {why}")


def _show_version(wanted: bool) -> None:
    if wanted:
        sys.stdout.write(f"avp {__version__}\n")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Classify vocal behaviour from audio and faces, and compare the results.

    Start with 'avp run --fusion prediction', then 'avp compare'.
    """
