"""The feature cache: rows of float16, each for a box in a picture, in files that only grow."""

import hashlib
import math
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from generators.examples import Box, Example
from generators.locks import locked
from generators.observer import Observer

KEY_BYTES = 16


def key_of(example: Example, box: Box) -> bytes:
    named = (example.picture, example.width, example.height, *map(float, box))
    return hashlib.blake2b(repr(named).encode(), digest_size=KEY_BYTES).digest()


class Store:
    """A row counts once its key is written, which is after the row is safely on disk."""

    def __init__(self, folder: Path, shape: tuple[int, ...]) -> None:
        self._folder, self._shape = folder, shape
        self._keys, self._rows = folder / "keys", folder / "rows.f16"
        self._row_bytes = 2 * math.prod(shape)
        self._places: dict[bytes, int] = {}
        if self._keys.exists():
            with locked(folder, Observer()):
                self._catch_up()

    def __contains__(self, key: bytes) -> bool:
        return key in self._places

    def add(self, keys: Sequence[bytes], rows: NDArray[np.floating]) -> None:
        with locked(self._folder, Observer()):
            self._catch_up()
            fresh = {key: index for index, key in enumerate(keys) if key not in self._places}
            _append(self._rows, rows[list(fresh.values())].astype("<f2").tobytes())
            _append(self._keys, b"".join(fresh))
            self._catch_up()

    def read(self, keys: Sequence[bytes]) -> NDArray[np.float16]:
        # Mapped afresh each time, so that pages once read do not stay in this process's memory.
        rows = np.memmap(self._rows, "<f2", "r", shape=(len(self._places), *self._shape))
        return np.asarray(rows[[self._places[key] for key in keys]])

    def _catch_up(self) -> None:
        """Learn what other processes added, and cut off what a killed one left half written."""
        with self._keys.open("a+b") as keys, self._rows.open("ab") as rows:
            count = min(keys.tell() // KEY_BYTES, rows.tell() // self._row_bytes)
            for file, size in ((keys, KEY_BYTES), (rows, self._row_bytes)):
                if file.tell() != count * size:
                    file.truncate(count * size)
            keys.seek(len(self._places) * KEY_BYTES)
            for place in range(len(self._places), count):
                self._places[keys.read(KEY_BYTES)] = place


def _append(path: Path, content: bytes) -> None:
    with path.open("ab") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
