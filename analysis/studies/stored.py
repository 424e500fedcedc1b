"""Reading many stored answers at once. Arrow does that with no Python object for each value."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
from numpy.typing import NDArray


def parsed(answers: "pd.Series[str]", types: Mapping[str, Any]) -> Any:
    """Read these keys of every answer's JSON into a table. A missing answer gives nulls."""
    lines = "\n".join([*answers.fillna("{}").tolist(), "{}"]).encode()
    schema = pyarrow.json.ParseOptions(pa.schema(types), unexpected_field_behavior="ignore")
    return pyarrow.json.read_json(BytesIO(lines), pyarrow.json.ReadOptions(use_threads=False), schema)[:-1]


def matrix(lists: Any, size: int) -> NDArray[np.float64]:
    """Give a row for each list of `size` numbers, and NaN for one that is missing."""
    rows = np.full((len(lists), size), np.nan)
    rows[np.asarray(lists.is_valid(), dtype=bool)] = np.asarray(pc.list_flatten(lists)).reshape(-1, size)
    # PostgreSQL's JSON has no -0.0, and a file must not differ by database.
    return np.asarray(rows + 0.0)


def whole(numbers: Any) -> Any:
    """Make a column of whole numbers that may be missing. True is 1."""
    return pd.array(np.asarray(numbers), dtype="Int64")
