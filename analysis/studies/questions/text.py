"""Free text. It can identify its writer, so a report only counts it and never quotes it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

import pandas as pd
import pyarrow as pa

from analysis.figures import Chart
from analysis.studies.measures import Row, Rows, Splits
from analysis.studies.questions.base import Question, each_summary
from analysis.tables import Table

NOTE = "n counts judgments. The texts are on the pages of stimuli, and in an export's judgments.csv."


class FreeText(Question):
    stored, has_alpha = pa.string(), False
    scoring = "The texts are not scored. Only the judgments that have one are counted."
    order = "Targets about which most was written come first."

    def __init__(self, asked: Mapping[str, Any]) -> None:
        super().__init__(asked)
        self.meaning = "text", f'What the worker wrote, if anything, for "{self.text}" It can identify them.'
        self.form = "free text" if asked["required"] else "optional free text"
        must = "must" if asked["required"] else "may"
        self.doing = f"They {must} write an answer, of up to {asked['max_length']:,} characters."

    def read(self, answers: Any) -> Any:
        return pd.array(answers, dtype="string")

    def describe(self, rows: Rows) -> dict[str, Any]:
        return {"n": len(rows["worker"]), "written": int((rows[self.column] != "").sum())}

    def alpha(self, rows: Rows) -> float:
        return math.nan

    def interest(self, rows: Sequence[Row]) -> float:
        return sum(len(row[self.column]) for row in rows)

    @classmethod
    def parts(cls, splits: Splits, questions: Sequence[Self]) -> Sequence[Table | Chart]:
        data, shown = [], []
        for split, question, system, found in each_summary(splits, questions):
            data.append({"split": split, "question": question.name, "system": system} | found)
            shown.append([split, question.title, system, str(found["n"]), str(found["written"])])
        frame = pd.DataFrame(shown, columns=["Split", "Question", "System", "n", "Written"])
        return [Table("free_text", "Free text", pd.DataFrame(data), frame, 3, [NOTE])]
