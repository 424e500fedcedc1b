"""How each kind of task's stimuli and answers become columns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
from numpy.typing import NDArray

from analysis.boxes import Scenes
from evalsite.studies.models import Study

BOX = ("x", "y", "width", "height")
DRAWN = [f"box_{side}" for side in BOX]

Steps = Mapping[str, "pd.Series[str]"]
"""For each kind of step, every trial's answer as JSON. An unfinished trial lacks the later ones."""


class Columns(ABC):
    stimulus: list[str]
    """The columns that hold a stimulus's texts."""
    steps: list[str]
    """The kinds of step that a trial has, in order."""
    seconds: str
    """The column for the time taken over the first step."""

    @abstractmethod
    def of_answers(self, scenes: Scenes, stimuli: NDArray[np.intp], steps: Steps) -> dict[str, Any]:
        """An array for each column. `stimuli` has each trial's place in `scenes`."""


class LocateColumns(Columns):
    stimulus = ["text"]
    seconds = "seconds_to_locate"

    def __init__(self, design: Mapping[str, Any]) -> None:
        self.questions = [question["name"] for question in design["questions"]]
        self.steps = ["locate", *["rate"] * bool(self.questions)]

    def of_answers(self, scenes: Scenes, stimuli: NDArray[np.intp], steps: Steps) -> dict[str, Any]:
        boxes = _matrix(_parsed(steps["locate"], box=pa.list_(pa.float64()))["box"], len(BOX))
        columns: dict[str, Any] = dict(zip(DRAWN, boxes.T, strict=True))
        columns["iou"], columns["best_other_iou"] = scenes.overlaps(stimuli, boxes)
        if self.questions:
            given = _parsed(steps["rate"], ratings=pa.struct(dict.fromkeys(self.questions, pa.int64())))
            for name in self.questions:
                columns[f"rating_{name}"] = _whole(pc.struct_field(given["ratings"], [name]))
        return columns


class RateSetColumns(Columns):
    steps = ["rate-set"]
    seconds = "seconds_to_rate"

    def __init__(self, design: Mapping[str, Any]) -> None:
        self.stimulus = [f"text_{number}" for number in range(1, design["set_size"] + 1)]

    def of_answers(self, scenes: Scenes, stimuli: NDArray[np.intp], steps: Steps) -> dict[str, Any]:
        types = {"unambiguous": pa.list_(pa.bool_()), "diversity": pa.int64(), "order": pa.list_(pa.int64())}
        given, size = _parsed(steps["rate-set"], **types), len(self.stimulus)
        verdicts = enumerate(_matrix(given["unambiguous"], size).T, start=1)
        orders = (_matrix(given["order"], size).astype(int) + 1).tolist()
        return {f"unambiguous_{number}": _whole(each) for number, each in verdicts} | {
            "rating_diversity": _whole(given["diversity"]),
            "shown_order": pd.array([" ".join(map(str, order)) for order in orders], dtype="string"),
        }


COLUMNS: dict[str, Callable[[Mapping[str, Any]], Columns]] = {
    "locate": LocateColumns,
    "rate-set": RateSetColumns,
}


def columns_of(study: Study) -> Columns:
    return COLUMNS[study.design["task"]](study.design)


def _parsed(answers: "pd.Series[str]", **types: Any) -> Any:
    """These keys of every answer, as a table of Arrow's, which makes no Python object for a value."""
    lines = "\n".join([*answers.fillna("{}").tolist(), "{}"]).encode()
    schema = pyarrow.json.ParseOptions(pa.schema(types), unexpected_field_behavior="ignore")
    return pyarrow.json.read_json(BytesIO(lines), pyarrow.json.ReadOptions(use_threads=False), schema)[:-1]


def _matrix(lists: Any, size: int) -> NDArray[np.float64]:
    """A row for each list of `size` numbers, and NaN for one that is missing."""
    rows = np.full((len(lists), size), np.nan)
    rows[np.asarray(lists.is_valid(), dtype=bool)] = np.asarray(pc.list_flatten(lists)).reshape(-1, size)
    # PostgreSQL's JSON has no -0.0, and a file must not differ by database.
    return np.asarray(rows + 0.0)


def _whole(numbers: Any) -> Any:
    return pd.array(np.asarray(numbers), dtype="Int64")
