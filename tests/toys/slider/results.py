"""The analysis of the toy slider. It sets no `measure`, so it has a median and is never compared."""

import pandas as pd
import pyarrow as pa

from analysis.stats.agreement import krippendorff_alpha
from analysis.studies.measures import middle
from analysis.studies.questions.base import Question, each_summary
from analysis.studies.stored import whole
from analysis.tables import Table


class Slider(Question):
    stored, meaning = pa.int64(), ("integer", "Where the worker set the slider.")
    form, scoring = "a slider", "The median of where the slider was set."

    def read(self, answers):
        return whole(answers)

    def describe(self, rows):
        return {"median": middle(rows[self.column])}

    def alpha(self, rows):
        return krippendorff_alpha(rows["stimulus"], rows[self.column], "interval")

    @classmethod
    def parts(cls, splits, questions):
        data = pd.DataFrame(
            {"split": split, "question": question.name, "system": system} | found
            for split, question, system, found in each_summary(splits, questions)
        )
        return [Table("sliders", "Sliders", data, data.astype(str).rename(columns=str.capitalize), 3, [])]
