"""Results of a `compare` study: who is preferred to whom, and what else the choices follow."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from analysis.boxes import Scenes
from analysis.choices import PREFERENCE, TIE, tables
from analysis.choices.biases import biases
from analysis.choices.standings import estimates_in, standings
from analysis.figures import Chart
from analysis.scores.model_scores import columns_among
from analysis.scores.registry import METRICS
from analysis.studies.measures import Measure, Row, Rows, Splits, middle
from analysis.studies.ranking import Estimate
from analysis.studies.record import Record
from analysis.studies.stored import parsed, whole
from analysis.studies.task import Steps, TaskResults
from analysis.tables import Table
from analysis.tasks import Design
from analysis.tasks.compare.rows import PLACES, as_shown, both_sides, choices_in, with_opponents

ASKING = ("rate", "rate-second")
MEANINGS = {
    "opponent": ("text", "The system that it meets in this stimulus."),
    "side": ("integer", "Whether its text is text_1 or text_2. It is 0 for identical texts, a tie unjudged."),
    "text_([12])": ("text", "Text {} of the stimulus. shown_first gives the order on the screen."),
    "systems_([12])": ("text", "The systems that wrote text_{}, with | between."),
    "shown_first": ("integer", "1 or 2: the text that this worker saw first, above the other."),
    "choice": ("text", "The text that the worker chose, by its place on the screen: first, second or equal."),
    "(first|second)_systems": ("text", "The systems whose text was shown {}."),
    "winner": ("text", "The systems whose text was chosen. Empty if the two were equally good."),
}
OUTCOMES = {1: "Won", TIE: "Tie", 0: "Lost"}
INTERIM = "While stimuli are missing, identical texts count only in the share that the others have reached."
LEANINGS = [
    "Systems take turns to be first, so a leaning to a side favours none of them.",
    "Length is in words, or characters in a script without spaces, and pairs of one length are left out. The "
    "longer text may also be the better one, so this does not show that length is the cause.",
]


class Results(TaskResults):
    step, seconds = "compare", "seconds_to_choose"
    stored = {"choice": pa.int64(), "first": pa.int64()}
    vote, measures, rules, is_relative = PREFERENCE, [PREFERENCE], (), True
    legend = "Each row says how this description fared against another. Identical texts are not judged."
    score_notes = [
        "For preference, the score is one text's minus the other's, and ties of identical texts are left out."
    ]

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self.meanings = MEANINGS | {
            f"{place}_{column}": (kind, f"Of the text shown {place}. {_literal(words)}")
            for place in PLACES
            for each in self.questions
            for column, (kind, words) in each.meanings.items()
        }

    @property
    def steps(self) -> list[str]:
        return [self.step, *ASKING] if self.questions else [self.step]

    def arranged(self, described: pd.DataFrame, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        return both_sides(described, rows), with_opponents(rows, self.design["systems"])

    def columns(self, scenes: Scenes, stimuli: NDArray[np.intp], steps: Steps) -> dict[str, Any]:
        given = parsed(steps[self.step], self.stored)
        words = pd.array([*PLACES, "equal"], dtype=str)
        columns = {
            "shown_first": whole(given["first"]) + 1,
            "choice": words.take(given["choice"].fill_null(2)),
        }
        for place, kind in zip(PLACES, self.steps[1:], strict=False):
            columns |= {f"{place}_{name}": answers for name, answers in self.ratings(steps[kind]).items()}
        return columns

    def derived(self, judgments: pd.DataFrame) -> dict[str, Any]:
        return as_shown(judgments)

    def judged(self, record: Record) -> pd.DataFrame:
        return choices_in(record, [column for each in self.questions for column in each.meanings])

    def voted(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[rows["side"] > 0].drop_duplicates(["stimulus", "worker", "system"])

    def asked(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The questions are about one text, so each side of a stimulus counts as a stimulus of its own."""
        if "opponent" not in rows:
            return rows
        rows = self.voted(super().asked(rows)).drop(columns="opponent")
        return rows.assign(stimulus=2 * rows["stimulus"] + rows["side"])

    def correlated(self, rows: pd.DataFrame) -> list[tuple[pd.DataFrame, list[Measure]]]:
        voted, scores = self.voted(rows), [name for name in METRICS if name in rows]
        scores += columns_among(rows.columns)
        own = voted.groupby(["stimulus", "side"])[scores].first()
        other = own.reindex(pd.MultiIndex.from_arrays([voted["stimulus"], 3 - voted["side"]]))
        leads = voted.assign(**{name: voted[name] - other[name].to_numpy() for name in scores})
        return [(leads, [PREFERENCE]), *self.by_share(rows, [])]

    def estimates(
        self, rows: pd.DataFrame, measure: Measure, own: Mapping[str, Rows] | None = None
    ) -> dict[str, Estimate]:
        if measure != PREFERENCE:
            return super().estimates(rows, measure, own)
        return estimates_in(standings(rows, self.design["systems"], self.level))

    def system(self, rows: Rows, main: Estimate, ratings: Mapping[str, Row]) -> Row:
        return super().system(rows, main, ratings) | {self.seconds: middle(rows[self.seconds])}

    def breakdowns(self, rows: pd.DataFrame) -> dict[str, Any]:
        fitted = standings(rows, self.design["systems"], self.level)
        return {"bradley_terry": fitted, **biases(rows, self.level)}

    def parts(self, splits: Splits, record: Record, common: list[Table]) -> Sequence[Table | Chart | None]:
        notes = [
            "n counts targets. Wins, ties and losses count judgments, and identical texts count as "
            f"{self.design['judgments']} of them, all ties.",
            *[INTERIM] * bool(record.left_out["stimuli_not_fully_judged"]),
            *["The questions were asked only where the two texts differ."] * bool(self.questions),
        ]
        main = tables.results_table(splits, f"Preferences on {self.design['dataset']}", notes)
        table, chart = tables.bias_parts(splits, LEANINGS)
        return [main, tables.pairs_table(splits), table, *common, self.chart(splits), chart]

    def counts(self, rows: pd.DataFrame) -> dict[str, Any]:
        same = {"Ties of identical texts": rows["side"].eq(0).sum()} if "opponent" in rows else {}
        return {"Judgments": len(self.voted(rows))} | same

    def card(self, rows: list[dict[Any, Any]]) -> dict[str, Any]:
        made = {row["worker"]: row for row in rows if row["side"]}
        met: dict[str, dict[str, str]] = {}
        for row in rows:
            met.setdefault(_against(row), {})[row["worker"]] = OUTCOMES[row["preference"]]
        lines = [(label, [outcomes.get(worker, "") for worker in made]) for label, outcomes in met.items()]
        places = [PLACES[not row["is_first"]].capitalize() for row in made.values()]
        won, tied, lost = (sum(row["preference"] == score for row in rows) for score in OUTCOMES)
        return {
            "verdict": f"Won {won}, tied {tied}, lost {lost}" if made else "A tie of identical texts",
            "badge": "done" if won > lost else "failed" if lost > won else "",
            "workers": list(made),
            "asked": list(made.values()),
            "lines": lines + [("Shown", places)] * bool(made),
        }


def _against(row: Mapping[str, Any]) -> str:
    whom = f"Against {row['opponent']}" if "opponent" in row else "Against"
    return f"{whom}: “{row['other_text']}”" if row["side"] else f"{whom}: the same text"


def _literal(words: str) -> str:
    """Keep a question's own braces from being taken for places to fill."""
    return words.replace("{", "{{").replace("}", "}}")
