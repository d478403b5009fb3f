"""The contracts of protocols and metrics."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from avp.contracts.component import Component

if TYPE_CHECKING:
    from avp.arrays import Floats, Ints
    from avp.clips import Clip


@dataclass(frozen=True, eq=False)
class Split:
    """One fold, as positions in the clips that were split."""

    name: str
    train: Ints
    test: Ints


@dataclass(frozen=True)
class Protocol(Component, ABC):
    """Splits the labelled clips into folds. No clip is tested twice."""

    kind: ClassVar[str] = "protocol"
    transductive: ClassVar[bool] = False
    """If true, the training clips whose labels the budget hides are the ones tested."""

    @abstractmethod
    def split(self, clips: Sequence[Clip], seed: int) -> list[Split]: ...


@dataclass(frozen=True, eq=False)
class Outcome:
    """The tested clips of one repeat, pooled over its folds."""

    classes: Sequence[str]
    truth: Ints
    scores: Floats
    """``(clips, classes)``, each row summing to 1."""
    confusion: Ints
    """Counts, with a row for each true class and a column for each predicted one."""


@dataclass(frozen=True)
class Metric(Component, ABC):
    """Measures an outcome."""

    kind: ClassVar[str] = "metric"

    @abstractmethod
    def measure(self, outcome: Outcome) -> Mapping[str, float]:
        """Values by name: ``name`` itself and any ``name.<class>``. Leave out undefined ones."""
