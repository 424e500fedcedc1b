"""Random numbers that are a function of a seed and a place, so that no batch or device can shift them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_STRIDE = 0x9E3779B97F4A7C15
_BITS = 24  # all that float32 holds, so that no number rounds up to 1


def streams(seeds: Sequence[int], n: int) -> NDArray[np.uint64]:
    """A key [B * n] for each member of each target's set."""
    keys = _mix(np.array(seeds, dtype=np.uint64))
    return _mix(keys[:, None] + np.arange(1, n + 1, dtype=np.uint64) * np.uint64(_STRIDE)).ravel()


def uniforms(keys: NDArray[np.uint64], time: int, attempt: int) -> NDArray[np.float32]:
    """A number in [0, 1) for each key."""
    counter = (attempt << 32) + time + 1
    bits = _mix(keys + np.uint64(counter * _STRIDE % 2**64)) >> np.uint64(64 - _BITS)
    return bits.astype(np.float32) / np.float32(2**_BITS)


def _mix(x: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's output function."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))
