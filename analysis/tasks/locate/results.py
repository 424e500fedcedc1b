"""Results of a `locate` study: Table 6 of Panagiaris, Hart and Gkatzia, with its uncertainty."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from analysis.boxes import Scenes
from analysis.figures import Chart
from analysis.stats.intervals import wilson
from analysis.studies.cells import BOX, LETTERS
from analysis.studies.measures import Row, Rows, Splits, describe, distinct, mean, middle
from analysis.studies.ranking import Estimate
from analysis.studies.record import Record
from analysis.studies.stored import matrix
from analysis.tables import MISSING, Table, number
from analysis.tasks import Design
from analysis.tasks.locate import tables
from analysis.tasks.search.results import ACCURACY, AMBIGUOUS, SUCCESS, SearchResults, declined_as


class Results(SearchResults):
    step, seconds, needs = "locate", "seconds_to_locate", ("box_x",)
    stored = {"box": pa.list_(pa.float64()), "reason": pa.string()}
    meanings = {
        "box_(x|y|width|height)": ("number", 'The {} of the drawn box. Empty for "I can\'t find it".'),
        "ambiguous": ("true/false", 'Whether the worker chose "Several fit", which has no box either.'),
        "iou": ("number", "Intersection over union of the drawn box and the target's; 0 without a box."),
        "best_other_iou": ("number", "The drawn box's highest IoU with any other object, crowds aside."),
        "hit": ("true/false", "Whether the box hit the target under the frozen rule."),
    }
    rules = ("hit", "iou", "quorum")
    legend = "Workers' boxes are numbered: solid and ticked if they hit, dashed and crossed if they missed."

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self.offers_several = design.get("several_fit", False)
        self.measures = [*[SUCCESS] * self.has_quorum, ACCURACY, *[AMBIGUOUS] * self.offers_several]

    def read(self, given: Any, scenes: Scenes, stimuli: NDArray[np.intp]) -> dict[str, Any]:
        boxes = matrix(given["box"], len(BOX))
        columns = {f"box_{side}": values for side, values in zip(BOX, boxes.T, strict=True)}
        columns["iou"], columns["best_other_iou"] = scenes.overlaps(stimuli, boxes)
        return columns | ({"ambiguous": declined_as("several", given)} if self.offers_several else {})

    def derived(self, judgments: pd.DataFrame) -> dict[str, Any]:
        """Say whether each box is on the target. "I can't find it" has an IoU of 0, and so never is."""
        if self.design["hit"] == "iou":
            return {"hit": judgments["iou"].ge(self.design["iou"])}
        return {"hit": judgments["iou"].gt(0) & judgments["iou"].ge(judgments["best_other_iou"])}

    def checked(self, rules: dict[str, Any]) -> dict[str, Any]:
        if "iou" in rules and rules.setdefault("hit", "iou") != "iou":
            raise ValueError("An IoU threshold goes with the hit rule iou.")
        if rules.get("hit", "iou") not in ("iou", "best-match"):
            raise ValueError("The hit rule is iou or best-match.")
        if not 0 < rules.get("iou", 1) <= 1:
            raise ValueError("The IoU threshold must be above 0 and at most 1.")
        return rules

    def signed(self) -> dict[str, Any]:
        return {"hit": f"iou>={self.design['iou']:g}" if self.design["hit"] == "iou" else self.design["hit"]}

    def system(self, rows: Rows, main: Estimate, ratings: Mapping[str, Row]) -> Row:
        accuracy = describe(rows, ACCURACY, self.level)
        natural = any(each.name == "naturalness" and each.is_share for each in self.rated)
        found = self.summed_up(main) | {
            "judgments": accuracy["n"],
            "workers": distinct(rows["worker"]),
            "accuracy": accuracy["mean"],
            "accuracy_interval": accuracy["interval"],
            "not_found": mean(np.isnan(rows["box_x"]) - rows.get("ambiguous", 0.0)),
            "seconds_to_locate": middle(rows["seconds_to_locate"]),
            "naturalness": ratings["naturalness"]["mean"] if natural else None,
        }
        return found | self.shares(rows, [AMBIGUOUS] * self.offers_several)

    def summed_up(self, main: Estimate) -> Row:
        """Give the keys of task success. With one judgment they hold the accuracy, which is then the same."""
        successes = round(main.value * main.n) if main.n else 0
        return {
            "n": main.n,
            "successes": successes,
            "task_success": main.value,
            "interval": main.interval,
            "crowd_interval": main.interval,
            "wilson_interval": wilson(successes, main.n),
        }

    def parts(self, splits: Splits, record: Record, common: list[Table]) -> Sequence[Table | Chart | None]:
        return [
            tables.results_table(splits, self.design, self.measures[0], self.rated),
            tables.locating_table(splits, self.design),
            *common,
            *self.breakdown_tables(splits, tables.success_keys(self.measures[0])),
            self.chart(splits),
        ]

    def counts(self, rows: pd.DataFrame) -> dict[str, Any]:
        several = {"Several fit": rows["ambiguous"].sum()} if self.offers_several else {}
        not_found = rows["box_x"].isna().sum() - sum(several.values())
        return super().counts(rows) | several | {"Not found": not_found}

    def card(self, rows: list[dict[Any, Any]]) -> dict[str, Any]:
        outcomes = list(map(_outcome, rows))
        overlaps = [MISSING if pd.isna(row["box_x"]) else number(row["iou"]) for row in rows]
        return self.verdict(rows, outcomes[0]) | {
            "boxes": [
                {"place": place, "hit": row["hit"], "label": _beside(row, place, len(rows))}
                | {side: row[f"box_{side}"] for side in BOX}
                for place, row in enumerate(rows, 1)
                if not pd.isna(row["box_x"])
            ],
            "lines": [("Box", outcomes), ("IoU", overlaps)],
        }


def _outcome(row: Mapping[str, Any]) -> str:
    if pd.isna(row["box_x"]):
        return "Several fit" if row.get("ambiguous") else "Not found"
    return "Hit" if row["hit"] else "Miss"


def _beside(row: Mapping[str, Any], place: int, workers: int) -> tuple[float, float]:
    """Place a box's label where it hides neither the object nor the labels of like boxes."""
    line = 1.3 * row["image_width"] / LETTERS
    right = row["box_x"] + row["box_width"] + line / 3
    x = right if right + 2 * line < row["image_width"] else max(0, row["box_x"] - 2 * line)
    return x, max(0, min(row["box_y"], row["image_height"] - (workers + 0.3) * line)) + place * line
