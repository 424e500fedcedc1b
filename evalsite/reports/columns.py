"""How each kind of task's stimuli and answers become columns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from analysis.boxes import iou
from evalsite.reports.shown import Shown
from evalsite.studies.models import Stimulus

BOX = ("x", "y", "width", "height")
DRAWN = [f"box_{side}" for side in BOX]


class Columns(ABC):
    stimulus: list[str]
    """The columns that hold a stimulus's texts."""
    answers: dict[str, str]
    """The type of each column that answers fill."""
    seconds: str
    """The column for the time taken over the first step."""

    def of_stimulus(self, stimulus: Stimulus | Shown) -> dict[str, str]:
        return dict(zip(self.stimulus, stimulus.texts, strict=True))

    @abstractmethod
    def of_answers(self, stimulus: Stimulus | Shown, steps: Mapping[str, Any]) -> dict[str, Any]:
        """From the stored answer to each step. An unfinished trial lacks the later ones."""


class LocateColumns(Columns):
    stimulus = ["text"]
    seconds = "seconds_to_locate"

    def __init__(self, design: Mapping[str, Any]) -> None:
        self.answers = dict.fromkeys([*DRAWN, "iou", "best_other_iou"], "float64")
        self.answers |= {f"rating_{question['name']}": "Int64" for question in design["questions"]}

    def of_answers(self, stimulus: Stimulus | Shown, steps: Mapping[str, Any]) -> dict[str, Any]:
        row: dict[str, Any] = {"iou": 0.0, "best_other_iou": 0.0}
        if box := steps["locate"]["box"]:
            row.update(zip(DRAWN, box, strict=True))
            row["iou"] = iou(box, stimulus.target.box)
            row["best_other_iou"] = max((iou(box, o["box"]) for o in stimulus.target.others), default=0.0)
        ratings = steps["rate"]["ratings"] if "rate" in steps else {}
        return row | {f"rating_{name}": value for name, value in ratings.items()}


class RateSetColumns(Columns):
    seconds = "seconds_to_rate"

    def __init__(self, design: Mapping[str, Any]) -> None:
        numbers = range(1, design["set_size"] + 1)
        self.stimulus = [f"text_{number}" for number in numbers]
        self.answers = {f"unambiguous_{number}": "Int64" for number in numbers}
        self.answers |= {"rating_diversity": "Int64", "shown_order": "string"}

    def of_answers(self, stimulus: Stimulus | Shown, steps: Mapping[str, Any]) -> dict[str, Any]:
        answer = steps["rate-set"]
        verdicts = {f"unambiguous_{n}": int(each) for n, each in enumerate(answer["unambiguous"], start=1)}
        shown_order = " ".join(str(index + 1) for index in answer["order"])
        return verdicts | {"rating_diversity": answer["diversity"], "shown_order": shown_order}


COLUMNS: dict[str, Callable[[Mapping[str, Any]], Columns]] = {
    "locate": LocateColumns,
    "rate-set": RateSetColumns,
}
