"""The contract of readers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from avp.clips import Corpus
from avp.contracts.component import Component


@dataclass(frozen=True)
class Reader(Component, ABC):
    """Turns a file or folder into clips. It reads no media."""

    kind: ClassVar[str] = "reader"
    priority: ClassVar[int] = 0
    """Of the readers that recognise a path, the one with the highest priority reads it."""
    needs_path: ClassVar[bool] = True
    """If false, the reader's bare name is a source, and what follows ``name:`` is any text."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        """Whether ``path``, which exists, looks like this reader's. Keep it quick."""
        return False

    @abstractmethod
    def read(self, location: str) -> Corpus:
        """Read what ``--data`` names, less any ``reader:`` prefix."""
