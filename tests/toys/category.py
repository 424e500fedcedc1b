"""A toy type of question whose answers have no mean: the worker names one of several categories."""

from collections import Counter

import pandas as pd
import pyarrow as pa

from analysis.stats.agreement import krippendorff_alpha
from analysis.studies.common_tables import each_system
from analysis.studies.questions.base import Question
from analysis.tables import Table


class Category(Question):
    stored, meaning = pa.string(), ("text", "The category that the worker chose.")
    form, scoring = "one category", "The number of judgments that chose each category."

    def read(self, answers):
        return pd.array(answers, dtype="string")

    def describe(self, rows):
        return Counter(rows[self.column])

    def alpha(self, rows):
        return krippendorff_alpha(rows["stimulus"], rows[self.column], "nominal")

    @classmethod
    def parts(cls, splits, questions):
        data = pd.DataFrame(
            {"Split": split, "Question": question.title, "System": system, "Answer": answer, "n": count}
            for split, system, found in each_system(splits)
            for question in questions
            for answer, count in sorted(found["ratings"][question.name].items())
        )
        return [Table("categories", "Categories", data, data.astype(str), 4, [])]
