"""A rating on a scale of labelled points, or of yes and no."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import pyarrow as pa

from analysis.figures import Chart
from analysis.studies.common_tables import rating_table
from analysis.studies.distributions import distribution_chart, distribution_table
from analysis.studies.measures import Measure, Row, Rows, Splits, alpha, describe
from analysis.studies.questions.base import Question
from analysis.studies.stored import whole
from analysis.tables import Table


class Scale(Question):
    stored, is_brief = pa.int64(), True
    measure: Measure

    def __init__(self, asked: Mapping[str, Any]) -> None:
        super().__init__(asked)
        yes_no, is_low = asked["scale"] == "yes-no", asked["better"] == "low"
        self.points = ["No", "Yes"] if yes_no else asked["scale"]
        low, high = (0, 1) if yes_no else (1, len(self.points))
        self.measure = Measure(self.name, self.column, (low, high), asked["better"], self.points)
        key = "; ".join(f"{value} = {label}" for value, label in enumerate(self.points, start=low))
        end = "It has no preferred end." if asked["better"] == "neither" else f"Better is {asked['better']}."
        self.meaning = "integer", f'The answer to "{self.text}" {key}. {end}'
        self.form = ("yes or no" if yes_no else f"{high} points") + ", lower is better" * is_low
        means = f"The median, mean and SD over judgments, with the points numbered 1 to {high}."
        self.scoring = "The share of judgments that answer yes." if yes_no else means
        self.scoring += " Lower is better." * is_low

    def read(self, answers: Any) -> Any:
        return whole(answers)

    def describe(self, rows: Rows) -> dict[str, Any]:
        return describe(rows, self.measure, self.level)

    def alpha(self, rows: Rows) -> float:
        return alpha(rows, self.measure)

    @classmethod
    def parts(cls, splits: Splits, questions: Sequence[Self]) -> Sequence[Table | Chart]:
        measures = [question.measure for question in questions]
        return [make(splits, measures) for make in (rating_table, distribution_table, distribution_chart)]

    def line(self, rows: Sequence[Row]) -> tuple[str, list[str]]:
        is_share, answers = self.measure.is_share, [int(row[self.column]) for row in rows]
        return self.measure.label, [self.points[n] if is_share else str(n) for n in answers]
