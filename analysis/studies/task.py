"""What a task tells the report: its columns, its measures, and how they are shown.

The defaults suit a task whose answer is a whole number or a yes or no, and whose measure is its mean.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.boxes import Scenes
from analysis.figures import Chart
from analysis.stats.families import LEVEL
from analysis.stats.sequential import OWN_LEVEL
from analysis.studies.common_tables import estimates_chart, estimates_table
from analysis.studies.measures import Measure, Row, Rows, Splits, alpha, by_system, distinct, some
from analysis.studies.questions import question_of
from analysis.studies.ranking import Estimate, estimate_of
from analysis.studies.stored import parsed, whole
from analysis.tables import Table
from analysis.tasks import Design, plan_of

if TYPE_CHECKING:
    from analysis.studies.record import Record

Steps = Mapping[str, "pd.Series[str]"]
"""For each kind of step, every trial's answer as JSON. An unfinished trial lacks the later ones."""


class TaskResults:
    step: str
    """The kind of step whose answers are the task's own. The design's `questions` follow it as "rate"."""
    stored: Mapping[str, Any]
    """The Arrow type of each key of such an answer."""
    meanings: Mapping[str, tuple[str, str]]
    """The type and meaning of each of the task's columns, by name or pattern, for the data dictionary."""
    measures: Sequence[Measure]
    """What systems are compared on. Questions add their own. The first is the main one, by default."""
    vote: Measure
    """What one worker's answer says. Agreement, and correlation with scores, are measured on this."""
    texts: Sequence[str] = ("text",)
    """The columns for a stimulus's texts."""
    seconds = "seconds_to_answer"
    """The column for the time that `step` took."""
    needs: Sequence[str] = ()
    """The columns that `system` and `alpha` read, beside those of the measures and the time."""
    rules: Sequence[str] = ("quorum",)
    """The keys of the design that a sensitivity check may change."""
    is_relative = False
    """Whether a judgment sets systems against each other. Its rows are then as in `analysis.choices`."""
    score_notes: Sequence[str] = ()
    """What the table of correlations must say of `correlated`."""
    legend = ""
    """What a page of cards says of their marks."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.level = OWN_LEVEL if design.get("looks", 1) > 1 else LEVEL
        self.questions = [question_of(asked, self.level) for asked in design.get("questions", ())]

    @property
    def rated(self) -> list[Measure]:
        """The measures of those questions that have a mean."""
        return [question.measure for question in self.questions if question.measure]

    @property
    def compared(self) -> list[Measure]:
        """All the measures, with the design's main one first."""
        main = plan_of(self.design).main
        return sorted([*self.measures, *self.rated], key=lambda measure: measure.name != main)

    @property
    def main(self) -> Measure:
        return self.compared[0]

    @property
    def rates_some(self) -> bool:
        """Whether the questions are asked about only a share of the targets."""
        return bool(self.design.get("questions")) and self.design.get("rated_share", 1) < 1

    def voted(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Keep what workers said, once for each system, if `judged` gives more than that."""
        return rows

    def asked(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Keep the judgments that the questions followed."""
        return rows[rows["rated"]] if self.rates_some and "rated" in rows else rows

    def having(self, rows: pd.DataFrame, measure: Measure) -> pd.DataFrame:
        """Keep the judgments that have a value of this measure."""
        if measure not in self.rated:
            return rows
        return (self.asked(rows) if self.follows(measure) else rows).dropna(subset=measure.column)

    def follows(self, measure: Measure) -> bool:
        """Say whether this is the measure of one of the design's `questions`."""
        return any(each.follows and each.measure == measure for each in self.questions)

    def by_share(
        self, rows: pd.DataFrame, own: Sequence[Measure]
    ) -> list[tuple[pd.DataFrame, list[Measure]]]:
        """Group some of the task's `own` measures, and the questions, by the judgments that have them."""
        asked = self.asked(rows)
        gapped = [each for each in self.rated if asked[each.column].hasnans]
        whole = [each for each in self.rated if each not in gapped]
        sampled = [each for each in whole if asked is not rows and self.follows(each)]
        groups = [(rows, [*own, *(each for each in whole if each not in sampled)]), (asked, sampled)]
        groups += [(self.having(rows, each), [each]) for each in gapped]
        return [group for group in groups if group[1]]

    def correlated(self, rows: pd.DataFrame) -> list[tuple[pd.DataFrame, list[Measure]]]:
        """Give the judgments whose automatic scores are held against each group of measures."""
        return self.by_share(rows, [self.vote])

    @property
    def quorum(self) -> tuple[int, int]:
        """How many workers must agree, and of how many."""
        return self.design["quorum"], self.design["judgments"]

    @property
    def steps(self) -> list[str]:
        return [self.step, "rate"] if self.design.get("questions") else [self.step]

    def arranged(self, described: pd.DataFrame, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Give what a judgment's row says of its stimulus, and the record's `stimuli`.

        `rows` has one for each stimulus and system, with that system's own texts. Its `side` is 1 or 2, or 0
        if the stimulus has only one.
        """
        return described, rows.drop(columns="side")

    def columns(self, scenes: Scenes, stimuli: NDArray[np.intp], steps: Steps) -> dict[str, Any]:
        """Turn the answers to all `steps` into columns. `stimuli` places each trial in `scenes`."""
        columns = self.read(parsed(steps[self.step], self.stored), scenes, stimuli)
        return columns | self.ratings(steps["rate"]) if self.design.get("questions") else columns

    def ratings(self, answers: "pd.Series[str]") -> dict[str, Any]:
        """Turn the answers to a step that asks the design's questions into a column for each."""
        questions = [each for each in self.questions if each.follows]
        types = pa.struct({each.name: each.stored for each in questions})
        given = parsed(answers, {"ratings": types})["ratings"]
        return {
            name: column
            for each in questions
            for name, column in each.columns(pc.struct_field(given, [each.name])).items()
        }

    def read(self, given: Any, scenes: Scenes, stimuli: NDArray[np.intp]) -> dict[str, Any]:
        """Turn the answers to `step`, an Arrow table of `stored`, into columns."""
        return {key: whole(given[key]) for key in self.stored}

    def derived(self, judgments: pd.DataFrame) -> dict[str, Any]:
        """Give the columns that follow from the rules. An export has them, and a signature does not."""
        return {}

    def checked(self, rules: dict[str, Any]) -> dict[str, Any]:
        """Complete the rules of a sensitivity check, or raise ValueError."""
        return rules

    def signed(self) -> dict[str, Any]:
        """Give the task's own fields of the signature."""
        return {}

    def judged(self, record: "Record") -> pd.DataFrame:
        """Give the counted judgments, with a column for each measure."""
        return record.counted.assign(**self.derived(record.counted))

    def estimate(self, rows: Rows, measure: Measure) -> Estimate:
        if measure in self.rated:
            rows = some(rows, ~np.isnan(rows[measure.column]))
        return estimate_of(rows, measure, self.quorum, self.level)

    def estimates(
        self, rows: pd.DataFrame, measure: Measure, own: Mapping[str, Rows] | None = None
    ) -> dict[str, Estimate]:
        """Estimate every system from some of the `judged` rows. `own` may give each one's, ready made."""
        columns = filter(None, [measure.column, measure.votes])
        own = own or by_system(self.having(rows, measure), columns, self.design["systems"])
        return {name: self.estimate(theirs, measure) for name, theirs in own.items()}

    def system(self, rows: Rows, main: Estimate, ratings: Mapping[str, Row]) -> Row:
        """Give the start of one system's entry in the report, from the first of `measures` and questions."""
        counts = {"judgments": len(rows["worker"]), "workers": distinct(rows["worker"])}
        return {"n": main.n, self.measures[0].name: main.value, "interval": main.interval} | counts

    def alpha(self, rows: Rows) -> float:
        return alpha(rows, self.vote)

    def breakdowns(self, rows: pd.DataFrame) -> Mapping[str, Any]:
        """Give further entries for one split of the report."""
        return {}

    def parts(self, splits: Splits, record: "Record", common: list[Table]) -> Sequence[Table | Chart | None]:
        """Make the task's tables and figures, the main ones first, and put the `common` tables among them.

        They lead with the first of `measures`. The report puts any other main measure in front of that.
        """
        first, title = self.measures[0], f"Human evaluation on {self.design['dataset']}"
        return [estimates_table(splits, first, title), *common, self.chart(splits)]

    def chart(self, splits: Splits) -> Chart | None:
        """Draw the first of `measures`, unless another is the main one."""
        return estimates_chart(splits, self.main) if self.main == self.measures[0] else None

    def counts(self, rows: pd.DataFrame) -> dict[str, Any]:
        """Count what a page says of the judgments behind a cell of a table."""
        return {"Judgments": len(rows)}

    def card(self, rows: list[dict[Any, Any]]) -> dict[str, Any]:
        """Describe the judgments of one stimulus, in the terms of the console's `results/side.html`."""
        return {
            "verdict": f"Judgments: {len(rows)}",
            "lines": [(self.vote.label, [f"{row[self.vote.column]:g}" for row in rows])],
        }
