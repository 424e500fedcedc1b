"""Any number of several categories. Each option has a column, a share and an agreement of its own."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from analysis.figures import Chart
from analysis.stats.agreement import krippendorff_alpha
from analysis.studies.measures import Rows, Splits
from analysis.studies.questions.base import Question
from analysis.studies.questions.shares import option_parts, shares_of, stand_in
from analysis.studies.system_names import joined_names
from analysis.tables import Table, number

SHARES = "Each chose any number of options, so shares can add up to more than 100%."
ALPHAS = [
    "Krippendorff's nominal alpha, on whether the option was chosen.",
    "The table of agreement has it for whole answers, which agree only if they have the same options.",
]


class Choices(Question):
    stored = pa.list_(pa.int64())
    scoring = "The share of judgments that chose each option, and that chose none. There is no mean."

    def __init__(self, asked: Mapping[str, Any]) -> None:
        super().__init__(asked)
        self.options: list[str] = asked["options"]
        self.none: str = asked["none"] or "None of these"
        self.ticks = {f"chose_{self.name}_{n}": label for n, label in enumerate(self.options, start=1)}
        """The option of each column that says whether it was chosen."""
        self.meaning = "text", f'The options chosen for "{self.text}", with | between, or "{self.none}".'
        self.form = f"any of {len(self.options)} categories"
        self.doing = f'They choose all that apply, or "{self.none}", of: {"; ".join(self.options)}.'

    @property
    def meanings(self) -> dict[str, tuple[str, str]]:
        return super().meanings | {
            column: ("integer", f'1 if "{label}" was chosen for {self.name}, else 0.')
            for column, label in self.ticks.items()
        }

    def read(self, answers: Any) -> Any:
        labels = [
            None if each is None else joined_names([self.options[n - 1] for n in each] or [self.none])
            for each in answers.to_pylist()
        ]
        return pd.array(labels, dtype="string")

    def columns(self, answers: Any) -> dict[str, Any]:
        chosen = answers.to_pylist()
        return super().columns(answers) | {
            column: pd.array([None if each is None else int(n in each) for each in chosen], dtype="Int64")
            for n, column in enumerate(self.ticks, start=1)
        }

    def describe(self, rows: Rows) -> dict[str, Any]:
        chosen = {label: rows[column] == 1 for column, label in self.ticks.items()}
        return shares_of(rows, chosen | {self.none: ~np.any([*chosen.values()], axis=0)}, self.level)

    def alpha(self, rows: Rows) -> float:
        """Measure agreement on whole answers. Each is coded as a number with a bit for each option."""
        whole = sum(rows[column] * 2**n for n, column in enumerate(self.ticks))
        return krippendorff_alpha(rows["stimulus"], whole)

    def alphas(self, rows: Rows) -> dict[str, float]:
        return super().alphas(rows) | {
            f"{self.name}.{n}": krippendorff_alpha(rows["stimulus"], rows[column])
            for n, column in enumerate(self.ticks, start=1)
        }

    @classmethod
    def parts(cls, splits: Splits, questions: Sequence[Self]) -> Sequence[Table | Chart]:
        shares = option_parts(splits, questions, "choices", "Any of several categories", SHARES)
        agreement = _agreement_table(splits, questions)
        return [*shares, agreement] if agreement.data["alpha"].notna().any() else shares


def _agreement_table(splits: Splits, questions: Sequence[Choices]) -> Table:
    data, shown, names = [], [], []
    for split, results in splits.items():
        for question in questions:
            for place, option in enumerate(question.options, start=1):
                for system, found in [("(all systems)", results), *results["systems"].items()]:
                    counts = found.get("alpha_n", found)
                    n, alpha = counts.get("rated", counts["n"]), found["alpha"][f"{question.name}.{place}"]
                    data.append((split, question.name, option, system, n, alpha))
                    shown.append((split, question.title, option, system, str(n), number(alpha)))
                    names.append(stand_in(place))
    header = ["Split", "Question", "Option", "System", "n", "Alpha"]
    frames = pd.DataFrame(data, columns=list(map(str.lower, header))), pd.DataFrame(shown, columns=header)
    title, notes = "Agreement on each option", ["n counts stimuli.", *ALPHAS]
    return Table("choices_agreement", title, *frames, 4, notes, stand_ins={"Option": names})
