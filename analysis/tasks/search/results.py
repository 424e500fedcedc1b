"""The results of any task in which a judgment is a hit or a miss of the target."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.studies.cells import distractor_groups
from analysis.studies.measures import Measure, Row, Rows, Splits, by_system, describe, some
from analysis.studies.ranking import Estimate
from analysis.studies.record import Record
from analysis.studies.task import TaskResults
from analysis.tables import Table
from analysis.tasks.search.tables import Keys, breakdown_table

ACCURACY = Measure("accuracy", "hit", (0, 1))
SUCCESS = Measure("task_success", "success", (0, 1), votes="hit")
AMBIGUOUS = Measure("ambiguous", "ambiguous", (0, 1), better="low")


def declined_as(reason: str, given: Any) -> NDArray[np.bool_]:
    """Say which of the answers, an Arrow table, give this reason for choosing no object."""
    return np.asarray(pc.fill_null(pc.equal(given["reason"], reason), False), dtype=bool)


class SearchResults(TaskResults):
    """A subclass gives the column `hit`, from `derived`."""

    vote = ACCURACY

    @property
    def has_quorum(self) -> bool:
        return bool(self.design["judgments"] > 1)

    def judged(self, record: Record) -> pd.DataFrame:
        rows = super().judged(record)
        found_by = rows.groupby(["stimulus", "system"])["hit"].transform("sum")
        return rows.assign(success=found_by >= self.design["quorum"])

    def summed_up(self, main: Estimate) -> Row:
        """Give the keys of an estimate of the first of `measures`, for a system or a breakdown."""
        return {"n": main.n, self.measures[0].name: main.value, "interval": main.interval}

    def shares(self, rows: Rows, measures: Iterable[Measure]) -> Row:
        """Give each measure's share of these judgments under its name, and its interval beside it."""
        found: Row = {}
        for measure in measures:
            share = describe(rows, measure, self.level)
            found |= {measure.name: share["mean"], f"{measure.name}_interval": share["interval"]}
        return found

    def breakdowns(self, rows: pd.DataFrame) -> dict[str, list[Row]]:
        groups = {"by_distractors": distractor_groups(rows), "by_category": rows["category"]}
        return {name: self._by(rows, each) for name, each in groups.items()}

    def _by(self, rows: pd.DataFrame, groups: "pd.Series[str]") -> list[Row]:
        codes, names = pd.factorize(groups, sort=True)
        own = by_system(rows.assign(group=codes), ["hit", "success", "group"], self.design["systems"])
        return [
            {"group": group, "system": system}
            | self.summed_up(self.estimate(some(theirs, theirs["group"] == code), self.measures[0]))
            for code, group in enumerate(names)
            for system, theirs in own.items()
        ]

    def breakdown_tables(self, splits: Splits, keys: Keys) -> list[Table]:
        headings = {"by_distractors": "Same-type distractors", "by_category": "Category"}
        return [breakdown_table(splits, self.measures[0], keys, *each) for each in headings.items()]

    def counts(self, rows: pd.DataFrame) -> dict[str, Any]:
        found = {"Successes": rows.drop_duplicates("ref_id")["success"].sum()} if self.has_quorum else {}
        return found | {"Judgments": len(rows), "Hits": rows["hit"].sum()}

    def verdict(self, rows: list[dict[Any, Any]], single: str) -> dict[str, Any]:
        """Give the head of a stimulus's card. `single` names the outcome, where one worker judged it."""
        success, hits = rows[0]["success"], sum(row["hit"] for row in rows)
        said = f"{'Success' if success else 'Failure'}: {hits} of {len(rows)} hit"
        return {"verdict": said if self.has_quorum else single, "badge": "done" if success else "failed"}
