"""The errors that reach users, and the wording that they share."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class AvpError(Exception):
    """A failure with a message written for the user. The command line exits with 1."""


class InputError(AvpError, ValueError):
    """A wrong call or bad input. The command line exits with 2."""


class BadFileError(InputError):
    """One file cannot be used. ``--skip-bad`` leaves out the clips that need it."""

    def __init__(self, path: object, cause: str) -> None:
        super().__init__(str(path), cause)
        self.path = str(path)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class NoFaceError(BadFileError):
    """A file is sound, but shows no face in the span that was asked for."""


def unknown(what: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among ``valid``, with the nearest one that is."""
    names = sorted(set(valid))
    nearest = difflib.get_close_matches(name, names, n=1, cutoff=0.5)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    choices = f" Choose from: {listing(names, 24)}." if names else ""
    return InputError(f"Unknown {what} '{name}'.{hint}{choices}")


def listing(names: Iterable[object], most: int = 8) -> str:
    """The first ``most`` names, comma-separated, with a count of the rest."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def require(module: str, *, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs the '{extra}' extra ({error}). "
            f'In the avp source folder, run: pip install ".[{extra}]"'
        ) from error
