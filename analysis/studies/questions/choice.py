"""One of several categories. Its answers have shares, and never a mean."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.figures import Chart
from analysis.stats.agreement import krippendorff_alpha
from analysis.studies.measures import Rows, Splits
from analysis.studies.questions.base import Question
from analysis.studies.questions.shares import option_parts, shares_of
from analysis.tables import Table


class Choice(Question):
    stored = pa.int64()
    scoring = "The share of judgments that chose each option. The options have no order, and no mean."

    def __init__(self, asked: Mapping[str, Any]) -> None:
        super().__init__(asked)
        self.points = asked["options"]
        self.meaning = "text", f'The option chosen for "{self.text}" One of: {"; ".join(self.points)}.'
        self.form = f"one of {len(self.points)} categories"

    def read(self, answers: Any) -> Any:
        return pd.array(pc.take(pa.array(self.points), pc.subtract(answers, 1)), dtype="string")

    def describe(self, rows: Rows) -> dict[str, Any]:
        return shares_of(rows, {label: rows[self.column] == label for label in self.points}, self.level)

    def alpha(self, rows: Rows) -> float:
        return krippendorff_alpha(rows["stimulus"], rows[self.column])

    @classmethod
    def parts(cls, splits: Splits, questions: Sequence[Self]) -> Sequence[Table | Chart]:
        return option_parts(
            splits, questions, "choice", "One of several categories", "Each chose one option."
        )
