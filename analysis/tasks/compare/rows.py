"""From a `compare` study's stimuli and answers to the rows that `analysis.choices` describes."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.choices import TIE
from analysis.erasure import PLACEHOLDER
from analysis.studies.record import Record
from analysis.studies.system_names import joined_names

PLACES = ("first", "second")


def with_opponents(rows: pd.DataFrame, systems: list[str]) -> pd.DataFrame:
    """Give a row for each system behind a stimulus, and each system that it meets there.

    They are in the order of `systems`, since a figure that takes a judgment once reads its first row.
    """
    place = rows["system"].map({name: n for n, name in enumerate(systems)}).astype(float)
    rows = rows.iloc[np.lexsort([place, rows["stimulus"]])]
    others = rows[["stimulus", "system", "side"]].set_axis(["stimulus", "opponent", "other_side"], axis=1)
    both = rows.merge(others, on="stimulus")
    meet = both["system"].ne(both["opponent"]) & (both["side"].eq(0) | both["side"].ne(both["other_side"]))
    front = list(rows.columns[: list(rows.columns).index("system") + 1])
    return both.loc[meet, list(dict.fromkeys([*front, "opponent", "side", *rows.columns]))].reset_index(
        drop=True
    )


def both_sides(described: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Put each side's systems and text in place of a stimulus's one `text`."""
    columns = {}
    for side in (1, 2):
        own = rows[rows["side"] == side].groupby("stimulus")
        columns[f"systems_{side}"] = described["stimulus"].map(own["system"].agg(joined_names))
        columns[f"text_{side}"] = described["stimulus"].map(own["text"].first())
    behind = described["stimulus"].map(rows.groupby("stimulus")["system"].agg(joined_names))
    return described.drop(columns="text").assign(systems=behind, **columns)


def as_shown(judgments: pd.DataFrame) -> dict[str, Any]:
    """Name the systems that a worker saw first and second, and those that they chose."""
    one, two, choice = judgments["systems_1"], judgments["systems_2"], judgments["choice"]
    is_as_stored = judgments["shown_first"].eq(1).to_numpy(dtype=bool)
    first, second = one.where(is_as_stored, two), two.where(is_as_stored, one)
    winner = first.where(choice == "first", second.where(choice == "second", ""))
    return {"first_systems": first, "second_systems": second, "winner": winner}


def choices_in(record: Record, questions: list[str]) -> pd.DataFrame:
    """Give the counted choices and the ties. The columns of `questions` are about each row's own text."""
    rows = record.counted
    is_first = rows["side"].eq(rows["shown_first"]).to_numpy(dtype=bool)
    has_won = rows["choice"].eq("first").to_numpy(dtype=bool) == is_first
    rows = rows.assign(
        is_first=is_first,
        preference=np.where(rows["choice"] == "equal", TIE, has_won),
        other_text=rows["text_2"].where(rows["side"] == 1, rows["text_1"]),
        **{name: rows[f"first_{name}"].where(is_first, rows[f"second_{name}"]) for name in questions},
    )
    ties = ties_in(record)
    ties = ties.assign(is_first=False, preference=TIE, other_text=ties["text"])
    return pd.concat([rows, *[ties] * record.study["design"]["judgments"]], ignore_index=True)


def ties_in(record: Record) -> pd.DataFrame:
    """Give the rows of `stimuli` whose identical texts count as ties.

    Only the share that a split's other stimuli have reached counts, or ties would swamp an unfinished study.
    """
    read, counted = record.read, record.counted["stimulus"]
    stimuli = read.drop_duplicates("stimulus")
    is_tie, is_judged = stimuli["side"].eq(0), stimuli["stimulus"].isin(counted)
    is_lost = stimuli["stimulus"].isin(read["stimulus"][read["text"] == PLACEHOLDER])
    flags = pd.DataFrame({"ties": is_tie, "judged": is_judged, "wanted": is_judged | ~(is_tie | is_lost)})
    by_split = flags.groupby(stimuli["split"])
    total, place = by_split.transform("sum"), by_split["ties"].cumsum()
    is_due = is_tie & (place * total["wanted"] <= total["ties"] * total["judged"])
    return read[read["stimulus"].isin(stimuli["stimulus"][is_due])]
