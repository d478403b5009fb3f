"""Array types, and storage for arrays that may not fit in memory."""

import math
import tempfile
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from avp.locations import cache_folder

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]

SPILL_BYTES = 128 * 2**20


def allocate(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """An uninitialised array; a large one is backed by a temporary file and can be paged out."""
    if math.prod(shape) * np.dtype(dtype).itemsize <= SPILL_BYTES:
        return np.empty(shape, dtype)
    # The system's temporary folder is often held in memory itself.
    with tempfile.TemporaryFile(dir=cache_folder()) as file:
        return np.asarray(np.memmap(file, dtype=dtype, mode="w+", shape=shape))
