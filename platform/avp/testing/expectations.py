"""A check, and the comparisons that checks are made of."""

import contextlib
import dataclasses
import io
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from avp.deployment.archive import load_state, save_state

T = TypeVar("T")

# Float32 sums differ by about this much when the same rows are processed in another batch.
ROUNDING = 1e-4


class ConformanceError(AssertionError):
    """A component breaks its contract."""


@dataclass(frozen=True)
class Check:
    """One test of one component. Calling it raises ``ConformanceError`` if it fails."""

    subject: str
    name: str
    _run: Callable[[], None] = dataclasses.field(repr=False)

    def __call__(self) -> None:
        try:
            self._run()
        except ConformanceError as error:
            raise ConformanceError(f"{self}: {error}") from None
        except Exception as error:
            raise ConformanceError(f"{self}: it raised {type(error).__name__}: {error}") from error

    def __str__(self) -> str:
        return f"{self.subject}:{self.name}"


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise ConformanceError(otherwise)


def expect_same(first: object, second: object, otherwise: str, tolerance: float = 0.0) -> None:
    """Compare arrays, or any nesting of them in rows, views, scores, lists and dictionaries."""
    left, right = _leaves(first), _leaves(second)
    expect(left.keys() == right.keys(), otherwise)
    for key, a in left.items():
        b = right[key]
        expect(a.shape == b.shape and np.allclose(a, b, tolerance, tolerance, True), otherwise)


@contextlib.contextmanager
def left_unchanged(inputs: object) -> Iterator[None]:
    """Fail if the block writes to ``inputs``, which avp shares between components."""
    before = {key: array.copy() for key, array in _leaves(inputs).items()}
    yield
    after = _leaves(inputs)
    expect_same(before, after, "it writes to its input, which other components also read")


def reloaded(value: T) -> T:
    """``value`` after a trip through a model file."""
    save_state(value, file := io.BytesIO())
    file.seek(0)
    loaded: T = load_state(file)
    return loaded


def _leaves(value: Any, path: str = "") -> dict[str, np.typing.NDArray[Any]]:
    if dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, list | tuple):
        value = dict(enumerate(value))
    if isinstance(value, Mapping):
        parts = (_leaves(item, f"{path}/{key}") for key, item in value.items())
        return {key: leaf for part in parts for key, leaf in part.items()}
    return {} if value is None else {path: np.asarray(value)}
