"""How often each option of a question was chosen, as numbers, a table and a figure."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from analysis.figures import Chart, share_bars
from analysis.stats.intervals import crowd_interval
from analysis.studies.common_tables import CROWD_NOTE
from analysis.studies.measures import Rows, Splits, mean, title_of
from analysis.studies.questions.base import Question
from analysis.tables import Table, percent, span

COLUMNS = ["split", "question", "option", "system", "n", "count", "share", "low", "high"]
HEADER = ["Split", "Question", "Option", "System", "n", "Chosen", "Share", "95% interval"]


def shares_of(rows: Rows, chosen: Mapping[str, NDArray[Any]], level: float) -> dict[str, Any]:
    """Sum up one system's judgments. `chosen` says, for each option, which of them chose it."""
    return {
        "n": len(rows["worker"]),
        "counts": {label: int(each.sum()) for label, each in chosen.items()},
        "shares": {label: mean(each) for label, each in chosen.items()},
        "intervals": {
            label: crowd_interval(each, rows["image_id"], rows["worker"], (0, 1), level)
            for label, each in chosen.items()
        },
    }


def option_parts(
    splits: Splits, questions: Sequence[Question], name: str, title: str, note: str
) -> list[Table | Chart]:
    data = _shares(splits, questions)
    shown = [
        [split, title_of(asked), option, system, str(n), str(count), percent(share), span(*ends, share=True)]
        for split, asked, option, system, n, count, share, *ends in data.itertuples(index=False)
    ]
    notes = [f"n counts judgments. {note}", f"The 95% intervals {CROWD_NOTE}."]
    panels = data["question"].map(title_of) + " in " + data["split"]
    bars = data.rename(columns={"option": "level", "share": "estimate"}).assign(panel=panels)
    places = data.groupby(["split", "question", "system"]).cumcount() + 1
    names, frame = [stand_in(place) for place in places], pd.DataFrame(shown, columns=HEADER)
    return [
        Table(name, title, data, frame, 4, notes, stand_ins={"Option": names}),
        share_bars(name, title, bars.assign(stand_in=names), axis="Share of judgments", notes=notes),
    ]


def stand_in(place: int) -> str:
    """Name an option by its place, for where its script cannot be printed."""
    return f"Answer {place}"


def _shares(splits: Splits, questions: Sequence[Question]) -> pd.DataFrame:
    rows = []
    for split, results in splits.items():
        for question in questions:
            given = {system: found["ratings"][question.name] for system, found in results["systems"].items()}
            for option in next(iter(given.values()))["counts"]:
                for system, each in given.items():
                    numbers = each["counts"][option], each["shares"][option], *each["intervals"][option]
                    rows.append((split, question.name, option, system, each["n"], *numbers))
    return pd.DataFrame(rows, columns=COLUMNS)
