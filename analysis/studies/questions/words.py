"""Marked words of the description. A judgment counts with the share of the words that it marked."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.erasure import PLACEHOLDER
from analysis.figures import Chart, share_bars
from analysis.stats.agreement import krippendorff_alpha
from analysis.studies.common_tables import CROWD_NOTE
from analysis.studies.measures import Measure, Row, Rows, Splits, describe, mean, some
from analysis.studies.questions.base import Question, each_summary
from analysis.studies.stored import whole
from analysis.tables import MISSING, Table, percent, span
from analysis.unspaced import join
from analysis.words import pieces

NOTES = [
    "n counts judgments. Marked is their mean share of the description's words, and Any the share of them "
    "that mark a word.",
    f"Descriptions without words are left out. The 95% intervals {CROWD_NOTE}.",
]
HEADER = ["Split", "Question", "System", "n", "Marked", "95% interval", "Any"]


class Words(Question):
    stored = pa.struct({"marked": pa.list_(pa.int64()), "words": pa.int64()})
    form, doing = "marking words", "They mark any of the description's words, or say that they mark none."
    order = "Targets with the most marks come first."

    def __init__(self, asked: Mapping[str, Any]) -> None:
        super().__init__(asked)
        self.share = Measure(self.name, self.column, (0, 1), asked["better"], ("Unmarked", "Marked"))
        self.measure = None if asked["better"] == "neither" else self.share
        self.marked, self.count = f"marked_{self.name}", f"words_in_{self.name}"
        self.meaning = "number", f'The share of words marked for "{self.text}" Empty if there are no words.'
        self.scoring = "The mean, over judgments, of the share of a description's words that are marked."
        self.scoring += {"low": " Lower is better.", "high": " Higher is better."}.get(asked["better"], "")

    @property
    def meanings(self) -> dict[str, tuple[str, str]]:
        return super().meanings | {
            self.marked: ("text", f"The places of the words marked for {self.name}, from 1, between spaces."),
            self.count: ("integer", "How many words there were. analysis.words.words_in lists them."),
        }

    def read(self, answers: Any) -> Any:
        marks = np.asarray(pc.list_value_length(pc.struct_field(answers, "marked")), dtype=float)
        words = np.asarray(pc.struct_field(answers, "words"), dtype=float)
        return marks / np.where(words > 0, words, np.nan)

    def columns(self, answers: Any) -> dict[str, Any]:
        marked = pc.struct_field(answers, "marked").to_pylist()
        places = [None if each is None else " ".join(str(place + 1) for place in each) for each in marked]
        return super().columns(answers) | {
            self.marked: pd.array(places, dtype="string"),
            self.count: whole(pc.struct_field(answers, "words")),
        }

    def describe(self, rows: Rows) -> dict[str, Any]:
        worded = some(rows, rows[self.count] > 0)
        found = describe(worded, self.share, self.level)
        del found["counts"]
        return found | {"asked": len(rows["worker"]), "any": mean(worded[self.column] > 0)}

    def alpha(self, rows: Rows) -> float:
        """Measure agreement on whether a word is marked, with each word of each stimulus as a unit."""
        counts = rows[self.count].astype(int)
        starts, marks = counts.cumsum() - counts, np.zeros(counts.sum())
        for start, places in zip(starts, rows[self.marked], strict=True):
            marks[[start + place for place in _places(places)]] = 1
        within = np.arange(len(marks)) - starts.repeat(counts)
        return krippendorff_alpha(rows["stimulus"].repeat(counts) * counts.max(initial=0) + within, marks)

    def _pieces(self, row: Row) -> list[str]:
        """Cut the text as the worker had it. One that has been erased since gives nothing."""
        cut = [] if row["text"] == PLACEHOLDER else pieces(row["text"])
        return cut if len(cut) // 2 == row[self.count] else []

    def line(self, rows: Sequence[Row]) -> tuple[str, list[str]]:
        return self.share.label, [self._said(row) for row in rows]

    def _said(self, row: Row) -> str:
        if not row[self.count]:
            return MISSING
        if not (words := self._pieces(row)[1::2]):
            return percent(row[self.column])
        return join(words[place] for place in _places(row[self.marked])) or "(none)"

    def marks(self, rows: Sequence[Row]) -> list[tuple[str, int]]:
        votes = Counter(2 * place + 1 for row in rows for place in _places(row[self.marked]))
        return [(piece, votes[at]) for at, piece in enumerate(self._pieces(rows[0])) if piece]

    def interest(self, rows: Sequence[Row]) -> float:
        return sum(row[self.column] for row in rows if row[self.count])

    @classmethod
    def parts(cls, splits: Splits, questions: Sequence[Self]) -> Sequence[Table | Chart]:
        rows, shown = [], []
        for split, question, system, found in each_summary(splits, questions):
            n, share, interval = found["n"], found["mean"], found["interval"]
            rows.append((split, question.name, system, n, share, *interval, found["any"]))
            cells = str(n), percent(share), span(*interval, share=True), percent(found["any"])
            shown.append((split, question.share.label, system, *cells))
        data = pd.DataFrame(rows, columns=["split", "question", "system", "n", "share", "low", "high", "any"])
        frame, name, title = pd.DataFrame(shown, columns=HEADER), "marked_words", "Marked words"
        bars = data.rename(columns={"share": "estimate"}).assign(panel=data["split"], level=frame["Question"])
        return [
            Table(name, title, data, frame, 3, NOTES),
            share_bars(name, title, bars, axis="Share of words", notes=["n counts judgments.", NOTES[1]]),
        ]


def _places(cell: str) -> list[int]:
    """Read a cell of places as numbers from 0."""
    return [int(place) - 1 for place in cell.split()]
