"""The contracts of extractors and transforms."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

from avp.contracts.component import Component
from avp.contracts.state import State

if TYPE_CHECKING:
    from avp.arrays import Ints
    from avp.media import Media
    from avp.views import Rows, View

Normalization = Literal["train", "subject", "none"]


@dataclass(frozen=True)
class Extractor(Component, ABC):
    """Computes one view of a clip. It keeps no state, and its output is cached."""

    kind: ClassVar[str] = "extractor"
    version: ClassVar[int] = 1
    """Raise it whenever the output changes, so that cached features are not reused."""
    needs: ClassVar[tuple[str, ...]] = ("audio",)
    """The streams that it reads: ``audio``, ``face`` or both."""
    transforms: ClassVar[tuple[str, ...]] = ()
    """The transforms that its view goes through by default, before scaling."""
    uses_all_cores: ClassVar[bool] = False
    """If true, it runs in one process with every core, as a large model should."""

    @abstractmethod
    def extract(self, media: Media) -> Rows:
        """The features of one clip."""

    def extract_many(self, batch: Sequence[Media]) -> list[Rows]:
        """The features of several clips, each as ``extract`` would give it."""
        return [self.extract(media) for media in batch]

    def fingerprint(self) -> str:
        """Whatever else decides the output, such as a hash of a model's weights."""
        return ""

    def columns(self) -> list[str] | None:
        """The name of each dimension, for ``avp features``."""
        return None


class FittedTransform(State, ABC):
    """What a transform learned from a training fold."""

    @abstractmethod
    def apply(self, view: View, subjects: Ints) -> View:
        """Transform the clips. Only ``subject`` normalisation may let one affect another."""


@dataclass(frozen=True)
class Transform(Component, ABC):
    """Learns a mapping of one view from the training clips, without their labels."""

    kind: ClassVar[str] = "transform"

    @abstractmethod
    def fit(self, view: View, subjects: Ints, normalize: Normalization) -> FittedTransform: ...
