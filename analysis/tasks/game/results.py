"""How a game's judgments are counted and shown behind the cells of its tables."""

from typing import Any

import pandas as pd

from analysis.games.systems import SUCCESS, TIME, judged_rounds
from analysis.studies.task import TaskResults
from analysis.tables import number

OUTCOMES = {"success": "Hit", "miss": "Miss", "timeout": "Timeout", "reported": "Reported"}


class Results(TaskResults):
    measures, rules = (SUCCESS, TIME), ()
    legend = (
        "A ring is a click that hit, and a cross one that missed. "
        "Where the target has a mask, a click must be on the mask."
    )

    def judged(self, record: Any) -> pd.DataFrame:
        return judged_rounds(record)

    def counts(self, rows: pd.DataFrame) -> dict[str, Any]:
        outcomes = rows["outcome"]
        return {
            "Judgments": len(rows),
            "Hits": rows["hit"].sum(),
            "Not found": (outcomes.eq("miss") & rows["click_x"].isna()).sum(),
            "Timeouts": outcomes.eq("timeout").sum(),
            "Reported": outcomes.eq("reported").sum(),
        }

    def card(self, rows: list[dict[Any, Any]]) -> dict[str, Any]:
        outcomes = [
            "Not found" if row["outcome"] == "miss" and pd.isna(row["click_x"]) else OUTCOMES[row["outcome"]]
            for row in rows
        ]
        return {
            "person": "Listener",
            "verdict": f"{outcomes.count('Hit')} of {len(rows)} hit",
            "clicks": [
                {"place": place, "hit": row["hit"], "x": row["click_x"], "y": row["click_y"]}
                for place, row in enumerate(rows, 1)
                if not pd.isna(row["click_x"])
            ],
            "lines": [("Click", outcomes), ("Seconds", [number(row["seconds_to_answer"]) for row in rows])],
        }
