"""The digest of data that a signature quotes."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def digest_of(*frames: pd.DataFrame) -> str:
    """Give a SHA-256 of every cell, whatever the order of rows and columns or the types of numbers."""
    digest = hashlib.sha256()
    for frame in frames:
        columns = []
        for name in sorted(frame.columns):
            codes, distinct = _coded(frame[name])
            digest.update(f"{name}:{len(codes)}:{len(distinct)}:".encode() + distinct)
            columns.append(codes)
        rows = np.ascontiguousarray(np.column_stack(columns), dtype=">u4")
        digest.update(np.sort(rows.view(f"S{rows.shape[1] * 4}").ravel()).tobytes())
    return digest.hexdigest()


def _coded(cells: "pd.Series[Any]") -> tuple[NDArray[np.intp], bytes]:
    """Give each cell as its rank among the distinct values, 0 if it is empty, and those values as bytes."""
    if pd.api.types.is_numeric_dtype(cells):
        codes, numbers = pd.factorize(cells.to_numpy(dtype=float, na_value=np.nan) + 0.0, sort=True)
        return codes + 1, np.asarray(numbers, dtype="<f8").tobytes()
    codes, texts = pd.factorize(cells.mask(cells == ""), sort=True)
    return codes + 1, "".join(f"{len(text)}:{text}" for text in texts.astype(str).tolist()).encode()
