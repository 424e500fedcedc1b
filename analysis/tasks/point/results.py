"""Results of a `point` study: how often workers hit the target, and how they failed when they did not."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from analysis.boxes import Scenes
from analysis.figures import Chart
from analysis.masks import Shapes
from analysis.studies.cells import BOX
from analysis.studies.measures import Measure, Row, Rows, Splits, describe, middle, some
from analysis.studies.ranking import Estimate
from analysis.studies.record import Record
from analysis.studies.stored import matrix
from analysis.tables import MISSING, Table
from analysis.tasks import Design
from analysis.tasks.point import tables
from analysis.tasks.point.tables import BACKGROUND, FAILURES, INSTEAD, OTHER, SAME
from analysis.tasks.search.results import ACCURACY, SUCCESS, SearchResults, declined_as

TARGET, SEVERAL, NONE = "target", "several", "none"
CHOSEN = {"chosen": str, "chosen_category": str, **{f"chosen_{side}": float for side in BOX}, "covered": bool}
"""The columns that judging a click gives, with their types."""
NO_OBJECT = ("", *[math.nan] * len(BOX), False)
SAID = {TARGET: "Hit", SEVERAL: "Several fit", NONE: "Not found"}


class Results(SearchResults):
    step, seconds = "point", "seconds_to_point"
    needs = ("chosen", "chosen_category", "category", "covered", "has_mask")
    stored = {"point": pa.list_(pa.float64()), "reason": pa.string()}
    meanings = {
        "point_(x|y)": ("number", "The {} of the click, in the picture's pixels. Empty without a click."),
        "chosen": (
            "text",
            "What the click was on, by the masks, or else the boxes: target, same_category, other_category "
            'or background. Without a click it is several ("Several fit") or none ("Nothing fits").',
        ),
        "chosen_category": ("text", "The category of the chosen object, if one was."),
        "chosen_(x|y|width|height)": ("number", "The {} of the chosen object's box."),
        "has_mask": ("true/false", "Whether the target is judged by its mask. Otherwise it is by its box."),
        "covered": ("true/false", "True for a hit that lay on a smaller annotated object too."),
        "hit": ("true/false", "Whether the click was on the target."),
        "wrong": ("true/false", "Whether it was anywhere else."),
        "ambiguous": ("true/false", 'Whether the worker chose "Several fit".'),
        "not_found": ("true/false", 'Whether the worker chose "Nothing fits".'),
    }
    legend = "Workers' clicks are numbered: a ring if they hit the object itself, and a cross if they missed."

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self.measures = [ACCURACY, *FAILURES, *[SUCCESS] * self.has_quorum]

    def read(self, given: Any, scenes: Scenes, stimuli: NDArray[np.intp]) -> dict[str, Any]:
        points, reasons = matrix(given["point"], 2), np.where(declined_as(SEVERAL, given), SEVERAL, NONE)
        judged = [
            (reason, *NO_OBJECT) if math.isnan(point[0]) else _judged(scenes.shapes[stimulus], point)
            for point, reason, stimulus in zip(points.tolist(), reasons.tolist(), stimuli, strict=True)
        ]
        chosen = pd.DataFrame(judged, columns=list(CHOSEN)).astype(CHOSEN)
        has_mask = np.array([scenes.shapes[each].masks[0] is not None for each in stimuli], dtype=bool)
        columns = {"point_x": points[:, 0], "point_y": points[:, 1], "has_mask": has_mask}
        return columns | {name: chosen[name].array for name in CHOSEN}

    def derived(self, judgments: pd.DataFrame) -> dict[str, Any]:
        values = {"hit": [TARGET], "wrong": INSTEAD, "ambiguous": [SEVERAL], "not_found": [NONE]}
        return {name: judgments["chosen"].isin(each) for name, each in values.items()}

    def signed(self) -> dict[str, Any]:
        return {"hit": "mask-or-box"}

    def system(self, rows: Rows, main: Estimate, ratings: Mapping[str, Row]) -> Row:
        found = super().system(rows, main, ratings) | self.shares(rows, [ACCURACY, *FAILURES])
        if self.has_quorum:
            success = self.estimate(rows, SUCCESS)
            found |= {"task_success": success.value, "task_success_interval": success.interval}
        wrong, hits = some(rows, rows["wrong"]), some(rows, rows["hit"])
        return found | {
            "seconds_to_point": middle(rows["seconds_to_point"]),
            "judged_by_box": int((rows["has_mask"] == 0).sum()),
            "covered_hits": int(rows["covered"].sum()),
            "chosen_instead": {kind: self._share_on(kind, wrong) for kind in INSTEAD},
            "confusions": _confusions(wrong),
            "ratings_of_hits": {
                each.name: each.describe(some(hits, ~np.isnan(hits[each.column])))
                for each in self.questions
                if each.measure
            },
        }

    def _share_on(self, kind: str, wrong: Rows) -> Row:
        """Count the wrong clicks that were on this kind of thing."""
        is_on = (wrong["chosen"] == kind).astype(float)
        share = describe(wrong | {kind: is_on}, Measure(kind, kind, (0, 1)), self.level)
        return {"count": int(is_on.sum()), "share": share["mean"], "interval": share["interval"]}

    def parts(self, splits: Splits, record: Record, common: list[Table]) -> Sequence[Table | Chart | None]:
        outcomes = tables.outcomes_table(splits)
        return [
            tables.results_table(splits, self.design),
            outcomes,
            tables.instead_table(splits),
            tables.confusions_table(splits),
            *common,
            tables.hits_table(splits, self.rated),
            *self.breakdown_tables(splits, tables.KEYS),
            self.chart(splits),
            tables.outcomes_chart(outcomes),
        ]

    def counts(self, rows: pd.DataFrame) -> dict[str, Any]:
        names = {"wrong": "Wrong clicks", "ambiguous": "Several fit", "not_found": "Nothing fits"}
        return super().counts(rows) | {name: rows[column].sum() for column, name in names.items()}

    def card(self, rows: list[dict[Any, Any]]) -> dict[str, Any]:
        outcomes = [SAID.get(row["chosen"], "Wrong") for row in rows]
        things = [row["chosen_category"] or (BACKGROUND if row["wrong"] else MISSING) for row in rows]
        return self.verdict(rows, outcomes[0]) | {
            "clicks": [
                {"place": place, "hit": row["hit"], "x": row["point_x"], "y": row["point_y"]}
                for place, row in enumerate(rows, 1)
                if not pd.isna(row["point_x"])
            ],
            "lines": [("Click", outcomes), ("On", things)],
        }


def _judged(shapes: Shapes, point: Sequence[float]) -> tuple[Any, ...]:
    """Give a click's values of `CHOSEN`."""
    if (place := shapes.chosen(point)) is None:
        return BACKGROUND, *NO_OBJECT
    category = shapes.categories[place]
    kind = TARGET if place == 0 else SAME if category == shapes.categories[0] else OTHER
    # PostgreSQL's JSON has no -0.0, and a file must not differ by database.
    return kind, category, *(n + 0.0 for n in shapes.boxes[place]), place == 0 and shapes.under(point)[0] != 0


def _confusions(wrong: Rows) -> list[Row]:
    """List what was meant and what was chosen in the wrong clicks, the commonest first."""
    counts = Counter(zip(wrong["category"], wrong["chosen_category"], wrong["chosen"], strict=True))
    return [
        {"category": meant, "chosen": kind, "chosen_category": chosen or None, "count": count}
        for (meant, chosen, kind), count in sorted(counts.items(), key=lambda each: (-each[1], each[0]))
    ]
